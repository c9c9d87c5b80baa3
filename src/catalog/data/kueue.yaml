# Kueue: its needs in resource.k8s.io only.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: kueue
  type: other
  draOnly: true
  oldest: 0.14
  newest: 0.20
  imageSuffixes: [amd64, arm64, rhel9]
  flagStyle: go
  booleanFlags: [zap-devel]
  configFlag: config
  gatesFlag: feature-gates
  gatesConfig: featureGates
  identityFlags: [kubeconfig]
  identityVariables: [KUBECONFIG]
  vendors:
  - {name: upstream, images: [kueue, "*kueue[-_]kueue"], tags: [{from: 0.1, until: 0.99}]}

  switches:
  - {name: dra, gate: KueueDRAIntegration, from: 0.18, onByDefault: true, betaIn: [0.18..]}
  - {name: dra-0.14, gate: DynamicResourceAllocation, partOfDra: true, from: 0.14, until: 0.17,
    alphaIn: [0.14..0.17]}
  - {name: extended-resources-0.17, gate: DRAExtendedResources, from: 0.17, until: 0.17,
    alphaIn: [0.17]}
  - {name: extended-resources, gate: KueueDRAIntegrationExtendedResource, from: 0.18,
    alphaIn: [0.18], betaIn: [0.19..], onByDefaultIn: [0.19..]}
  - {name: partitionable-devices, gate: KueueDRAIntegrationPartitionableDevices, from: 0.18,
    alphaIn: [0.18], betaIn: [0.19..], onByDefaultIn: [0.19..]}
  - {name: consumable-capacity, gate: KueueDRAIntegrationConsumableCapacity, from: 0.19,
    alphaIn: [0.19..]}
  - {name: device-feasibility, gate: KueueDRADeviceFeasibility, from: 0.20, alphaIn: [0.20..]}
  - {name: device-taints, gate: KueueDRAIntegrationDeviceTaints, from: 0.20, alphaIn: [0.20..]}
  # 0.18 locks both older gates off. 0.19 knows the second no more, and Kubernetes has the first.
  - {name: dra-locked, gate: DynamicResourceAllocation, from: 0.18, until: 0.18,
    fatalWith: dra-locked}
  - {name: extended-resources-gone, gate: DRAExtendedResources, from: 0.18,
    fatalWith: extended-resources-gone}

  needs:
  - name: templates-0.14
    from: 0.14
    until: 0.14
    when: [dra-0.14]
    unlessUnserved: true
    resources: &templates [resourceclaimtemplates.resource.k8s.io]
    apiVersion: v1beta2
    effect: &first It stalls at the first workload that has a claim template.
    source: &claims kubernetes-sigs/kueue v0.19.2, pkg/dra/claims.go
    inChart: 0.14.0
  - {name: templates, from: 0.15, when: [dra, dra-0.14], unlessUnserved: true,
    resources: *templates, apiVersion: v1, effect: *first, source: *claims, inChart: 0.14.0}
  - name: classes
    from: 0.17
    when: [extended-resources, extended-resources-0.17]
    unlessUnserved: true
    resources: [deviceclasses.resource.k8s.io]
    apiVersion: v1
    effect: &stalls It never finishes starting, so it admits no workload.
    source: &main kubernetes-sigs/kueue v0.19.2, cmd/kueue/main.go
    inChart: 0.17.0
  - name: slices
    from: 0.18
    when: [partitionable-devices, consumable-capacity]
    unlessUnserved: true
    resources: [resourceslices.resource.k8s.io]
    apiVersion: v1
    effect: *stalls
    source: *main
    inChart: 0.18.0
  - {name: device-feasibility, from: 0.20, when: [device-feasibility], unlessUnserved: true,
    resources: [deviceclasses.resource.k8s.io, resourceclaims.resource.k8s.io,
      resourceslices.resource.k8s.io], apiVersion: v1,
    effect: It stalls at the first topology-aware workload that has a claim.,
    source: "kubernetes-sigs/kueue, pkg/cache/scheduler/dra, in untagged copies of 0.20"}
  - {name: device-taints, from: 0.20, when: [device-taints], unlessUnserved: true,
    resources: [devicetaintrules.resource.k8s.io], apiVersion: v1, effect: *stalls,
    source: "kubernetes-sigs/kueue, cmd/kueue, in untagged copies of 0.20"}

  charts:
  - {name: upstream, chart: kueue}
