/* From a container's spec to the state of a switch. */
#include "core_support.h"

#include "drarbac/workload/recognise.h"
#include "drarbac/workload/switch.h"

#define FLAG "--enable-dynamic-resource-allocation"
#define ENV(value) "{name: IGNORE_DRA_REQUESTS, value: '" value "'}"
#define FROM_SECRET(name) "{name: " name ", valueFrom: {secretKeyRef: {name: s, key: k}}}"
#define FROM_MAP(reference) \
    "{name: IGNORE_DRA_REQUESTS, valueFrom: {configMapKeyRef: {" reference "}}}"
#define SCRIPT(text) "command: [sh, -c]\nargs:\n- |\n  " text

/* ConfigMap "seen" turns DRA on, "gone" does not exist, and "locked" may not be read. */
static struct lookups config_maps(struct arena *arena)
{
    struct lookups lookups = {0};
    struct lookup *seen = lookups_add(arena, &lookups, KIND_CONFIG_MAP, "ns", "seen");
    struct lookup *gone = lookups_add(arena, &lookups, KIND_CONFIG_MAP, "ns", "gone");
    struct lookup *locked = lookups_add(arena, &lookups, KIND_CONFIG_MAP, "ns", "locked");

    seen->outcome = LOOKUP_FOUND;
    seen->object = parse_yaml(arena, "data: {IGNORE_DRA_REQUESTS: 'false', DRA_REQUESTS: '0'}");
    gone->outcome = LOOKUP_ABSENT;
    locked->outcome = LOOKUP_UNSEEN;
    gone->problem = locked->problem = "no";
    return lookups;
}

/* Each row is a container, then "on", "off", "unknown" or "fatal". `file` is NULL in a cluster. */
static void expect_states_in(struct arena *arena, const char *file, const char *name,
                             const char *release, const char *which, const char *const (*rows)[2],
                             size_t count)
{
    const struct component *component = component_named(embedded_catalog(arena), name);
    struct lookups fetched = config_maps(arena);

    for (size_t i = 0; i < count; i++) {
        const cJSON *container = parse_yaml(arena, rows[i][0]);
        struct workload workload = {
            .namespace = "ns", .container = container, .location.file = file};
        struct launch launch =
            launch_read(arena, component, container, environment_build(arena, &workload, &fetched));
        struct switch_state read = switch_read(arena, component, component_switch(component, which),
                                               &launch, version_parse(release));
        expect_text(rows[i][0], read.fatal ? "fatal" : state_name(read.state), rows[i][1]);
    }
}

static void expect_states(struct arena *arena, const char *name, const char *release,
                          const char *which, const char *const (*rows)[2], size_t count)
{
    expect_states_in(arena, NULL, name, release, which, rows, count);
}

static void reads_flags_as_pflag_does(void **state)
{
    static const char *const rows[][2] = {
        {"command: [./cluster-autoscaler]", "off"},
        {"command: [./cluster-autoscaler, " FLAG "]", "on"},
        {"args: [" FLAG "=T]", "on"},
        {"args: [" FLAG ", 'false']", "on"},
        {"args: [--enable_dynamic_resource_allocation=1]", "on"},
        {"command: [/cluster-autoscaler, " FLAG "]\nargs: [" FLAG "=false]", "off"},
        {"args: [stray, --v, '4', " FLAG "]", "on"},
        {"args: [--, " FLAG "]", "off"},
        {"args: [--feature-gates=DynamicResourceAllocation=true]", "off"},
        {"args: [" FLAG "=yes]", "fatal"},
        {"args: [-enable-dynamic-resource-allocation]", "fatal"},
        {"command: [/go-runner, --log-file=/x, /cluster-autoscaler, " FLAG "]", "on"},
        {"args: ['" FLAG "=$(D)']\nenv: [{name: E, value: 'true'}, {name: D, value: $(E)}]", "on"},
        {"args: ['" FLAG "=$$(D)']\nenv: [{name: D, value: 'true'}]", "fatal"},
        {"args: ['" FLAG "=$(D)']\nenv: [" FROM_SECRET("D") "]", "unknown"},
        {"args: ['--nodes=$(D)']\nenv: [" FROM_SECRET("D") "]", "off"},
        {"args: ['$(D)']\nenv: [" FROM_SECRET("D") "]", "unknown"},
        {"args: ['$(D)', " FLAG "]\nenv: [" FROM_SECRET("D") "]", "on"},
    };
    expect_states(*state, "cluster-autoscaler", "1.34", "dra", rows, COUNT_OF(rows));
}

static void follows_the_release(void **state)
{
    static const char *const locked[][2] = {
        {"args: []", "on"},
        {"args: [" FLAG ", 'false']", "on"},
        {"args: [--enable_dynamic_resource_allocation=false]", "fatal"},
        {"args: [" FLAG "=false, " FLAG "]", "on"},
    };
    static const char *const absent[][2] = {{"args: []", "off"}, {"args: [" FLAG "]", "fatal"}};
    expect_states(*state, "cluster-autoscaler", "1.35", "dra", locked, COUNT_OF(locked));
    expect_states(*state, "cluster-autoscaler", "1.31", "dra", absent, COUNT_OF(absent));
}

static void sees_through_a_shell(void **state)
{
    static const char *const rows[][2] = {
        {SCRIPT("exec /cluster-autoscaler \\\n    " FLAG " 2>&1 | tee /log"), "on"},
        {SCRIPT("echo " FLAG "; /cluster-autoscaler # " FLAG), "off"},
        {SCRIPT("/cluster-autoscaler --v=4\n  echo " FLAG), "off"},
        {SCRIPT("cd / && ./cluster-autoscaler \"" FLAG "=${D:-true}\""), "on"},
        {SCRIPT("X='--v=4 " FLAG "'; cluster-autoscaler $X"), "on"},
        {SCRIPT("cluster-autoscaler --note='a " FLAG "'"), "off"},
        {SCRIPT("cluster-autoscaler --name=$(hostname -s)"), "off"},
        {SCRIPT("cluster-autoscaler $(cat /flags)"), "unknown"},
        {SCRIPT("if [ -f /x ]; then X=" FLAG "; fi; cluster-autoscaler $X"), "unknown"},
        {SCRIPT("if x; then cluster-autoscaler " FLAG "; else cluster-autoscaler; fi"), "unknown"},
        {SCRIPT(". /env; cluster-autoscaler $X"), "unknown"},
        {"command: [bash, -euo, pipefail, -c, 'exec cluster-autoscaler \"$@\"', --]\nargs: [" FLAG
         "]",
         "on"},
        {"command: [sh, -c, cluster-autoscaler]\nargs: [" FLAG "]", "off"},
        {"command: [sh, /start]", "unknown"},
        {"command: [/start.sh]", "unknown"},
        {"command: [/start.sh, --v=4]", "unknown"},
        {"command: [/start.sh, " FLAG "]", "on"},
        {"command: [/launcher, --v=4]", "unknown"},
        {"command: [/cluster-autoscaler-amd64, --v=4]", "off"},
        {"command: [/await, --, ./cluster-autoscaler, " FLAG "]", "on"},
        {"command: [/await, --, ./cluster-autoscaler]", "off"},
        {"command: [secrets, exec, app, --, cluster-autoscaler, " FLAG "]", "on"},
        {"command: [timeout, 1h, /cluster-autoscaler, " FLAG "]", "on"},
        {SCRIPT("eval '/cluster-autoscaler " FLAG "'"), "unknown"},
        {SCRIPT("A=--v=4; A+=' " FLAG "'; exec /cluster-autoscaler $A"), "unknown"},
        {SCRIPT("set -- " FLAG "; exec /cluster-autoscaler \"$@\""), "unknown"},
        {SCRIPT("set -eu; exec /cluster-autoscaler \"$@\""), "off"},
        {SCRIPT("cat /flags | xargs /cluster-autoscaler"), "unknown"},
    };
    expect_states(*state, "cluster-autoscaler", "1.34", "dra", rows, COUNT_OF(rows));
}

static void reads_karpenters_switch(void **state)
{
    static const char *const rows[][2] = {
        {"env: []", "off"},
        {"env: [" ENV("false") "]", "on"},
        {"env: [" ENV("F") "]", "on"},
        {"env: [" ENV("no") "]", "off"},
        {"env: [" ENV(" false") "]", "off"},
        {"env: [" ENV("true") ", " ENV("0") "]", "on"},
        {"env: [" ENV("false") ", " ENV("") "]", "off"},
        {"env: [" ENV("false") "]\nargs: [--ignore-dra-requests]", "off"},
        {"args: [-ignore-dra-requests=false]", "on"},
        {"args: [--ignore-dra-requests=False]", "fatal"},
        {"args: [--ignore-dra-requests, 'false', --ignore-dra-requests=false]", "off"},
        {"args: [--log-level, debug, --ignore-dra-requests=false]", "on"},
        {"args: [--enable-profiling, 'true', --ignore-dra-requests=false]", "off"},
        {"command: [/vault-env, /ko-app/controller, --ignore-dra-requests=false]", "on"},
        {"command: [/vault-env, /ko-app/controller]", "unknown"},
        {"command: [/vault-env, /ko-app/controller]\nenv: [" ENV("true") "]", "off"},
        {"command: [env, IGNORE_DRA_REQUESTS=false, /ko-app/controller]", "on"},
        {SCRIPT("export IGNORE_DRA_REQUESTS=false; exec /controller"), "on"},
        {SCRIPT("IGNORE_DRA_REQUESTS=false /check; exec /controller"), "off"},
        {SCRIPT("IGNORE_DRA_REQUESTS=false /controller; sleep 5"), "on"},
        {SCRIPT("IGNORE_DRA_REQUESTS=false /one; /other"), "unknown"},
        {SCRIPT("/controller --ignore-dra-requests=false; sleep 5"), "on"},
    };
    expect_states(*state, "karpenter", "1.14", "dra", rows, COUNT_OF(rows));
}

static void reads_only_plain_commands(void **state)
{
#define OFF "IGNORE_DRA_REQUESTS=true"
#define WAS_ON(text) "env: [" ENV("false") "]\n" SCRIPT(text)
    static const char *const variables[][2] = {
        {WAS_ON("export " OFF "; exec /controller"), "off"},
        {WAS_ON(OFF "; exec /controller"), "off"},
        {WAS_ON("export A=1 &&\n  export " OFF " && exec /controller"), "off"},
        {WAS_ON("unset IGNORE_DRA_REQUESTS; exec /controller"), "off"},
        {WAS_ON("echo '(a) <<b'; exec /controller 2>&1"), "on"},
        {SCRIPT("IGNORE_DRA_REQUESTS=false; exec /controller"), "off"},
        {SCRIPT("IGNORE_DRA_REQUESTS=false; export IGNORE_DRA_REQUESTS; exec /controller"), "on"},
        {SCRIPT("export IGNORE_DRA_REQUESTS; IGNORE_DRA_REQUESTS=false; exec /controller"), "on"},
        {SCRIPT("set -a; IGNORE_DRA_REQUESTS=false; exec /controller"), "unknown"},
        {SCRIPT("export $(cat /env); exec /controller"), "unknown"},
        {SCRIPT("declare -x IGNORE_DRA_REQUESTS=false; exec /controller"), "unknown"},
        {WAS_ON("(export " OFF "); exec /controller"), "unknown"},
        {WAS_ON("f() { export " OFF "; }; exec /controller"), "unknown"},
        {WAS_ON("function f {\n  export " OFF "\n  }\n  exec /controller"), "unknown"},
        {WAS_ON("cat <<EOF\n  export " OFF "\n  EOF\n  exec /controller"), "unknown"},
        {WAS_ON("export " OFF " | cat; exec /controller"), "unknown"},
        {WAS_ON("true | export " OFF "; exec /controller"), "unknown"},
        {WAS_ON("export " OFF " & exec /controller"), "unknown"},
        {WAS_ON("export " OFF " && true & exec /controller"), "unknown"},
        {WAS_ON("test -f /x &&\n  export " OFF "; exec /controller"), "unknown"},
        {WAS_ON("export A=1 || export " OFF "; exec /controller"), "unknown"},
        {WAS_ON("for x in $NONE; do export " OFF "; done; exec /controller"), "unknown"},
        {WAS_ON("exec env -i /controller"), "unknown"},
        {WAS_ON("exec env -u IGNORE_DRA_REQUESTS /controller"), "unknown"},
    };
    static const char *const flags[][2] = {
        {SCRIPT("exec ./cluster-autoscaler --v=4 \"" FLAG "\"=true >/log 2>&1"), "on"},
        {SCRIPT("set -euo pipefail; ./cluster-autoscaler " FLAG " &\n  wait $!"), "on"},
        {SCRIPT("X=" FLAG "; (X=); exec cluster-autoscaler $X"), "unknown"},
        {SCRIPT("run() { cluster-autoscaler \"$@\"; }; run " FLAG), "unknown"},
        {SCRIPT("while true; do cluster-autoscaler " FLAG "=false; done"), "unknown"},
        {SCRIPT("true ${X:=" FLAG "}; cluster-autoscaler $X"), "unknown"},
        {SCRIPT("cluster-autoscaler --version; eval \"$START\""), "unknown"},
        {SCRIPT("X=" FLAG " Y=$X; cluster-autoscaler $Y"), "on"},
        {SCRIPT("X=" FLAG " cluster-autoscaler $X"), "off"},
        {SCRIPT("test -f /x && X='1 " FLAG "'; cluster-autoscaler --v=$X"), "unknown"},
        {SCRIPT("IFS=,; X=--v=4," FLAG "; cluster-autoscaler $X"), "unknown"},
        {SCRIPT("cluster-autoscaler $'" FLAG "'"), "unknown"},
        {SCRIPT("cluster-autoscaler --note='a " FLAG), "unknown"},
        {"command: [env, -S, 'cluster-autoscaler " FLAG "']", "unknown"},
        {"env: [" FROM_SECRET("D") "]\n" SCRIPT("cluster-autoscaler --key=$(D) --id=$D " FLAG),
         "on"},
    };
    expect_states(*state, "karpenter", "1.14", "dra", variables, COUNT_OF(variables));
    expect_states(*state, "cluster-autoscaler", "1.34", "dra", flags, COUNT_OF(flags));
}

static void cannot_read_a_placeholder_in_a_file(void **state)
{
    static const char *const variables[][2] = {
        {"env: [" ENV("${X}") "]", "unknown"},
        {"env: [" ENV("${X:=true}") "]", "unknown"},
        {"env: [" ENV("$X") "]", "unknown"},
        {"env: [" ENV("{{ .Values.x }}") "]", "unknown"},
        {"env: [" ENV("<path:a/b#c>") "]", "unknown"},
        {"env: [" ENV("__X__") "]", "unknown"},
        {"env: [{name: X, value: '#{X}'}, " ENV("$(X)") "]", "unknown"},
        {"env: [" ENV("$(X)") "]", "unknown"},
        {"env: [" ENV("REPLACE_ME") "]", "unknown"},
        {"env: [" ENV("${X}") "]\nargs: [--ignore-dra-requests=false]", "on"},
        {"env: [{name: CLUSTER_NAME, value: '${X}'}]", "off"},
    };
    static const char *const flags[][2] = {
        {"args: ['" FLAG "=${X}']", "unknown"},
        {"args: ['${MORE}']", "unknown"},
        {"args: ['--{{ name }}=true']", "unknown"},
        {"args: ['${MORE}', " FLAG "]", "on"},
        {"args: ['--nodes={{ min }}:${MAX}:<NAME>']", "off"},
        {SCRIPT("cluster-autoscaler " FLAG "={{ x | default(1) }}"), "unknown"},
        {SCRIPT("cluster-autoscaler " FLAG "=${X:-false}"), "unknown"},
        {SCRIPT("cluster-autoscaler '" FLAG "=${X}'"), "unknown"},
        {SCRIPT("cluster-autoscaler $MORE"), "unknown"},
        {SCRIPT("cluster-autoscaler --nodes={{ n }} --name=${NAME}"), "off"},
        {SCRIPT("X=true; cluster-autoscaler " FLAG "=${X}"), "on"},
    };
    static const char *const gates[][2] = {
        {"env: [{name: FEATURE_GATES, value: 'NodeOverlay=${X:=a,b}'}]", "unknown"},
        {"env: [{name: FEATURE_GATES, value: 'NodeOverlay=false,${MORE}'}]", "unknown"},
        {"env: [{name: FEATURE_GATES, value: 'A=${X},NodeOverlay=true,B={{ y }}'}]", "on"},
    };
    expect_states_in(*state, "a.yaml", "karpenter", "1.14", "dra", variables, COUNT_OF(variables));
    expect_states_in(*state, "a.yaml", "cluster-autoscaler", "1.34", "dra", flags, COUNT_OF(flags));
    expect_states_in(*state, "a.yaml", "karpenter", "1.14", "node-overlay", gates, COUNT_OF(gates));
}

static void takes_any_text_in_a_cluster_as_it_stands(void **state)
{
    static const char *const rows[][2] = {
        {"args: ['" FLAG "=${X}']", "fatal"},
        {"args: [\"" FLAG "=\\x01x\\x02\"]", "fatal"},
        {"args: [\"\\x01x\\x02\", '?']", "off"},
        {SCRIPT("cluster-autoscaler $MORE"), "off"},
    };
    expect_states(*state, "cluster-autoscaler", "1.34", "dra", rows, COUNT_OF(rows));
}

static const char *repeated(struct arena *arena, const char *text, int times)
{
    struct buf all = {0};
    while (times-- > 0)
        buf_add(&all, text);
    return buf_take(&all, arena);
}

static void stops_reading_a_script_at_its_limits(void **state)
{
#define AFTER(text, times) \
    arena_printf(*state, SCRIPT("A=a; %s cluster-autoscaler " FLAG), repeated(*state, text, times))
    const char *const rows[][2] = {
        {AFTER("B=b;", 999), "on"},
        {AFTER("B=b;", 1000), "unknown"},
        {AFTER("A=$A$A;", 15), "on"},
        {AFTER("A=$A$A;", 64), "unknown"},
    };
    expect_states(*state, "cluster-autoscaler", "1.34", "dra", rows, COUNT_OF(rows));
}

static void follows_references(void **state)
{
    static const char *const rows[][2] = {
        {"env: [" FROM_MAP("name: seen, key: DRA_REQUESTS") "]", "on"},
        {"env: [" FROM_MAP("name: locked, key: k") "]", "unknown"},
        {"env: [" FROM_MAP("name: gone, key: k") "]", "unknown"},
        {"env: [" ENV("false") ", " FROM_MAP("name: gone, key: k, optional: true") "]", "on"},
        {"env: [" FROM_SECRET("IGNORE_DRA_REQUESTS") "]", "unknown"},
        {"env: [" FROM_SECRET("IGNORE_DRA_REQUESTS") "]\nargs: [--ignore-dra-requests]", "off"},
        {"env: [" FROM_SECRET("TOKEN") "]", "off"},
        {"envFrom: [{configMapRef: {name: seen}}]", "on"},
        {"envFrom: [{configMapRef: {name: seen}, prefix: IGNORE_}]", "on"},
        {"envFrom: [{configMapRef: {name: seen}, prefix: X_}]", "off"},
        {"envFrom: [{configMapRef: {name: seen}}]\nenv: [" ENV("true") "]", "off"},
        {"envFrom: [{configMapRef: {name: seen}}, {secretRef: {name: s}}]", "unknown"},
        {"envFrom: [{secretRef: {name: s}}, {configMapRef: {name: seen}}]", "on"},
        {"envFrom: [{secretRef: {name: s}, prefix: AWS_}]", "off"},
    };
    expect_states(*state, "karpenter", "1.14", "dra", rows, COUNT_OF(rows));
}

static void reads_feature_gates(void **state)
{
    static const char *const replacing[][2] = {
        {"env: [{name: FEATURE_GATES, value: 'A=false, NodeOverlay=true'}]", "on"},
        {"env: [{name: FEATURE_GATES, value: NodeOverlay=true}]\nargs: [--feature-gates, A=true]",
         "off"},
        {"env: [" FROM_SECRET("FEATURE_GATES") "]", "unknown"},
    };
    static const char *const adding[][2] = {
        {"args: [--feature-gates=GangScheduling=true, --feature-gates=A=true]", "on"},
        {"args: ['--feature-gates=GangScheduling=true,GangScheduling=false']", "off"},
        {"args: [--feature-gates=AllAlpha=true]", "on"},
        {"args: [--feature-gates=AllBeta=true]", "off"},
        {"args: ['--feature-gates=GangScheduling=false,AllAlpha=true']", "off"},
    };
    static const char *const beta[][2] = {
        {"args: []", "on"},
        {"args: [--feature-gates=AllBeta=false]", "off"},
        {"args: [--feature-gates=CSIStorageCapacity=true, --feature-gates=AllBeta=false]", "on"},
    };
    expect_states(*state, "karpenter", "1.14", "node-overlay", replacing, COUNT_OF(replacing));
    expect_states(*state, "cluster-autoscaler", "1.35", "gang-scheduling", adding,
                  COUNT_OF(adding));
    expect_states(*state, "cluster-autoscaler", "1.23", "storage-capacity", beta, COUNT_OF(beta));
}

static void recognises_containers_under_any_image(void **state)
{
    static const char *const rows[][2] = {
        {"command: [/usr/bin/cluster-autoscaler]", "cluster-autoscaler"},
        {"args: [./cluster-autoscaler]", "cluster-autoscaler"},
        {SCRIPT("sleep 1; exec cluster-autoscaler --v=4"), "cluster-autoscaler"},
        {SCRIPT("if true; then (cluster-autoscaler); fi"), "cluster-autoscaler"},
        {SCRIPT("run() { cluster-autoscaler; }; run"), "cluster-autoscaler"},
        {"env: [{name: KARPENTER_SERVICE, value: k}]", "karpenter"},
        {"command: [cluster-autoscaler-operator]", NULL},
        {"command: [kubectl, logs, deploy/cluster-autoscaler]", NULL},
        {"args: [cluster-autoscaler]", NULL},
        {SCRIPT("echo cluster-autoscaler"), NULL},
        {SCRIPT("cp /cluster-autoscaler /out"), NULL},
        {"command: [/agent, --watch, /var/log/cluster-autoscaler]", NULL},
        {"command: [shipper, /var/log/cluster-autoscaler]", NULL},
    };
    const struct catalog *catalog = embedded_catalog(*state);

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *name = NULL;
        VEC_EACH (const struct component, component, &catalog->components)
            if (container_runs(component, NULL, parse_yaml(*state, rows[i][0])))
                name = component->name;
        expect_text(rows[i][0], name, rows[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(reads_flags_as_pflag_does),
        ARENA_TEST(follows_the_release),
        ARENA_TEST(sees_through_a_shell),
        ARENA_TEST(reads_karpenters_switch),
        ARENA_TEST(reads_only_plain_commands),
        ARENA_TEST(cannot_read_a_placeholder_in_a_file),
        ARENA_TEST(takes_any_text_in_a_cluster_as_it_stands),
        ARENA_TEST(stops_reading_a_script_at_its_limits),
        ARENA_TEST(follows_references),
        ARENA_TEST(reads_feature_gates),
        ARENA_TEST(recognises_containers_under_any_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
