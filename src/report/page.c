#include "drarbac/report/page.h"

#include "text_parts.h"

#include <string.h>

enum { PHRASE_GAP = 3 };

size_t page_width_of(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        /* By its first byte: East Asian scripts and emoji take two columns. */
        bool is_double = (byte >= 0xe3 && byte <= 0xed) || byte >= 0xf0;
        width += is_double ? 2 : (byte & 0xc0) != 0x80;
    }
    return width;
}

static void put(struct page *page, const char *text, size_t length)
{
    buf_append(&page->text, text, length);
    page->column += page_width_of(text, length);
}

static bool has_room(const struct page *page, size_t width)
{
    return page->style.width == 0 || page->column + width <= page->style.width;
}

void page_pad(struct page *page, size_t column)
{
    while (page->column < column)
        put(page, " ", 1);
}

void page_newline(struct page *page)
{
    buf_add_char(&page->text, '\n');
    page->column = 0;
}

void page_separate(struct page *page)
{
    size_t length = page->text.length;
    if (length >= 2 && page->text.data[length - 2] != '\n')
        page_newline(page);
}

/* Where a word starts on a new line: at the margin, or further left if only then it fits. */
static size_t start_for(const struct page *page, size_t margin, size_t width)
{
    size_t limit = page->style.width;
    return width <= limit && margin + width > limit ? limit - width : margin;
}

/* `mark` begins each later line. */
static void flow(struct page *page, size_t margin, const char *mark, const char *safe)
{
    while (*safe) {
        size_t spaces = strspn(safe, " ");
        size_t length = strcspn(safe + spaces, " ");
        size_t width = page_width_of(safe + spaces, length);
        size_t start = start_for(page, margin, width);

        if (length > 0 && !has_room(page, spaces + width) && page->column > start) {
            page_newline(page);
            page_pad(page, start);
            put(page, mark, strlen(mark));
        } else {
            put(page, safe, spaces);
        }
        put(page, safe + spaces, length);
        safe += spaces + length;
    }
}

void page_flow(struct page *page, enum tone tone, size_t margin, const char *text)
{
    static const char *const codes[] = {
        [TONE_GOOD] = "32", [TONE_BAD] = "1;31", [TONE_DOUBT] = "1;33", [TONE_STRONG] = "1"};
    bool is_colored = page->style.color && tone != TONE_PLAIN && *text;

    if (is_colored)
        buf_printf(&page->text, "\033[%sm", codes[tone]);
    flow(page, margin, "", text_escape(page->arena, text));
    if (is_colored)
        buf_add(&page->text, "\033[0m");
}

void page_write(struct page *page, enum tone tone, const char *text)
{
    page_flow(page, tone, PAGE_INDENT, text);
}

void page_sentence(struct page *page, const char *text)
{
    page_flow(page, TONE_PLAIN, 0, arena_printf(page->arena, " %s", text));
}

void page_phrase(struct page *page, enum tone tone, const char *text)
{
    const char *safe = text_escape(page->arena, text);

    if (page->column > 0 && has_room(page, PHRASE_GAP + page_width_of(safe, strlen(safe)))) {
        page_pad(page, page->column + PHRASE_GAP);
    } else if (page->column > 0) {
        page_newline(page);
        page_pad(page, PAGE_INDENT);
    }
    page_write(page, tone, text);
}

static void write_label(struct page *page, enum tone tone, const char *label)
{
    page_pad(page, PAGE_INDENT);
    page_write(page, tone, label);
    page_pad(page, page->column < PAGE_MARGIN ? PAGE_MARGIN : page->column + 1);
}

void page_paragraph(struct page *page, enum tone tone, const char *label, const char *text)
{
    write_label(page, tone, label);
    page_flow(page, TONE_PLAIN, PAGE_MARGIN, text);
    page_newline(page);
}

/* Up to the first space outside single quotes, which are the only ones that may hold a space. */
static size_t shell_word_length(const char *word)
{
    bool is_quoted = false;
    size_t length = 0;

    for (; word[length] && (is_quoted || word[length] != ' '); length++) {
        if (word[length] == '\'')
            is_quoted = !is_quoted;
        else if (word[length] == '\\' && !is_quoted && word[length + 1])
            length++;
    }
    return length;
}

/* One word, or a flag and its value if they fit in `room`. */
static size_t unit_length(const char *word, size_t room)
{
    size_t length = shell_word_length(word);

    if (word[0] != '-' || !word[length] || word[length + 1] == '-')
        return length;
    size_t with_value = length + 1 + shell_word_length(word + length + 1);
    return with_value <= room ? with_value : length;
}

void page_command(struct page *page, size_t indent, const char *command)
{
    static const char goes_on[] = " \\";
    const size_t margin = indent + PAGE_INDENT;
    const size_t taken = margin + strlen(goes_on);
    const size_t room = page->style.width > taken ? page->style.width - taken : 0;
    const char *first = text_escape(page->arena, command);

    page_pad(page, indent);
    for (const char *word = first; *word;) {
        size_t length = unit_length(word, room);
        size_t width = page_width_of(word, length) + (word[length] ? strlen(goes_on) : 0);
        if (word > first && has_room(page, 1 + width)) {
            put(page, " ", 1);
        } else if (word > first) {
            put(page, goes_on, strlen(goes_on));
            page_newline(page);
            page_pad(page, start_for(page, margin, width));
        }
        put(page, word, length);
        word += length + (word[length] == ' ');
    }
    page_newline(page);
}

void page_line(struct page *page, const char *label, const char *text)
{
    write_label(page, TONE_PLAIN, label);
    page_command(page, page->column + strspn(text, " "), text + strspn(text, " "));
}

/* Such a list holds only words, and YAML lets it go on in a line that is indented further. */
static void put_list(struct page *page, size_t margin, const char *line)
{
    for (const char *part = line; *part;) {
        const char *comma = strstr(part, ", ");
        size_t length = comma ? (size_t)(comma + 1 - part) : strlen(part);
        if (part > line && !has_room(page, length)) {
            page_newline(page);
            page_pad(page, margin - 1);
        }
        put(page, part, length);
        part += length;
    }
}

void page_block(struct page *page, const char *indent, const char *lines)
{
    struct strings parts = text_split(page->arena, lines, '\n');

    VEC_EACH (const char *const, line, &parts) {
        if (!**line)
            continue;
        put(page, indent, strlen(indent));
        if (**line == '#')
            flow(page, page->column, "# ", *line);
        else if (strstr(*line, ": [") && text_ends_with(*line, "]"))
            put_list(page, page->column + strspn(*line, " -") + PAGE_INDENT, *line);
        else
            put(page, *line, strlen(*line));
        page_newline(page);
    }
}

const char *page_take(struct page *page)
{
    page->column = 0;
    return buf_take(&page->text, page->arena);
}
