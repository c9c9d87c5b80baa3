#include "timestamp.h"

#include <string.h>
#include <time.h>

enum { DAY = 24 * 60 * 60, LEAP_YEAR = 2000 };

static const struct timestamp NO_TIME = {TIMESTAMP_NONE, 0};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Whether `text` begins as `shape` does, in which 0 stands for any digit and ? for any byte. */
static bool has_shape(const char *text, const char *shape)
{
    for (; *shape; text++, shape++)
        if (*shape == '0' ? !is_digit(*text) : !*text || (*shape != '?' && *shape != *text))
            return false;
    return true;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

/* `clock` has the shape 00:00:00. POSIX 2008 has no timegm(). */
static struct timestamp from_parts(enum timestamp_form form, int year, int month, int day,
                                   const char *clock)
{
    static const int DAYS_BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    int hour = two_digits(clock);
    int minute = two_digits(clock + 3);
    int second = two_digits(clock + 6);
    if (year < 2000 || year > 2099 || month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 ||
        minute > 59 || second > 60)
        return NO_TIME;
    int leap_days = (year - (month > 2 ? 1968 : 1969)) / 4;
    int64_t days = (year - 1970) * 365 + leap_days + DAYS_BEFORE[month - 1] + day - 1;
    int seconds = (hour * 60 + minute) * 60 + second;
    return (struct timestamp){form, days * DAY + seconds};
}

/* RFC 3339, and its kin with a space, with slashes or with no zone. */
static struct timestamp from_date(const char *text)
{
    if (!has_shape(text, "0000?00?00?00:00:00"))
        return NO_TIME;
    struct timestamp time =
        from_parts(TIMESTAMP_NO_ZONE, two_digits(text) * 100 + two_digits(text + 2),
                   two_digits(text + 5), two_digits(text + 8), text + 11);
    if (time.form == TIMESTAMP_NONE)
        return time;
    const char *zone = text + 19;
    while (*zone == '.' || is_digit(*zone))
        zone++;
    if (*zone == 'Z')
        time.form = TIMESTAMP_UTC;
    if ((*zone == '+' || *zone == '-') && (has_shape(zone, "?00:00") || has_shape(zone, "?0000"))) {
        int minutes = two_digits(zone + 1) * 60 + two_digits(zone + (zone[3] == ':' ? 4 : 3));
        time.seconds += (int64_t)minutes * (*zone == '+' ? -60 : 60);
        time.form = TIMESTAMP_UTC;
    }
    return time;
}

/* Seconds, milliseconds, microseconds or nanoseconds since 1970; old zap writes 1.7e+09. */
static struct timestamp from_number(const char *text)
{
    size_t digits = 0;
    while (is_digit(text[digits]))
        digits++;
    bool has_exponent =
        has_shape(text, "0.000000000") && has_shape(text + strspn(text, "0123456789."), "e+09");
    if (!has_exponent && (digits < 10 || digits > 19 || digits % 3 != 1))
        return NO_TIME;
    int64_t seconds = text[0] - '0';
    for (int i = 1; i < 10; i++)
        seconds = seconds * 10 + text[has_exponent ? i + 1 : i] - '0';
    return *text == '1' || *text == '2' ? (struct timestamp){TIMESTAMP_UTC, seconds} : NO_TIME;
}

static struct timestamp from_klog(const char *text)
{
    if (!has_shape(text, "?0000 00:00:00") || !strchr("IWEF", *text))
        return NO_TIME;
    return from_parts(TIMESTAMP_NO_YEAR, LEAP_YEAR, two_digits(text + 1), two_digits(text + 3),
                      text + 6);
}

static struct timestamp from_start(const char *text)
{
    if (!is_digit(*text))
        return from_klog(text);
    struct timestamp time = from_date(text);
    return time.form != TIMESTAMP_NONE ? time : from_number(text);
}

/* A field of JSON, however often that was escaped, or of logfmt. */
static struct timestamp from_fields(const char *line)
{
    static const char *const KEYS[] = {"\"ts", "\"time", "imestamp", "\"date", "time=", "ts="};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *at = strstr(line, KEYS[i]);
        if (!at)
            continue;
        at += strlen(KEYS[i]);
        if (*at != '"' && *at != '\\' && at[-1] != '=')
            continue;
        struct timestamp time = from_start(at + strspn(at, "\\\": "));
        if (time.form != TIMESTAMP_NONE)
            return time;
    }
    return NO_TIME;
}

struct timestamp timestamp_of_line(const char *line)
{
    /* A pod's name, a file's or a colour may stand before the time, and so may a shipper's key. */
    enum { MOST_WORDS_BEFORE = 6 };
    struct timestamp time = *line == '{' ? from_fields(line) : NO_TIME;
    const char *word = line;
    for (int i = 0; i <= MOST_WORDS_BEFORE && *word && time.form == TIMESTAMP_NONE; i++) {
        time = from_start(word);
        if (time.form == TIMESTAMP_NONE) {
            word += strcspn(word, " \t\"[:");
            word += strspn(word, " \t\"[:");
        }
    }
    return time.form != TIMESTAMP_NONE || *line == '{' ? time : from_fields(line);
}

struct timestamp timestamp_latest(struct timestamp left, struct timestamp right)
{
    if (left.form != right.form)
        return left.form > right.form ? left : right;
    struct timestamp high = left.seconds > right.seconds ? left : right;
    struct timestamp low = left.seconds > right.seconds ? right : left;
    bool spans_new_year =
        left.form == TIMESTAMP_NO_YEAR && high.seconds - low.seconds > (int64_t)300 * DAY;
    return spans_new_year ? low : high;
}

int64_t timestamp_rank(struct timestamp timestamp)
{
    return ((int64_t)timestamp.form << 40) + timestamp.seconds;
}

const char *timestamp_text(struct arena *arena, struct timestamp timestamp)
{
    time_t seconds = (time_t)timestamp.seconds;
    struct tm parts;
    if (timestamp.form == TIMESTAMP_NONE || !gmtime_r(&seconds, &parts))
        return NULL;
    char text[32];
    size_t length = strftime(text, sizeof text,
                             timestamp.form == TIMESTAMP_UTC       ? "%Y-%m-%dT%H:%M:%SZ"
                             : timestamp.form == TIMESTAMP_NO_ZONE ? "%Y-%m-%d %H:%M:%S"
                                                                   : "%b %d %H:%M:%S",
                             &parts);
    return arena_strndup(arena, text, length);
}
