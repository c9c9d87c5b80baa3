/* Searches the process's own memory, freed parts included, for a token after its release. */
#include "../../src/kube/config/kubeconfig_entry.h"
#include "drarbac/base/buf.h"
#include "drarbac/base/secret.h"
#include "drarbac/kube/client.h"
#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* The token is a run of one character, so that the search needs no copy of it. */
enum { TOKEN_LENGTH = 200, TELLING_LENGTH = 100, LARGEST_REGION = 64 << 20 };

static bool region_has_run(int memory, unsigned long start, unsigned long end, char character)
{
    static char page[4096];
    size_t run = 0;
    for (unsigned long at = start; at < end && run < TELLING_LENGTH; at += sizeof page) {
        if (pread(memory, page, sizeof page, (off_t)at) != sizeof page)
            break;
        for (size_t i = 0; i < sizeof page && run < TELLING_LENGTH; i++)
            run = page[i] == character ? run + 1 : 0;
    }
    secret_wipe(page, sizeof page);
    return run == TELLING_LENGTH;
}

/* The stack is left out, as registers are saved there. Larger regions are a sanitizer's own. */
static bool heap_has_token(char character)
{
    FILE *regions = must_allocate(fopen("/proc/self/maps", "r"));
    int memory = open("/proc/self/mem", O_RDONLY);
    bool found = false;
    for (char line[1024], *rest; !found && fgets(line, sizeof line, regions);) {
        unsigned long start = strtoul(line, &rest, 16);
        unsigned long end = strtoul(rest + 1, &rest, 16);
        if (text_starts_with(rest, " rw") && !strchr(rest, '/') && !strstr(rest, "[stack]") &&
            end - start <= LARGEST_REGION)
            found = region_has_run(memory, start, end, character);
    }
    close(memory);
    (void)fclose(regions);
    return found;
}

static void assert_wiped_with_its_client(struct arena *arena, const char *user, char character)
{
    struct kubeconfig *config = kubeconfig_new(arena);
    struct connection_flags flags = {
        .server = "https://127.0.0.1:1", .insecure_skip_tls_verify = OPTIONAL_TRUE, .user = "u"};
    struct arena connection = {0};
    struct error error;
    const char *text = arena_printf(arena, "users:\n- name: u\n  user:\n%s", user);

    if (!kubeconfig_add(config, "config", bytes_of(text), &error) ||
        !client_open(&connection, config, &flags, (struct client_log){0}, &error))
        fail_msg("%s", error.message);
    assert_true(heap_has_token(character));
    arena_free(&connection);
    assert_false(heap_has_token(character));
}

static void a_plugins_token_is_wiped(void **state)
{
    assert_wiped_with_its_client(
        *state,
        "    exec:\n      apiVersion: client.authentication.k8s.io/v1beta1\n"
        "      command: /bin/sh\n      args:\n      - -c\n      - |\n"
        "        printf '{\"apiVersion\": \"client.authentication.k8s.io/v1beta1\",\n"
        "          \"status\": {\"token\": \"%0200d\"}}' 0 | tr 0 Q\n",
        'Q');
}

static void a_files_token_is_wiped(void **state)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    for (int i = 0; i < TOKEN_LENGTH; i++)
        assert_int_equal(write(ends[1], "W", 1), 1);
    close(ends[1]);
    assert_wiped_with_its_client(*state,
                                 arena_printf(*state, "    tokenFile: /dev/fd/%d\n", ends[0]), 'W');
    close(ends[0]);
}

static void a_buffer_leaves_nothing_behind_as_it_grows(void **state)
{
    struct buf token = {.secret = true};
    (void)state;
    for (int i = 0; i < 50 * TOKEN_LENGTH; i++)
        buf_add_char(&token, 'Z');
    assert_true(heap_has_token('Z'));
    buf_free(&token);
    assert_false(heap_has_token('Z'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_plugins_token_is_wiped),
        ARENA_TEST(a_files_token_is_wiped),
        ARENA_TEST(a_buffer_leaves_nothing_behind_as_it_grows),
    };
    setenv("KUBERC", "off", 1);
    client_library_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    client_library_stop();
    return failures;
}
