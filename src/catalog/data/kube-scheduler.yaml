# A second kube-scheduler, and the builds that embed it, by the Kubernetes release that they hold.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: kube-scheduler
  type: scheduler
  purpose: start, lead and bind pods
  oldest: 1.30
  newest: 1.37
  followsKubernetes: true
  executables: [kube-scheduler, koord-scheduler]
  imageSuffixes: [amd64, arm64, ppc64le, s390x, fips]
  notLabels: ["tier=control-plane,component=kube-scheduler", "tier=control-plane,k8s-app=kube-scheduler"]
  configKind: KubeSchedulerConfiguration
  likelyWords: ["*scheduler*"]
  configFlag: config
  gatesFlag: feature-gates
  identityFlags: [kubeconfig]
  identityConfig: clientConnection/kubeconfig
  skipOtherIdentity: true
  schedulerNamesConfig: profiles/*/schedulerName

  vendors:
  - {name: upstream, images: [kube-scheduler], tags: [{from: 1.12, until: 1.99}]}
  - name: scheduler-plugins
    images: [scheduler-plugins/kube-scheduler, "*scheduler-plugins[-_]kube-scheduler"]
    tags:
    - {from: 0.26, until: 0.26, release: 1.26}
    - {from: 0.27, until: 0.27, release: 1.27}
    - {from: 0.28, until: 0.28, release: 1.28}
    - {from: 0.29, until: 0.29, release: 1.29}
    - {from: 0.30, until: 0.30, release: 1.30}
    - {from: 0.31, until: 0.31, release: 1.31}
    - {from: 0.32, until: 0.32, release: 1.32}
    - {from: 0.33, until: 0.33, release: 1.33}
    - {from: 0.34, until: 0.34, release: 1.34}
    - {from: 0.35, until: 0.35, release: 1.35}
    - {from: 0.36, until: 0.36, release: 1.36}
    - {from: 0.37, until: 0.37, release: 1.37}
  - name: koordinator
    images: [koord-scheduler]
    tags:
    - {from: 1.5, until: 1.7, release: 1.28}
    - {from: 1.8, until: 1.8, release: 1.35}

  switches:
  - {name: dra, gate: DynamicResourceAllocation, from: 1.32, onByDefaultIn: [1.34..],
    betaIn: [1.32..1.33], lockedFrom: 1.35}
  - {name: device-taints, gate: DRADeviceTaints, from: 1.33, until: 1.34, alphaIn: [1.33..1.34]}
  - {name: device-taint-rules, gate: DRADeviceTaintRules, from: 1.35, alphaIn: [1.35],
    betaIn: [1.36], onByDefaultIn: [1.37..]}
  - {name: extended-resources, gate: DRAExtendedResource, from: 1.34, alphaIn: [1.34..1.35],
    betaIn: [1.36], onByDefaultIn: [1.36..]}
  - {name: gang-scheduling, gate: GangScheduling, from: 1.35, until: 1.35, alphaIn: [1.35]}
  # From 1.36 the gang, preemption and topology gates need this one, which starts the read alone.
  - {name: workloads, gate: GenericWorkload, from: 1.36, alphaIn: [1.36], betaIn: [1.37..]}
  - {name: composite-groups, gate: CompositePodGroup, from: 1.37, alphaIn: [1.37..]}
  - {name: no-dra-informers, gate: DisableDynamicResourceAllocationInformer}
  - {name: leader-elect, flag: leader-elect, config: leaderElection/leaderElect, onByDefault: true}
  - {name: skip-authentication-lookup, flag: authentication-skip-lookup}

  parameters:
  - {name: lease, flag: leader-elect-resource-name, config: leaderElection/resourceName,
    default: kube-scheduler}
  - {name: lease-namespace, flag: leader-elect-resource-namespace,
    config: leaderElection/resourceNamespace, default: kube-system}

  needs:
  - name: dra-1.32
    from: 1.32
    until: 1.33
    when: [dra]
    resources: &dra [deviceclasses.resource.k8s.io, resourceclaims.resource.k8s.io,
      resourceslices.resource.k8s.io]
    apiVersion: v1beta1
    effect: &stalls It waits for ever at start-up and binds no pod, with or without a claim, while /healthz passes.
    source: &scheduler kubernetes/kubernetes, pkg/scheduler/scheduler.go
  - {name: dra, from: 1.34, when: [dra], exceptVendors: [koordinator], resources: *dra,
    apiVersion: v1, effect: *stalls, source: *scheduler}
  - {name: koordinator-dra, from: 1.34, vendor: koordinator, unless: [no-dra-informers],
    resources: *dra, apiVersion: v1, effect: *stalls,
    source: "koordinator-sh/koordinator v1.8.0, pkg/scheduler/frameworkext/informer/informers.go"}
  - {name: taint-rules-1.33, from: 1.33, until: 1.35, when: [device-taints, device-taint-rules],
    whenAll: [dra], resources: &rules [devicetaintrules.resource.k8s.io], apiVersion: v1alpha3,
    effect: *stalls, source: *scheduler}
  - {name: taint-rules-1.36, from: 1.36, until: 1.36, when: [device-taint-rules],
    resources: *rules, apiVersion: v1beta2, effect: *stalls, source: *scheduler}
  - {name: taint-rules, from: 1.37, when: [device-taint-rules], resources: *rules, apiVersion: v1,
    effect: *stalls, source: &untagged "kubernetes/kubernetes, pkg/scheduler, in untagged copies of 1.37"}
  - name: caches
    resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods,
      replicationcontrollers, services, replicasets.apps, statefulsets.apps,
      poddisruptionbudgets.policy, csidrivers.storage.k8s.io, csinodes.storage.k8s.io,
      csistoragecapacities.storage.k8s.io, storageclasses.storage.k8s.io]
    effect: *stalls
    source: *scheduler
  - {name: volumeattachments, from: 1.32, resources: [volumeattachments.storage.k8s.io],
    effect: *stalls, source: "kubernetes/kubernetes, pkg/scheduler/framework/plugins/nodevolumelimits"}
  - {name: workloads, from: 1.35, until: 1.35, when: [gang-scheduling],
    resources: [workloads.scheduling.k8s.io], apiVersion: v1alpha1, effect: *stalls,
    source: "kubernetes/kubernetes v1.35.0, pkg/scheduler/framework/plugins/gangscheduling"}
  - {name: pod-groups-1.36, from: 1.36, until: 1.36, when: [workloads],
    resources: [podgroups.scheduling.k8s.io], apiVersion: v1alpha2, effect: *stalls,
    source: "kubernetes/kubernetes v1.36.2, pkg/scheduler/scheduler.go"}
  - {name: pod-groups, from: 1.37, when: [workloads], resources: [podgroups.scheduling.k8s.io],
    apiVersion: v1beta1, effect: *stalls, source: *untagged}
  - {name: composite-pod-groups, from: 1.37, when: [composite-groups],
    resources: [compositepodgroups.scheduling.k8s.io], apiVersion: v1alpha3, effect: *stalls,
    source: *untagged}
  - {name: pod-group-status, from: 1.36, when: [workloads], level: recommended,
    resources: [podgroups.scheduling.k8s.io/status], verbs: [patch],
    effect: "It binds pods, but logs errors, and the status of pod groups is out of date.",
    source: "kubernetes/kubernetes v1.36.2, pkg/scheduler"}

  - {name: lease, when: [leader-elect], resources: [leases.coordination.k8s.io], verbs: [get],
    namespace: $(lease-namespace), resourceName: $(lease),
    effect: "It never becomes the leader and binds no pod, while it looks healthy.",
    source: &server "kubernetes/kubernetes, cmd/kube-scheduler/app/server.go"}
  - {name: lease-renewal, when: [leader-elect], resources: [leases.coordination.k8s.io],
    verbs: [update], namespace: $(lease-namespace), resourceName: $(lease), source: *server,
    effect: 'It cannot keep the lease, and exits with "Leaderelection lost" seconds after it leads.'}
  - {name: lease-creation, when: [leader-elect], resources: [leases.coordination.k8s.io],
    verbs: [create], namespace: $(lease-namespace), resourceName: $(lease), requiredIf: absent,
    effect: "While its lease does not exist, it never becomes the leader and binds no pod.",
    source: *server}
  - {name: binding, resources: [pods/binding], verbs: [create],
    effect: "It binds no pod: each gets a SchedulerError.",
    source: &schedule "kubernetes/kubernetes, pkg/scheduler/schedule_one.go"}
  - {name: pod-status, resources: [pods/status], verbs: [patch], level: recommended,
    effect: "Pods that do not fit are not marked Unschedulable, so no autoscaler adds a node for them.",
    source: *schedule}
  - {name: preemption, resources: [pods], verbs: [delete], requiredIf: logged,
    effect: It cannot preempt a pod for one of higher priority.,
    source: "kubernetes/kubernetes, pkg/scheduler/framework/preemption"}
  - {name: volumes, resources: [persistentvolumeclaims, persistentvolumes], verbs: [update],
    requiredIf: logged, effect: It cannot bind a pod whose volume waits for its first consumer.,
    source: "kubernetes/kubernetes, pkg/scheduler/framework/plugins/volumebinding"}
  - {name: events, resources: [events.events.k8s.io], verbs: [create, patch], level: recommended,
    effect: &noise "It binds pods, but logs errors and records no events.", source: *schedule}
  - {name: leader-events, when: [leader-elect], resources: [events], verbs: [create],
    namespace: $(lease-namespace), level: recommended, effect: *noise, source: *server}
  - {name: authentication, unless: [skip-authentication-lookup], resources: [configmaps],
    verbs: [get, list, watch], namespace: kube-system,
    resourceName: extension-apiserver-authentication, level: recommended,
    effect: "It binds pods, but logs errors and cannot check who asks for its metrics.",
    source: *server}

  - {name: claims, from: 1.32, when: [dra], unless: [no-dra-informers], requiredIf: claims,
    resources: [resourceclaims.resource.k8s.io, resourceclaims.resource.k8s.io/status],
    verbs: [update], effect: &pending A pod with a claim stays Pending. Other pods are bound.,
    source: &plugin "kubernetes/kubernetes, pkg/scheduler/framework/plugins/dynamicresources"}
  - {name: claim-binding, from: 1.32, kubernetesFrom: 1.36, when: [dra], unless: [no-dra-informers],
    requiredIf: claims, resources: [resourceclaims.resource.k8s.io/binding], verbs: [update],
    effect: *pending, source: "kubernetes/kubernetes v1.36.2, pkg/registry/resource/utils.go"}
  - {name: claim-retries, from: 1.32, when: [dra], unless: [no-dra-informers], level: recommended,
    resources: [resourceclaims.resource.k8s.io], verbs: [get],
    effect: A pod waits longer when something else has just changed its claim., source: *plugin}
  - {name: claim-release, from: 1.32, when: [dra], unless: [no-dra-informers], level: recommended,
    resources: [resourceclaims.resource.k8s.io/status], verbs: [patch],
    effect: &reserved A claim stays reserved for a pod whose binding failed., source: *plugin}
  - {name: claim-binding-release, from: 1.32, kubernetesFrom: 1.36, when: [dra],
    unless: [no-dra-informers], level: recommended, verbs: [patch],
    resources: [resourceclaims.resource.k8s.io/binding], effect: *reserved, source: *plugin}
  - {name: extended-resources, from: 1.34, whenAll: [dra, extended-resources],
    unless: [no-dra-informers], resources: [resourceclaims.resource.k8s.io], verbs: [create, delete],
    requiredIf: logged, source: *plugin,
    effect: A pod that asks for a DRA device as an extended resource stays Pending.}
