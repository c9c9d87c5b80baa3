"""Builders for Kubernetes objects, and for whole autoscaler installs."""
from .api import KINDS, RBAC

DRA = "resource.k8s.io"
THE_THREE = ("deviceclasses", "resourceclaims", "resourceslices")
READ = ("get", "list", "watch")

# What each program's caches list and watch outside resource.k8s.io, with no opt-in feature.
CLUSTER_AUTOSCALER_READS = {
    "": ("namespaces", "nodes", "persistentvolumeclaims", "persistentvolumes", "pods",
         "replicationcontrollers", "services"),
    "apps": ("daemonsets", "replicasets", "statefulsets"),
    "batch": ("jobs",),
    "policy": ("poddisruptionbudgets",),
    "storage.k8s.io": ("csidrivers", "csinodes", "csistoragecapacities", "storageclasses",
                       "volumeattachments"),
}
KARPENTER_READS = {
    "": ("namespaces", "nodes", "persistentvolumeclaims", "persistentvolumes", "pods"),
    "apps": ("daemonsets",),
    "karpenter.k8s.aws": ("ec2nodeclasses",),
    "karpenter.sh": ("nodeclaims", "nodepools"),
    "policy": ("poddisruptionbudgets",),
    "storage.k8s.io": ("csinodes", "storageclasses", "volumeattachments"),
}

# What else a working install of each holds: group, resources and verbs.
CLUSTER_AUTOSCALER_WRITES = (
    ("", ("nodes",), ("get", "update")),
    ("", ("pods",), ("get",)),
    ("", ("pods/eviction",), ("create",)),
    ("", ("configmaps",), ("create", "get", "update", "delete")),
    ("", ("events",), ("create", "patch")),
    ("coordination.k8s.io", ("leases",), ("create", "get", "update")),
)
KARPENTER_WRITES = (
    ("", ("nodes",), ("patch", "delete")),
    ("", ("pods",), ("delete",)),
    ("", ("pods/eviction",), ("create",)),
    ("", ("events",), ("create", "patch")),
    ("", ("services",), ("get",)),
    ("coordination.k8s.io", ("leases",), ("create", "get", "update")),
    ("karpenter.k8s.aws", ("ec2nodeclasses", "ec2nodeclasses/status"), ("patch",)),
    ("karpenter.sh", ("nodeclaims",), ("create", "patch", "delete")),
    ("karpenter.sh", ("nodeclaims/status", "nodepools", "nodepools/status"), ("patch",)),
    ("karpenter.sh", ("nodeclaims/finalizers", "nodepools/finalizers"), ("update",)),
)

# What a caller needs in order to find autoscalers, and to ask about them.
SEARCH = {"apiGroups": ["apps"], "resources": ["deployments", "statefulsets", "daemonsets"],
          "verbs": ["get", "list"]}
REVIEW = {"apiGroups": ["authorization.k8s.io"], "resources": ["subjectaccessreviews"],
          "verbs": ["create"]}


def new(kind, name, namespace=None, **fields):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": metadata, **fields}


def rule(resources=THE_THREE, verbs=READ, group=DRA, names=None):
    """By default, the reads that both autoscalers are given upstream."""
    return {"apiGroups": [group], "resources": list(resources), "verbs": list(verbs),
            **({"resourceNames": list(names)} if names else {})}


def read_rules(reads, without=()):
    kept = {group: [name for name in names if name not in without]
            for group, names in reads.items()}
    return [rule(names, group=group) for group, names in kept.items() if names]


def write_rules(writes):
    return [rule(resources, verbs, group) for group, resources, verbs in writes]


def account_subject(namespace, name):
    return {"kind": "ServiceAccount", "namespace": namespace, "name": name}


def user_subject(name):
    return {"kind": "User", "apiGroup": RBAC, "name": name}


def group_subject(name):
    return {"kind": "Group", "apiGroup": RBAC, "name": name}


def role(name, rules, namespace=None):
    """A ClusterRole, or with a namespace a Role."""
    return new("Role" if namespace else "ClusterRole", name, namespace, rules=list(rules))


def binding(name, role_name, subjects, namespace=None, role_kind="ClusterRole"):
    """A ClusterRoleBinding, or with a namespace a RoleBinding."""
    return new("RoleBinding" if namespace else "ClusterRoleBinding", name, namespace,
               roleRef={"apiGroup": RBAC, "kind": role_kind, "name": role_name},
               subjects=list(subjects))


def grant(name, rules, subject, namespace=None):
    """A role and its binding: cluster-wide, or within `namespace`."""
    granting = role(name, rules, namespace)
    return [granting, binding(name, name, [subject], namespace, granting["kind"])]


def workload(name, namespace, image, account=None, kind="Deployment", **container):
    """One container, whose further fields (command, args, env ...) are keywords."""
    pod = {"containers": [{"name": "main", "image": image, **container}],
           **({"serviceAccountName": account} if account else {})}
    template = {"metadata": {"labels": {"pod": "main"}}, "spec": pod}
    if kind == "CronJob":
        pod["restartPolicy"] = "Never"
        return new(kind, name, namespace,
                   spec={"schedule": "@hourly", "jobTemplate": {"spec": {"template": template}}})
    return new(kind, name, namespace,
               spec={"selector": {"matchLabels": {"pod": "main"}}, "template": template})


def pod_template(item):
    return item["spec"].get("jobTemplate", item)["spec"]["template"]


def definition(group, plural, kind, version="v1", scope="Cluster"):
    """A custom resource that takes any fields."""
    item = new("CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": scope, "names": {"plural": plural, "kind": kind},
        "versions": [{"name": version, "served": True, "storage": True,
                      "schema": {"openAPIV3Schema": {
                          "type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]})
    item["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved, a test's own"}
    return item


def granted_by(roles):
    """Every (group, resource, verb) in the rules of these objects."""
    return {(group, resource, verb) for item in roles for each in item.get("rules") or []
            for group in each["apiGroups"] for resource in each["resources"]
            for verb in each["verbs"]}


def dra_reads(resources=THE_THREE):
    """What granted_by() gives for a patch that grants these resources."""
    return granted_by([{"rules": [rule(resources)]}])


class Install:
    """An autoscaler's account, role, binding and workload; iterating gives all four.

    The role holds `reads` except the resources in `without`, plus `writes` and `rules`.
    """

    def __init__(self, namespace, name, image, reads, rules=(), without=(), writes=(),
                 **workload_fields):
        self.namespace, self.name = namespace, name
        self.id = f"{namespace}/{name}"
        self.user = f"system:serviceaccount:{namespace}:{name}"
        self.patch_name = f"kubectl-drarbac:{namespace}:{name}"
        self.subject = account_subject(namespace, name)
        self.account = new("ServiceAccount", name, namespace)
        self.role, self.binding = grant(
            f"{namespace}.{name}", [*read_rules(reads, without), *write_rules(writes), *rules],
            self.subject)
        self.workload = workload(name, namespace, image, name, **workload_fields)
        self.pod = pod_template(self.workload)["spec"]
        self.container = self.pod["containers"][0]

    def __iter__(self):
        return iter([self.account, self.role, self.binding, self.workload])

    def mark(self, **metadata):
        """Gives every object these labels, annotations or owner references."""
        for item in self:
            item["metadata"].update(metadata)
        return self


def cluster_autoscaler(version="1.35.0", namespace="kube-system", name="cluster-autoscaler",
                       image=None, **options):
    """By default, the outage: 1.35 under a role with no DRA rule. Options are Install's."""
    options.setdefault("command", ["./cluster-autoscaler"])
    options.setdefault("writes", CLUSTER_AUTOSCALER_WRITES)
    image = image or f"registry.example/autoscaling/cluster-autoscaler:v{version}"
    return Install(namespace, name, image, CLUSTER_AUTOSCALER_READS, **options)


def karpenter(version="1.14.0", dra=True, namespace="karpenter", name="karpenter", image=None,
              **options):
    """By default 1.14 with DRA on and no DRA rule. Options are Install's."""
    options.setdefault("env", [{"name": "IGNORE_DRA_REQUESTS", "value": str(not dra).lower()}])
    options.setdefault("writes", KARPENTER_WRITES)
    image = image or f"registry.example/karpenter/controller:{version}"
    return Install(namespace, name, image, KARPENTER_READS, **options)


def karpenter_kinds(items):
    """The CRDs of the Karpenter workloads among these objects, as arguments of definition()."""
    images = [container.get("image", "") for item in items for container in
              item.get("spec", {}).get("template", {}).get("spec", {}).get("containers", [])]
    return [kind for word, *kind in [
        ("karpenter", "karpenter.sh", "nodeclaims", "NodeClaim"),
        ("karpenter", "karpenter.sh", "nodepools", "NodePool"),
        ("/karpenter/controller", "karpenter.k8s.aws", "ec2nodeclasses", "EC2NodeClass")]
        if any(word in image for image in images)]


def flatten(items):
    """The objects in any nesting of objects, lists and installs."""
    for item in items:
        if isinstance(item, dict):
            yield item
        else:
            yield from flatten(item)
