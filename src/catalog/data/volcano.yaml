# Volcano's schedulers: their needs in resource.k8s.io only.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: volcano
  type: scheduler
  draOnly: true
  oldest: 1.12
  newest: 1.16
  executables: [vc-scheduler, vc-agent-scheduler]
  imageSuffixes: [amd64, arm64]
  configFlag: scheduler-conf
  gatesFlag: feature-gates
  identityFlags: [kubeconfig]
  vendors:
  - {name: upstream, images: [vc-scheduler, vc-agent-scheduler]}

  switches:
  - {name: dra, gate: DynamicResourceAllocation, from: 1.12, onByDefaultIn: [1.14..],
    betaIn: [1.12..1.13], lockedFrom: 1.15}
  - {name: claims, partOfDra: true, from: 1.12, until: 1.14,
    config: tiers/*/plugins/*/arguments/predicate.DynamicResourceAllocationEnable}
  - {name: device-taints, gate: DRADeviceTaints, from: 1.13, until: 1.15, alphaIn: [1.13..1.15]}
  - {name: device-taint-rules, gate: DRADeviceTaintRules, from: 1.16, betaIn: [1.16..]}

  needs:
  - name: dra-1.12
    from: 1.12
    until: 1.13
    when: [dra]
    resources: &dra [deviceclasses.resource.k8s.io, resourceclaims.resource.k8s.io,
      resourceslices.resource.k8s.io]
    apiVersion: v1beta1
    effect: &stalls It waits for ever at start-up and binds no pod, with or without a claim.
    source: &cache volcano-sh/volcano, pkg/scheduler/cache/cache.go
  - {name: dra, from: 1.14, when: [dra], resources: *dra, apiVersion: v1, effect: *stalls,
    source: *cache}
  - {name: taint-rules, from: 1.13, until: 1.15, whenAll: [dra, device-taints],
    resources: [devicetaintrules.resource.k8s.io], apiVersion: v1alpha3, effect: *stalls,
    source: *cache}
  - {name: taint-rules-1.16, from: 1.16, when: [device-taint-rules],
    resources: [devicetaintrules.resource.k8s.io], apiVersion: v1beta2, effect: *stalls,
    source: "volcano-sh/volcano v1.16.0-alpha.1, pkg/scheduler/cache/cache.go; not the final 1.16.0"}
  - name: claims-1.12
    from: 1.12
    until: 1.14
    whenAll: [dra, claims]
    resources: &claims [resourceclaims.resource.k8s.io, resourceclaims.resource.k8s.io/status]
    verbs: [update]
    effect: &pending A pod with a claim stays Pending.
    source: &predicates volcano-sh/volcano, pkg/scheduler/plugins/predicates/predicates.go
  - {name: claims, from: 1.15, resources: *claims, verbs: [update], effect: *pending,
    source: *predicates}
  - {name: claim-binding-1.12, from: 1.12, until: 1.14, kubernetesFrom: 1.36,
    whenAll: [dra, claims], resources: &binding [resourceclaims.resource.k8s.io/binding],
    verbs: [update], effect: *pending, inChart: 1.15.0,
    source: &server "kubernetes/kubernetes v1.36.2, pkg/registry/resource/utils.go"}
  - {name: claim-binding, from: 1.15, kubernetesFrom: 1.36, resources: *binding, verbs: [update],
    effect: *pending, inChart: 1.15.0, source: *server}

  charts:
  - {name: upstream, chart: volcano}
