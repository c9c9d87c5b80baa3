# KAI Scheduler: its needs in resource.k8s.io only. Each of its programs is a vendor here.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: kai-scheduler
  type: scheduler
  draOnly: true
  oldest: 0.9
  newest: 0.17
  gatesFlag: feature-gates
  identityFlags: [kubeconfig]
  vendors:
  - {name: scheduler, images: [kai-scheduler/scheduler, "*kai-scheduler[-_]scheduler"]}
  - {name: binder, images: [kai-scheduler/binder, "*kai-scheduler[-_]binder"]}
  - {name: podgroup-controller, images: [kai-scheduler/podgroupcontroller]}

  switches:
  - {name: dra-0.9, gate: DynamicResourceAllocation, partOfDra: true, until: 0.9}
  # From 0.10 it uses DRA wherever the cluster serves it.
  - {name: dra, from: 0.10, lockedFrom: 0.10}

  needs:
  - name: dra-0.9
    until: 0.9
    when: [dra-0.9]
    exceptVendors: &not-scheduler [binder, podgroup-controller]
    resources: &dra [deviceclasses.resource.k8s.io, resourceclaims.resource.k8s.io,
      resourceslices.resource.k8s.io]
    apiVersion: v1beta1
    effect: &stalls It waits for ever at start-up and schedules no pod, with or without a claim.
    source: &cache kai-scheduler/KAI-Scheduler, pkg/scheduler/cache/cache.go
  - {name: dra, from: 0.10, exceptVendors: *not-scheduler, unlessUnserved: true, resources: *dra,
    effect: *stalls, source: *cache}
  - {name: claims-0.9, until: 0.9, when: [dra-0.9], vendor: binder,
    resources: &claims [resourceclaims.resource.k8s.io], verbs: [get],
    effect: &pending A pod with a claim is never bound.,
    source: &binder "kai-scheduler/KAI-Scheduler, pkg/binder/plugins/k8s-plugins/dynamicresources/dra.go"}
  - {name: claim-status-0.9, until: 0.9, when: [dra-0.9], vendor: binder,
    resources: &status [resourceclaims.resource.k8s.io/status], verbs: [update], effect: *pending,
    source: *binder}
  - {name: claim-binding-0.9, until: 0.9, kubernetesFrom: 1.36, when: [dra-0.9], vendor: binder,
    resources: &binding [resourceclaims.resource.k8s.io/binding], verbs: [update],
    effect: *pending, source: *binder}
  - {name: claims, from: 0.10, vendor: binder, unlessUnserved: true, resources: *claims,
    verbs: [get], effect: *pending, source: *binder}
  - {name: claim-status, from: 0.10, vendor: binder, unlessUnserved: true, resources: *status,
    verbs: [update], effect: *pending, source: *binder}
  - {name: claim-binding, from: 0.10, kubernetesFrom: 1.36, vendor: binder, unlessUnserved: true,
    resources: *binding, verbs: [update], effect: *pending, inChart: 0.14.1, source: *binder}
  - {name: extended-resources, from: 0.17, vendor: binder, unlessUnserved: true, resources: *claims,
    verbs: [list, create, delete], requiredIf: logged,
    effect: A pod that asks for a DRA device as an extended resource is never bound.,
    source: *binder}
  - {name: pod-groups, from: 0.12, vendor: podgroup-controller, unlessUnserved: true,
    resources: *claims, level: recommended, effect: The status of pod groups may be wrong.,
    source: "kai-scheduler/KAI-Scheduler, pkg/common/resources/dra.go"}

  charts:
  - {name: upstream, chart: kai-scheduler}
