#include "drarbac/base/buf.h"
#include "drarbac/logs/reader.h"
#include "support.h"

#define ACCOUNT "system:serviceaccount:ops:scaler"
/* Q is how the line spells a quotation mark. */
#define LEASE_AS(Q)                                                                            \
    "leases.coordination.k8s.io " Q "scaler-lock" Q " is forbidden: User " Q ACCOUNT Q         \
    " cannot get resource " Q "leases" Q " in API group " Q "coordination.k8s.io" Q " in the " \
    "namespace " Q "ops" Q
#define NODES_AS(Q)                                                                         \
    "nodes is forbidden: User " Q ACCOUNT Q " cannot list resource " Q "nodes" Q " in API " \
    "group " Q Q " at the cluster scope"
#define LEASE LEASE_AS("\"")
#define NODES NODES_AS("\"")
#define LEASE_IN_JSON LEASE_AS("\\\"")
#define LEASE_FOUND ACCOUNT " get leases.coordination.k8s.io ops scaler-lock"
#define NODES_FOUND ACCOUNT " list nodes - -"
#define REFUSED " is forbidden: User \"" ACCOUNT "\" cannot "

#define EVENT(fields)                                                                      \
    "{\"kind\":\"Event\",\"auditID\":\"1\",\"stageTimestamp\":\"2026-03-01T08:00:00.5Z\"," \
    "\"stage\":\"ResponseComplete\"," fields "}"
#define BY(user) "\"user\":{\"username\":\"" user "\"},"
#define GET_LEASE                                                                              \
    "\"verb\":\"get\",\"objectRef\":{\"resource\":\"leases\",\"apiGroup\":\"coordination.k8s." \
    "io\",\"namespace\":\"ops\",\"name\":\"scaler-lock\"},"
#define STATUS(code, message) "\"responseStatus\":{\"message\":\"" message "\",\"code\":" #code "}"
#define DECIDED(decision) ",\"annotations\":{\"authorization.k8s.io/decision\":\"" decision "\"}"
#define LEASE_EVENT EVENT(BY(ACCOUNT) GET_LEASE STATUS(403, LEASE_IN_JSON) DECIDED("forbid"))

static struct evidence read_in_pieces(struct arena *arena, const char *log, size_t piece)
{
    struct log_tally *tally = log_tally_open(arena);
    struct log_reader *reader = log_reader_open(tally);
    struct error error;
    for (size_t at = 0, length = strlen(log); at < length; at += piece)
        assert_true(
            log_reader_feed(reader, log + at, length - at < piece ? length - at : piece, &error));
    assert_true(log_reader_finish(reader, &error));
    log_reader_close(reader);
    return log_tally_evidence(tally);
}

static struct evidence read_log(struct arena *arena, const char *log)
{
    return read_in_pieces(arena, log, SIZE_MAX / 2);
}

/* Each denial as "USER VERB RESOURCE NAMESPACE NAME", with its count if that is not 1. */
static const char *denials_text(struct arena *arena, struct evidence evidence)
{
    struct buf text = {0};
    VEC_EACH (const struct denial, denial, &evidence.denials) {
        struct permission permission = denial->permission;
        buf_printf(&text, "%s%s %s %s %s %s", text.length > 0 ? "; " : "",
                   text_or(denial->user, "-"), permission.verb,
                   resource_text(arena, permission.resource), text_or(permission.namespace, "-"),
                   text_or(permission.name, "-"));
        if (denial->count != 1)
            buf_printf(&text, " x%zu", denial->count);
    }
    return buf_take(&text, arena);
}

static void expect_denials(struct arena *arena, const char *log, const char *expected)
{
    struct evidence evidence = read_log(arena, log);
    const char *found = denials_text(arena, evidence);
    if (strcmp(found, expected) != 0 || evidence.other_failures.count > 0)
        fail_msg("%s\ngives \"%s\" and %zu other failures, not \"%s\"", log, found,
                 evidence.other_failures.count, expected);
}

static struct other_failure expect_failure(struct arena *arena, const char *log, const char *words)
{
    struct evidence evidence = read_log(arena, log);
    if (evidence.denials.count > 0 || evidence.other_failures.count != 1)
        fail_msg("%s\ngives \"%s\" and %zu other failures", log, denials_text(arena, evidence),
                 evidence.other_failures.count);
    assert_holds(evidence.other_failures.items[0].what, words);
    return evidence.other_failures.items[0];
}

static void reads_every_format_with_its_time(void **state)
{
    static const char UTC[] = "2026-03-01T08:00:00Z";
    static const char *const rows[][2] = {
        {"E0301 08:00:00.123456       1 lock.go:46] no lock: " LEASE, "Mar 01 08:00:00"},
        {"\xEF\xBB\xBF"
         "E0229 08:00:00.1 1 lock.go:46] \"No lock\" err=\"" LEASE_IN_JSON "\"\r\n",
         "Feb 29 08:00:00"},
        {"{\"ts\":1772352000123.45,\"err\":\"" LEASE_IN_JSON "\"}", UTC},
        {"{\"ts\":1772352000.5,\"error\":\"" LEASE_IN_JSON "\",\"errorVerbose\":\"" LEASE_IN_JSON
         "\"}",
         UTC},
        {"{\"level\":\"ERROR\",\"time\":\"2026-03-01T09:30:00.1+01:30\",\"error\":\"" LEASE_IN_JSON
         "\"}",
         UTC},
        {"2026-03-01T03:00:00.000-0500\t\x1b[31mERROR\x1b[0m\tlock\t{\"error\": \"" LEASE_IN_JSON
         "\"}",
         UTC},
        {"1.7723520001234567e+09\tERROR\tlock\t" LEASE, UTC},
        {"2026/03/01 08:00:00 " LEASE, "2026-03-01 08:00:00"},
        {"time=\"2026-03-01T08:00:00Z\" level=error msg=\"" LEASE_IN_JSON "\"", UTC},
        {"[pod/scaler-0/main] 2026-03-01T08:00:00.000000001Z E0301 09:00:00.1 1 a.go:1] " LEASE,
         UTC},
        {"2026-03-01T08:00:00.000000001Z stderr F E0301 09:00:00.1 1 a.go:1] " LEASE, UTC},
        {"{\"log\":\"E0301 09:00:00.1 err=\\\"" LEASE_AS("\\\\\\\"") "\\\"\\n\",\"time\":"
                                                                     "\"2026-03-01T08:00:00.1Z\"}",
         UTC},
        {"{\"@timestamp\": \"2026-03-01T08:00:00Z\", \"message\": \"" LEASE_AS("\\u0022") "\"}",
         UTC},
        {"\"2026-03-01T08:00:00Z\",\"" LEASE_AS("\"\"") "\"", UTC},
        {LEASE_EVENT, UTC},
        {LEASE_AS("\u201D"), NULL},
        {"leases.coordination.k8s.io \"scaler-lock\" is \x1b[01;31m\x1b[Kforbidden\x1b[m\x1b[K: "
         "User \"" ACCOUNT "\" cannot get leases.coordination.k8s.io in the namespace \"ops\"",
         NULL},
        {LEASE " since 2026-03-01T08:00:00Z", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        expect_denials(*state, rows[i][0], LEASE_FOUND);
        const char *time = read_log(*state, rows[i][0]).denials.items[0].last_time;
        if (!text_equal(time, rows[i][1]))
            fail_msg("%s\nhas the time %s", rows[i][0], text_or(time, "NULL"));
    }
    expect_denials(*state, NODES_AS("\\\\\\\"") "\n" NODES_AS("\"\"") "\n" NODES_AS("\\u0022"),
                   NODES_FOUND " x3");
    expect_denials(*state, NODES "\r" NODES "\r\r\n" NODES "\r", NODES_FOUND " x3");
}

static void reads_every_wording(void **state)
{
    static const char *const rows[][2] = {
        {"jobs.batch" REFUSED "list jobs.batch at the cluster scope: Unknown user \"x\"",
         ACCOUNT " list jobs.batch - -"},
        {"jobs.batch \"a\"" REFUSED "update jobs.batch/status in the namespace \"ops\"",
         ACCOUNT " update jobs.batch/status ops a"},
        {"User \"bob\" cannot list jobs.batch in the namespace \"ops\". (get jobs.batch)",
         "bob list jobs.batch ops -"},
        {"User \"bob\" cannot update endpoints in the namespace \"ops\". (put endpoints lock)",
         "bob update endpoints ops lock"},
        {"User \"" ACCOUNT "\" cannot list all nodes in the cluster", NODES_FOUND},
        {"pods \"a\"" REFUSED "create resource \"pods\\/eviction\" in API group \"\" in the "
         "namespace \"web\"",
         ACCOUNT " create pods/eviction web -"},
        {"nodes is forbidden:\xC2\xA0User \"bob\" cannot get nodes at the\xC2\xA0"
         "cluster scope",
         "bob get nodes - -"},
        {"[" NODES ", " LEASE "]", NODES_FOUND "; " LEASE_FOUND},
        {"pods \"a\" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a "
         "resource you can't set finalizers on: User \"" ACCOUNT "\" cannot update "
         "jobs/finalizers.batch in project \"ops\", <nil>",
         ACCOUNT " update jobs.batch/finalizers ops -"},
        {"ResourceClaim.resource.k8s.io \"gpu\" is invalid: status.allocation: Forbidden: it "
         "requires resource=\"resourceclaims/binding\", verb=\"update\" permission: "
         "resourceclaims.resource.k8s.io" REFUSED "update resource \"resourceclaims/binding\" in "
         "API group \"resource.k8s.io\" at the cluster scope",
         ACCOUNT " update resourceclaims.resource.k8s.io/binding - -"},
        {"Forbidden: it requires resource=\\\"resourceclaims/binding\\\", verb=\\\"patch\\\" perm",
         "- patch resourceclaims.resource.k8s.io/binding - -"},
        {"status.devices: Forbidden: it requires resource=\"resourceclaims/driver\", verb=\"["
         "arbitrary-node:patch]\" permission: resourceclaims.resource.k8s.io "
         "\"net.example\"" REFUSED
         "arbitrary-node:patch resource \"resourceclaims/driver\" in API group \"resource.k8s.io\" "
         "in the namespace \"web\"",
         ACCOUNT " arbitrary-node:patch resourceclaims.resource.k8s.io/driver web net.example"},
        {"Failed to watch *v1.CSINode: unknown (get csinodes.storage.k8s.io)",
         "- watch csinodes.storage.k8s.io - -"},
        {"node \"a\" cannot be removed: User \"bob\" cannot sleep, which is forbidden", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_denials(*state, rows[i][0], rows[i][1]);
}

static void tells_what_only_resembles_a_denial(void **state)
{
    static const struct {
        const char *line;
        const char *words;
        bool may_be_rbac;
    } rows[] = {
        {"pods \"a\" is forbidden: exceeded quota: small, requested: cpu=1", "quota", false},
        {"pods \"a\" is forbidden: violates PodSecurity \"baseline:latest\"", "admission", false},
        {"admission webhook \"guard.example\" denied the request: no", "admission", false},
        {"ValidatingAdmissionPolicy 'a' with binding 'b' denied request: no", "admission", false},
        {"failed to list *v1.Node: Unauthorized", "401", false},
        {"{\"error\":\"Unauthorized\"}", "401", false},
        {"the server has asked for the client to provide credentials", "401", false},
        {"api error UnauthorizedOperation: no", "cloud", false},
        {"googleapi: Error 403: Rate Limit Exceeded", "quota", false},
        {"RESPONSE 403: 403 Forbidden", "cloud", false},
        {"request failed: 403 Forbidden", "does not tell", true},
        {"{\"labels\":{\"authorization.k8s.io/decision\":\"forbid\"}}", "does not tell", true},
        {"AccessDenied: no", "cloud", false},
        {"User: arn:aws:sts::1:role/a is not authorized to perform: ec2:Run", "cloud", false},
        {"Code=\"AuthorizationFailed\"", "cloud", false},
        {"googleapi: Error 403: Required 'compute.instances.list' permission, forbidden", "cloud",
         false},
        {"the server could not find the requested resource (get a.b)", "does not serve", false},
        {"no matches for kind \"Gadget\" in version \"a.example/v1\"", "does not serve", false},
        {"pods \"a\" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a "
         "resource you can't set finalizers on: , <nil>",
         "finalizers", true},
        {"forbidden: User \"" ACCOUNT "\" cannot get path \"/metrics\"", "URL", true},
        {"Failed to watch *v1.Pod: unknown (get pods)", "namespace", true},
        {"the server does not allow access to the requested resource", "namespace", true},
        {"Forbidden: it requires resource=\"resourceclaims/driver\", verb=\"[arb", "namespace",
         true},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(expect_failure(*state, rows[i].line, rows[i].words).may_be_rbac,
                         rows[i].may_be_rbac);
}

static void takes_no_field_that_is_not_a_name(void **state)
{
    static const char *const rows[][6] = {
        {"a", ACCOUNT, "*", "pods", "", "ops"},
        {"a", ACCOUNT, "get", "*", "", "ops"},
        {"a", ACCOUNT, "get", "pods/*", "", "ops"},
        {"a", ACCOUNT, "get", "pods/", "", "ops"},
        {"a", ACCOUNT, "get", "pods", "*", "ops"},
        {"a", ACCOUNT, "get", "", "", "ops"},
        {"a", ACCOUNT, "get", "pods", "", ""},
        {"a", ACCOUNT, "get", "pods", "", "Ops"},
        {"a b", ACCOUNT, "get", "pods", "", "ops"},
        {"long...name", ACCOUNT, "get", "pods", "", "ops"},
        {"$(id)", ACCOUNT, "get", "pods", "", "ops"},
        {"a\x1b[2Jb", ACCOUNT, "get", "pods", "", "ops"},
        {"a", "system:serviceaccount:ops", "get", "pods", "", "ops"},
        {"a", "a;b", "get", "pods", "", "ops"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_failure(*state,
                       arena_printf(*state,
                                    "pods \"%s\" is forbidden: User \"%s\" cannot %s resource "
                                    "\"%s\" in API group \"%s\" in the namespace \"%s\"",
                                    rows[i][0], rows[i][1], rows[i][2], rows[i][3], rows[i][4],
                                    rows[i][5]),
                       "could not be read");
}

/* Wherever a line breaks, it gives the true denial or says that one was lost. */
static void never_reports_what_wrapping_broke(void **state)
{
    static const char *const lines[][2] = {{"no lock: " LEASE, LEASE_FOUND},
                                           {"err=\"" LEASE_IN_JSON, LEASE_FOUND},
                                           {NODES, NODES_FOUND}};
    static const char *const breaks[] = {
        "\n", "\r\n", " \n  ", " |\n| ", " ", "\"}\n{\"log\":\"", "\"}\n{\"log\": \""};
    for (size_t i = 0; i < COUNT_OF(lines) * COUNT_OF(breaks); i++) {
        const char *const *line = lines[i / COUNT_OF(breaks)];
        /* A shipper that wraps lines in JSON escapes their quotation marks. */
        if (strchr(breaks[i % COUNT_OF(breaks)], '"') && !strchr(line[0], '\\'))
            continue;
        for (int at = 1; line[0][at]; at++) {
            const char *log = arena_printf(*state, "%.*s%s%s", at, line[0],
                                           breaks[i % COUNT_OF(breaks)], line[0] + at);
            struct evidence evidence = read_log(*state, log);
            if (evidence.denials.count > 0)
                assert_string_equal(denials_text(*state, evidence), line[1]);
            else if (evidence.other_failures.count != 1 ||
                     !evidence.other_failures.items[0].may_be_rbac)
                fail_msg("%s\ndoes not say that a denial was lost", log);
        }
    }
}

static void joins_what_a_container_runtime_split(void **state)
{
    for (int at = 1; LEASE[at]; at++)
        expect_denials(*state,
                       arena_printf(*state,
                                    "2026-03-01T08:00:00Z stderr P %.*s\n"
                                    "2026-03-01T08:00:00Z stdout F other\n"
                                    "2026-03-01T08:00:00Z stderr F %s\n",
                                    at, LEASE, &LEASE[at]),
                       LEASE_FOUND);
}

static void reads_audit_events(void **state)
{
    static const char *const rows[][2] = {
        {EVENT(BY(ACCOUNT) GET_LEASE "\"responseStatus\":{\"code\":403}" DECIDED("forbid")),
         LEASE_FOUND},
        {EVENT(BY("bob") "\"impersonatedUser\":{\"username\":\"" ACCOUNT
                         "\"}," GET_LEASE STATUS(403, "") DECIDED("forbid")),
         LEASE_FOUND},
        {EVENT(BY("bob") GET_LEASE STATUS(
             403, "serviceaccounts \\\"scaler\\\" is forbidden: User "
                  "\\\"bob\\\" cannot impersonate resource \\\"serviceaccounts\\\" in API group "
                  "\\\"\\\" in the namespace \\\"ops\\\"")),
         "bob impersonate serviceaccounts ops scaler"},
        {EVENT(BY(ACCOUNT) GET_LEASE "\"requestObject\":{\"message\":\"" LEASE_IN_JSON
                                     "\"}," STATUS(200, "") DECIDED("allow")),
         ""},
        {"{\"kind\":\"EventList\",\"items\":[" LEASE_EVENT "," LEASE_EVENT "]}", LEASE_FOUND " x2"},
        {"2026-03-01 audit {\"source\":{\"event\":" LEASE_EVENT "}}", LEASE_FOUND},
        {"{\"log\":\"{\\\"auditID\\\":\\\"1\\\",\\\"stage\\\":\\\"ResponseComplete\\\","
         "\\\"verb\\\":"
         "\\\"list\\\",\\\"user\\\":{\\\"username\\\":\\\"bob\\\"},\\\"objectRef\\\":{"
         "\\\"resource\\\":"
         "\\\"nodes\\\"},\\\"annotations\\\":{\\\"authorization.k8s.io/"
         "decision\\\":\\\"forbid\\\"}}\"}",
         "bob list nodes - -"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_denials(*state, rows[i][0], rows[i][1]);
    const char *quota = EVENT(BY("bob") GET_LEASE STATUS(403, "a is forbidden: exceeded quota: b")
                                  DECIDED("allow"));
    assert_string_equal(expect_failure(*state, quota, "quota").user, "bob");
}

static void counts_a_refused_watch_once(void **state)
{
    static const char *const stages[][2] = {
        {"a", "Started"}, {"b", "Started"}, {"a", "Complete"}, {"c", "Complete"}};
    const char *log = "";
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        log = arena_printf(
            *state,
            "%s{\"auditID\":\"%s\",\"stage\":\"Response%s\",\"verb\":\"watch\"," BY(
                "bob") "\"objectRef\":{\"resource\":\"nodes\"}" DECIDED("forbid") "}\n",
            log, stages[i][0], stages[i][1]);
    expect_denials(*state, log, "bob watch nodes - - x3");
}

static void keeps_the_latest_time_in_pieces_of_any_size(void **state)
{
    const char *log = "E0101 00:00:01.1 " NODES "\nquiet\n\n2026-03-02T00:00:00Z " LEASE
                      "\nE1231 23:59:59.1 " NODES "\n2026-03-01T00:00:00Z " LEASE;
    for (size_t piece = 1; piece < strlen(log); piece += 1 + piece / 16) {
        struct evidence evidence = read_in_pieces(*state, log, piece);
        assert_string_equal(denials_text(*state, evidence), NODES_FOUND " x2; " LEASE_FOUND " x2");
        assert_string_equal(evidence.denials.items[0].last_time, "Jan 01 00:00:01");
        assert_string_equal(evidence.denials.items[1].last_time, "2026-03-02T00:00:00Z");
    }
}

static void holds_to_its_limits_exactly(void **state)
{
    struct error error;
    struct log_reader *reader = log_reader_open(log_tally_open(*state));
    char *line = memset(arena_alloc(*state, LOG_MAX_LINE_BYTES + 1), 'x', LOG_MAX_LINE_BYTES + 1);
    assert_true(log_reader_feed(reader, line, LOG_MAX_LINE_BYTES, &error));
    assert_true(log_reader_feed(reader, "\n", 1, &error));
    assert_false(log_reader_feed(reader, line, LOG_MAX_LINE_BYTES + 1, &error));
    assert_holds(error.message, "4 MiB");
    log_reader_close(reader);

    reader = log_reader_open(log_tally_open(*state));
    for (int i = 0; i <= LOG_MAX_DISTINCT_DENIALS; i++) {
        line = arena_printf(*state, "nodes \"n%d\"" REFUSED "get nodes at the cluster scope\n", i);
        assert_int_equal(log_reader_feed(reader, line, strlen(line), &error),
                         i < LOG_MAX_DISTINCT_DENIALS);
    }
    assert_holds(error.message, "10000");
    log_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(reads_every_format_with_its_time),
        ARENA_TEST(reads_every_wording),
        ARENA_TEST(tells_what_only_resembles_a_denial),
        ARENA_TEST(takes_no_field_that_is_not_a_name),
        ARENA_TEST(never_reports_what_wrapping_broke),
        ARENA_TEST(joins_what_a_container_runtime_split),
        ARENA_TEST(reads_audit_events),
        ARENA_TEST(counts_a_refused_watch_once),
        ARENA_TEST(keeps_the_latest_time_in_pieces_of_any_size),
        ARENA_TEST(holds_to_its_limits_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
