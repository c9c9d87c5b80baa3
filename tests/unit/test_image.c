#include "core_support.h"

#include "drarbac/workload/image.h"

/* Each image is tried under several registries and mirrors. A NULL version cannot be read. */
static void expect_releases(struct arena *arena, const char *name, const char *const (*rows)[2],
                            size_t count)
{
    static const char *const prefixes[] = {"", "registry.example/", "localhost:5000/cache/",
                                           "mirror.example/upstream.example/"};
    const struct catalog *catalog = embedded_catalog(arena);

    for (size_t i = 0; i < count * COUNT_OF(prefixes); i++) {
        const char *const *row = rows[i / COUNT_OF(prefixes)];
        const char *image = arena_printf(arena, "%s%s", prefixes[i % COUNT_OF(prefixes)], row[0]);
        VEC_EACH (const struct component, component, &catalog->components)
            expect_text(image, image_vendor(component, image) ? component->name : NULL,
                        text_equal(component->name, name) ? name : NULL);
        if (name)
            expect_text(
                image,
                version_text(arena,
                             image_release(arena, component_named(catalog, name), image).version),
                row[1]);
    }
}

static void knows_cluster_autoscaler(void **state)
{
    static const char *const rows[][2] = {
        {"autoscaling/cluster-autoscaler:v1.35.0", "1.35.0"},
        {"autoscaling/cluster-autoscaler:v1.30.1@sha256:00ff", "1.30.1"},
        {"autoscaling/cluster-autoscaler@sha256:00ff", NULL},
        {"cluster-autoscaler", NULL},
        {"cluster-autoscaler:dev", NULL},
        {"cluster-autoscaler:${TAG}", NULL},
        {"cluster-autoscaler:v1.3${MINOR}.0", NULL},
        {"cluster-autoscaler:v1.34.{{ patch }}", NULL},
        {"cluster-autoscaler:${TAG:=v1.34.0}", NULL},
        {"${MIRROR:=cache}/cluster-autoscaler:v1.34.0", "1.34.0"},
        {"cluster-autoscaler-aws-arm64:v1.34.1", "1.34.1"},
        {"oss/kubernetes/autoscaler/cluster-autoscaler:v1.28.0", "1.28.0"},
        {"eks-anywhere/kubernetes/autoscaler:v1.33.0-eks-a-1", "1.33.0"},
        {"openshift/origin-cluster-autoscaler:v4.0", NULL},
        {"openshift/origin-cluster-autoscaler:4.20", "1.33"},
        {"openshift4/ose-cluster-autoscaler-rhel9:v4.22.0", "1.35"},
        {"gardener/autoscaler/cluster-autoscaler:v0.10.1", NULL},
        {"rancher/appco-kubernetes-cluster-autoscaler:1.35.0-4.1", "1.35.0"},
        {"containers/kubernetes-cluster-autoscaler:1.34.0-2.1", "1.34.0"},
        {"oracle/oci-cluster-autoscaler:1.26-4", "1.26"},
        {"bitnami/cluster-autoscaler:1.33.1-debian-12-r3", "1.33.1"},
        {"chainguard/cluster-autoscaler-fips:latest", NULL},
        {"openstackmagnum/cluster-autoscaler:v1.18.4-49692187a", "1.18.4"},
        {"brightbox/cluster-autoscaler-brightbox:1.31.0", "1.31.0"},
        {"apache/cloudstack-kubernetes-autoscaler:latest", NULL},
        {"acs/autoscaler:v1.3.1.2", NULL},
        {"utho/autoscaler:1.0", NULL},
        {"tkeimages/cluster-autoscaler:v1.0.0", NULL},
    };
    expect_releases(*state, "cluster-autoscaler", rows, COUNT_OF(rows));
}

static void maps_karpenter_providers_to_core(void **state)
{
    static const char *const rows[][2] = {
        {"karpenter/controller:1.14.0", "1.14.0"},
        {"karpenter/controller:1.14.1@sha256:723130949e4c00", "1.14.1"},
        {"karpenter/controller:1.14.0@sha256:ea731b0cd81300", "1.13"},
        {"opaque@sha256:445baefaaa6800", "1.14"},
        {"karpenter/snapshot/controller:1d927085d", NULL},
        {"karpenter-controller:1.13.0", "1.13.0"},
        {"karpenter-controller:v1.0.5", NULL},
        {"karpenter:1.13.0", "1.13.0"},
        {"karpenter:v1.0.5", NULL},
        {"aks/karpenter/controller:1.10.2-aks", "1.10.2"},
        {"aks/karpenter/controller:0.7.5", "1.0"},
        {"cloudpilotai/gcp/karpenter:v0.2.0", "1.7"},
        {"cloudpilotai/gcp/karpenter:v0.4.1", "1.12"},
        {"cloudpilotai/gcp/karpenter:v0.5.0", "1.13"},
        {"cloudpilotai/gcp/karpenter:v0.6.0", NULL},
        {"karpenter-provider-ibm-cloud/controller:v1.0.2", "1.8"},
        {"karpenter-provider-ibm-cloud/controller:v1.0.4", "1.12"},
        {"karpenter-provider-ibm-cloud/controller:v1.0.5", "1.13"},
        {"karpenter-provider-ibm-cloud/controller:v1.0.6", NULL},
        {"someone/karpenter-provider-proxmox:v0.4.0", "1.6"},
        {"someone/karpenter-provider-proxmox:v0.10.1", "1.8"},
        {"someone/karpenter-provider-proxmox:v0.11.0", "1.10"},
        {"someone/karpenter-provider-proxmox:v0.11.1", "1.13"},
        {"someone/karpenter-provider-proxmox:v0.12.0", "1.14"},
        {"staging/karpenter-cluster-api/controller:v0.2.0", "1.4"},
        {"acs/karpenter-provider-alibabacloud:v0.2.4", "1.8"},
        {"cloudpilotai/karpenter-provider-alibabacloud:v0.2.0", "1.2"},
        {"oracle/karpenter-provider-oci:v1.0.0", "1.6"},
        {"karpenter/karpenter-oci/controller:1.4.1", "1.4"},
        {"someone/karpenter-provider-hetzner:v1.2.0", NULL},
    };
    expect_releases(*state, "karpenter", rows, COUNT_OF(rows));
}

static void passes_over_look_alikes(void **state)
{
    static const char *const rows[][2] = {
        {"cpa/cluster-proportional-autoscaler:v1.9.0"},
        {"cluster-proportional-autoscaler-amd64:1.8.5"},
        {"oss/kubernetes/autoscaler/cluster-proportional-autoscaler:v1.8.9"},
        {"openshift/origin-cluster-autoscaler-operator:4.22"},
        {"cluster-autoscaler-overprovisioner:v1.35.0"},
        {"cluster-autoscaler/pause:3.9"},
        {"autoscaling/vpa-recommender:1.4.0"},
        {"autoscaling/addon-resizer:1.8.23"},
        {"kedacore/keda:2.17.0"},
        {"knative/autoscaler:v1.35.0"},
        {"ingress-nginx/controller:v1.14.0"},
        {"karpenter/webhook:v0.16.0"},
        {"karpenter-exporter:1.14.0"},
        {"pause:cluster-autoscaler"},
    };
    expect_releases(*state, NULL, rows, COUNT_OF(rows));
    assert_null(image_vendor(component_named(embedded_catalog(*state), "karpenter"),
                             "karpenter.example/controller:1.14.0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(knows_cluster_autoscaler),
        ARENA_TEST(maps_karpenter_providers_to_core),
        ARENA_TEST(passes_over_look_alikes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
