# The descheduler. Most of its switches are keys of its policy file.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: descheduler
  type: other
  purpose: start and evict pods
  oldest: 0.24
  newest: 0.36
  runsAsCronJob: true
  executables: [descheduler]
  imageSuffixes: [amd64, arm, arm64, fips, rhel8, rhel9]
  configFlag: policy-config-file
  identityFlags: [kubeconfig, client-connection-kubeconfig]
  vendors:
  - {name: upstream, images: [descheduler, "*descheduler[-_]descheduler"],
    tags: [{from: 0.1, until: 0.99}]}

  switches:
  - {name: dry-run, flag: dry-run}
  - {name: leader-elect, flag: leader-elect}
  - {name: namespace-labels, from: 0.35, values: ["*"],
    shownAs: a namespaceLabelSelector with labels,
    config: profiles/*/pluginConfig/*/args/namespaceLabelSelector/matchLabels/*}
  - {name: namespace-expressions, from: 0.36, values: ["*"],
    shownAs: a namespaceLabelSelector with expressions,
    config: profiles/*/pluginConfig/*/args/namespaceLabelSelector/matchExpressions/*/key}
  - {name: without-budget, from: 0.35, values: [PodsWithoutPDB],
    shownAs: the protection PodsWithoutPDB,
    config: profiles/*/pluginConfig/*/args/podProtections/extraEnabled/*}
  - {name: ignore-without-budget, from: 0.35,
    config: profiles/*/pluginConfig/*/args/ignorePodsWithoutPDB}
  - {name: priority-class, values: ["?*"], shownAs: a priorityThreshold by name,
    config: &priority-class profiles/*/pluginConfig/*/args/priorityThreshold/name}
  - {name: strategy-priority-class, until: 0.30, values: ["?*"],
    shownAs: a thresholdPriorityClassName, config: strategies/*/params/thresholdPriorityClassName}
  - {name: metrics-collector, from: 0.32, shownAs: the metricsCollector,
    config: metricsCollector/enabled}
  - {name: metrics-provider, from: 0.33, values: [KubernetesMetrics],
    shownAs: the metrics provider KubernetesMetrics, config: metricsProviders/*/source}
  - {name: low-utilization, from: 0.32, values: [LowNodeUtilization],
    shownAs: the plugin LowNodeUtilization, config: profiles/*/plugins/balance/enabled/*}
  - {name: by-metrics-server, from: 0.32,
    config: profiles/*/pluginConfig/*/args/metricsUtilization/metricsServer}
  - {name: by-metrics-source, from: 0.33, values: [KubernetesMetrics],
    config: profiles/*/pluginConfig/*/args/metricsUtilization/source}
  - {name: prometheus-token, from: 0.33, values: ["?*"], shownAs: a Prometheus authToken,
    config: metricsProviders/*/prometheus/authToken/secretReference/name}

  parameters:
  - {name: lease, flag: leader-elect-resource-name, default: descheduler}
  - {name: lease-namespace, flag: leader-elect-resource-namespace, default: kube-system}
  - {name: priority-class, config: *priority-class}
  - {name: token-namespace, config: metricsProviders/*/prometheus/authToken/secretReference/namespace}

  needs:
  - name: caches
    resources: [nodes, pods]
    effect: &stalls It waits for ever at start-up and evicts nothing, while /healthz passes. As a CronJob that forbids overlap, it blocks every later run until you delete that Job.
    source: &start kubernetes-sigs/descheduler, pkg/descheduler/descheduler.go
  - {name: caches-0.24, until: 0.34, resources: [namespaces, priorityclasses.scheduling.k8s.io],
    effect: *stalls, source: *start}
  - {name: budgets-0.32, from: 0.32, until: 0.34, resources: &budgets [poddisruptionbudgets.policy],
    effect: *stalls, source: *start, inChart: 0.32.2}
  - {name: volume-claims, from: 0.35, resources: [persistentvolumeclaims], effect: *stalls,
    source: *start, inChart: 0.35.1}
  - {name: dry-run, from: 0.35, when: [dry-run], effect: *stalls,
    resources: [namespaces, priorityclasses.scheduling.k8s.io, poddisruptionbudgets.policy],
    source: "kubernetes-sigs/descheduler v0.35.0, pkg/descheduler/kubeclientsandbox.go"}
  - {name: namespaces, from: 0.35, when: [namespace-labels, namespace-expressions],
    resources: [namespaces], effect: *stalls,
    source: &evictor "kubernetes-sigs/descheduler v0.36.0, pkg/framework/plugins/defaultevictor"}
  # It asks for this cache only after the others have started, so it may never be refused it.
  - {name: budgets, from: 0.35, when: [without-budget, ignore-without-budget], resources: *budgets,
    requiredIf: logged, effect: "It may take every pod for one without a budget, and evict none.",
    source: *evictor}
  - {name: priority-class, when: [priority-class], verbs: [get], resourceName: $(priority-class),
    resources: &classes [priorityclasses.scheduling.k8s.io],
    effect: "It cannot work out its priority threshold, and evicts nothing.",
    source: &priority "kubernetes-sigs/descheduler, pkg/utils/priority.go"}
  - {name: strategy-priority-class, until: 0.30, when: [strategy-priority-class], verbs: [get],
    resources: *classes, requiredIf: logged, source: *priority,
    effect: A strategy that names a priority class evicts nothing.}
  - {name: evictions, unless: [dry-run], resources: [pods/eviction], verbs: [create],
    effect: "It logs an error for each pod that it picks, and evicts none.",
    source: "kubernetes-sigs/descheduler, pkg/descheduler/evictions/evictions.go"}
  - {name: events, from: 0.25, unless: [dry-run], resources: [events.events.k8s.io],
    verbs: [create], level: recommended,
    effect: "It evicts pods, but logs errors and records no events.", source: *start}

  - {name: utilization, from: 0.32, when: [by-metrics-server, by-metrics-source],
    whenAll: [low-utilization], resources: [nodes.metrics.k8s.io, pods.metrics.k8s.io], verbs: [get],
    effect: "LowNodeUtilization sees no usage, and evicts nothing.",
    source: "kubernetes-sigs/descheduler v0.36.0, pkg/framework/plugins/nodeutilization/usageclients.go"}
  - {name: metrics, from: 0.32, when: [metrics-collector, metrics-provider],
    resources: [nodes.metrics.k8s.io], verbs: [get], level: recommended,
    effect: It logs an error for each node every five seconds.,
    source: "kubernetes-sigs/descheduler v0.36.0, pkg/descheduler/metricscollector"}
  - {name: prometheus-token, from: 0.33, when: [prometheus-token], resources: [secrets],
    namespace: $(token-namespace), effect: *stalls, source: *start}

  - {name: lease, when: [leader-elect], unless: [dry-run], resources: [leases.coordination.k8s.io],
    verbs: [get], namespace: $(lease-namespace), resourceName: $(lease),
    effect: "It never becomes the leader and evicts nothing, while it looks healthy.",
    source: &election "kubernetes-sigs/descheduler, pkg/descheduler/leaderelection.go"}
  - {name: lease-renewal, when: [leader-elect], unless: [dry-run],
    resources: [leases.coordination.k8s.io], verbs: [update], namespace: $(lease-namespace),
    resourceName: $(lease), effect: "It cannot keep the lease, or take it over.", source: *election}
  - {name: lease-creation, when: [leader-elect], unless: [dry-run],
    resources: [leases.coordination.k8s.io], verbs: [create], namespace: $(lease-namespace),
    resourceName: $(lease), requiredIf: absent, source: *election,
    effect: "While its lease does not exist, it never becomes the leader and evicts nothing."}

  charts:
  - {name: upstream, chart: descheduler}
