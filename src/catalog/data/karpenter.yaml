# Karpenter, by core's version. Where two needs name one permission, the stronger counts.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: karpenter
  purpose: start, lead, add nodes and remove them
  oldest: 0.32
  newest: 1.15
  # The table at https://karpenter.sh/docs/upgrading/compatibility.
  compatibility:
  - {kubernetes: 1.29, from: 0.34}
  - {kubernetes: 1.30, from: 0.37}
  - {kubernetes: 1.31, from: 1.0.5}
  - {kubernetes: 1.32, from: 1.2}
  - {kubernetes: 1.33, from: 1.5}
  - {kubernetes: 1.34, from: 1.6}
  - {kubernetes: 1.35, from: 1.9}
  - {kubernetes: 1.36, from: 1.13}
  - {kubernetes: 1.37, from: 1.15}
  imageSuffixes: [amd64, arm64, fips]
  notImages: ["*-dashboard", "*-exporter", "*-operator", "*-ui", "*-webhook"]
  likelyImages: ["karpenter-*", "*-karpenter"]
  containerNames: [controller, manager]
  markerVariables: [KARPENTER_SERVICE]
  markerFlags: [karpenter-service, batch-idle-duration, ignore-dra-requests]
  flagStyle: go
  booleanFlags: [cluster-api-skip-tls-verify, oci-vcn-ip-native,
    disable-cluster-state-observability, disable-controller-warmup, disable-dry-run,
    disable-leader-election, disable-webhook, eks-control-plane, enable-azure-sdk-logging,
    enable-profiling, enable-zonal-shift, isolated-vpc, legacy-node-repair,
    manage-existing-aks-machines, use-sig]
  identityFlags: [kubeconfig]
  identityVariables: [KUBECONFIG]
  gatesFlag: feature-gates
  gatesEnv: FEATURE_GATES
  ownGroups: ["*karpenter*"]
  # providers.yaml has the providers, with their node classes and other requests.

  # An image's tag is its provider's version, which `tags` maps to core's.
  vendors:
  - name: other
    images: ["*karpenter*/controller", "karpenter/*/controller", "*karpenter-provider-*"]
    opaqueTags: true
  - name: renamed
    images: [karpenter, "*karpenter[-_]controller"]
    # Below 1.4 several providers use the same numbers for different cores.
    tags: [{from: 1.4, until: 1.99}]
  - name: aws
    provider: aws
    images: [karpenter/controller, karpenter/snapshot/controller, karpenter-provider-aws,
      karpenter-provider-aws/controller]
    digests:
    - {begins: ea731b0cd813, release: 1.13}
    - {begins: 4d5d576e8ba0, release: 1.13}
    - {begins: 723130949e4c, release: 1.14}
    - {begins: 445baefaaa68, release: 1.14}
    tags: [{from: 0.1, until: 0.37}, {from: 1.0, until: 1.99}]
  - name: azure
    provider: azure
    images: [aks/karpenter/controller, "*aks[-_]karpenter[-_]controller", karpenter-provider-azure]
    tags:
    - {from: 0.7, until: 0.7, release: 1.0}
    - {from: 1.4, until: 1.99}
  - name: gcp
    provider: gcp
    images: [gcp/karpenter, "*gcp[-_]karpenter", karpenter-provider-gcp]
    tags:
    - {from: 0.1, until: 0.2, release: 1.7}
    - {from: 0.3, until: 0.4, release: 1.12}
    - {from: 0.5, until: 0.5, release: 1.13}
  - name: exoscale
    provider: exoscale
    images: [karpenter-exoscale, "*karpenter-provider-exoscale"]
    tags:
    - {from: 0.0.1, until: 0.0.2, release: 1.6}
    - {from: 0.0.3, until: 0.0.5, release: 1.7}
    - {from: 0.0.6, until: 0.0.10, release: 1.8.0}
    # It holds core 1.8.0 too. The number sets it apart, as it is the first to create nodes.
    - {from: 0.0.11, until: 0.0.11, release: 1.8.1}
    - {from: 0.0.12, until: 0.0.13, release: 1.8.2}
    - {from: 1.0, until: 1.0, release: 1.9}
  - name: hetzner
    provider: hetzner
    # Several unrelated providers have this name, so the path's last part alone does not tell.
    images: [paperclipinc/karpenter-provider-hetzner]
    tags:
    - {from: 0.1, until: 0.1, release: 1.12}
    - {from: 0.2, until: 1.0, release: 1.13}
    - {from: 2.0, until: 2.1, release: 1.14}
  - name: ibm
    provider: ibm
    images: [karpenter-provider-ibm-cloud/controller, "*karpenter-provider-ibm-cloud*"]
    tags:
    # Earlier ones have other requests, and their node class is in another API group.
    - {from: 0.3.59, until: 0.3.69, release: 1.6}
    - {from: 0.3.70, until: 0.99, release: 1.7}
    - {from: 1.0.0, until: 1.0.2, release: 1.8}
    - {from: 1.0.3, until: 1.0.3, release: 1.9}
    - {from: 1.0.4, until: 1.0.4, release: 1.12}
    - {from: 1.0.5, until: 1.0.5, release: 1.13}
  - name: proxmox
    provider: proxmox
    images: ["*karpenter-provider-proxmox"]
    tags:
    - {from: 0.3, until: 0.7.0, release: 1.6}
    - {from: 0.7.1, until: 0.10, release: 1.8}
    - {from: 0.11.0, until: 0.11.0, release: 1.10}
    - {from: 0.11.1, until: 0.11, release: 1.13}
    - {from: 0.12, until: 0.12, release: 1.14}
  - name: cluster-api
    provider: cluster-api
    images: [karpenter-cluster-api/controller]
    tags:
    - {from: 0.1, until: 0.1, release: 0.37}
    - {from: 0.2, until: 0.2, release: 1.4}
  - name: alibaba
    provider: alibaba
    images: [acs/karpenter-provider-alibabacloud]
    tags: [{from: 0.2.0, until: 0.2.4, release: 1.8}]
  - name: cloudpilot-alibaba
    provider: cloudpilot-alibaba
    images: [cloudpilotai/karpenter-provider-alibabacloud]
    tags:
    - {from: 0.1, until: 0.1, release: 1.0}
    - {from: 0.2, until: 0.2, release: 1.2}
  - name: oracle
    provider: oracle
    images: ["*karpenter-provider-oci"]
    tags: [{from: 1.0.0, until: 1.0.0, release: 1.6}]
  - name: zoom-oci
    provider: zoom-oci
    images: [karpenter-oci/controller]
    tags: [{from: 1.4, until: 1.4, release: 1.4}]

  switches:
  # Upstream means to drop this switch once DRA is generally available.
  - {name: dra, flag: ignore-dra-requests, env: IGNORE_DRA_REQUESTS, inverted: true, strict: true,
    from: 1.7, unsureIfNewer: true}
  - {name: node-overlay, gate: NodeOverlay, from: 1.7}
  - {name: capacity-buffer, gate: CapacityBuffer, from: 1.14}
  - {name: pod-deletion-cost, gate: PodDeletionCostManagement, from: 1.15}
  - {name: node-repair, gate: NodeRepair, from: 1.1}
  - {name: scheduler-config, env: SCHEDULER_CONFIG, values: ["?*"], from: 1.15}
  - {name: leader-elect-0.32, flag: leader-elect, env: LEADER_ELECT, strict: true, until: 0.99,
    onByDefault: true}
  - {name: leader-elect, flag: disable-leader-election, env: DISABLE_LEADER_ELECTION,
    inverted: true, strict: true, from: 1.0, onByDefault: true}
  - {name: webhook, flag: disable-webhook, env: DISABLE_WEBHOOK, inverted: true, strict: true,
    until: 1.0,
    onByDefaultIn: [0.32, 0.33.8..0.33, 0.34.9..0.34, 0.35.8..0.35, 0.36.5..0.36, 0.37.3..1.0]}

  parameters:
  - {name: system-namespace, env: SYSTEM_NAMESPACE, default: $(pod-namespace)}
  - {name: lease-namespace, flag: leader-election-namespace, env: LEADER_ELECTION_NAMESPACE,
    default: $(pod-namespace)}
  - {name: lease, flag: leader-election-name, env: LEADER_ELECTION_NAME,
    default: karpenter-leader-election, from: 1.1}

  needs:
  - name: claims
    from: 1.13
    when: [dra]
    resources: [resourceclaims.resource.k8s.io]
    apiVersion: v1
    inChart: 1.15
    effect: &crashes It panics about two minutes after winning the lease, again and again; the panic may name another resource.
    source: https://github.com/kubernetes-sigs/karpenter/issues/3249
  - name: slices
    from: 1.14
    when: [dra]
    resources: [resourceslices.resource.k8s.io]
    apiVersion: v1
    inChart: 1.15
    effect: *crashes
    source: kubernetes-sigs/karpenter v1.14.0, pkg/controllers/nodeclaim/lifecycle/controller.go
  - name: classes
    from: 1.14
    when: [dra]
    resources: [deviceclasses.resource.k8s.io]
    apiVersion: v1
    inChart: 1.15
    effect: At the first pod with a claim it stops provisioning, and logs that the DeviceClass was not found though it exists.
    source: kubernetes-sigs/karpenter v1.14.0, pkg/scheduling/dynamicresources/request.go

  - name: basics
    until: 0.31
    resources: [nodes, pods]
    effect: It cannot see what to scale.
    source: &operator kubernetes-sigs/karpenter, pkg/operator/operator.go
  - name: start-up
    from: 1.0
    resources: [nodes, pods, daemonsets.apps, volumeattachments.storage.k8s.io,
      nodeclaims.karpenter.sh, nodepools.karpenter.sh]
    effect: &never-starts It never finishes starting, so it adds no node.
    source: kubernetes-sigs/karpenter, pkg/operator/operator.go and pkg/controllers/state/informer
  - {name: start-up-0.32, from: 0.32, until: 0.99, effect: *never-starts, source: *operator,
    resources: [nodes, pods, daemonsets.apps, nodeclaims.karpenter.sh, nodepools.karpenter.sh]}
  - {name: alpha-kinds, from: 0.32, until: 0.32, effect: *never-starts,
    resources: [machines.karpenter.sh, provisioners.karpenter.sh],
    source: &controllers-032 "kubernetes-sigs/karpenter v0.32.10, pkg/controllers/controllers.go"}
  - {name: aws-node-templates, from: 0.32, until: 0.32, vendor: aws, effect: *never-starts,
    resources: [awsnodetemplates.karpenter.k8s.aws], source: *controllers-032}
  - {name: global-settings, from: 0.32, until: 0.32, resources: [configmaps],
    namespace: $(system-namespace), level: recommended, effect: It ignores its global settings.,
    source: "kubernetes-sigs/karpenter v0.32.10, pkg/operator/injection/injection.go"}
  - {name: node-leases, from: 0.32, until: 1.0, resources: [leases.coordination.k8s.io],
    namespace: kube-node-lease, effect: &crash-loop "It crashes soon after it leads, again and again.",
    source: &node-leases "kubernetes-sigs/karpenter v1.0.9, pkg/controllers/leasegarbagecollection"}
  - {name: node-lease-clean-up, from: 0.32, until: 1.0, resources: [leases.coordination.k8s.io],
    verbs: [delete], namespace: kube-node-lease, level: recommended,
    effect: The leases of removed nodes stay behind., source: *node-leases}
  - {name: aws-events, releases: [1.1.0..1.1.2, 1.2.0], vendor: aws, resources: [events],
    effect: *never-starts, source: "aws/karpenter-provider-aws v1.1.0, pkg/controllers/controllers.go"}
  - name: on-demand
    from: 0.32
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, poddisruptionbudgets.policy,
      csinodes.storage.k8s.io, storageclasses.storage.k8s.io]
    effect: It starts, then stalls when a node, a volume, an affinity or a disruption first needs that resource.
    source: kubernetes-sigs/karpenter v1.0.0, pkg/controllers/state/cluster.go and pkg/utils/pdb/pdb.go
  - name: node-overlays
    from: 1.7
    when: [node-overlay]
    resources: [nodeoverlays.karpenter.sh]
    effect: *never-starts
    source: kubernetes-sigs/karpenter v1.7.0, pkg/controllers/controllers.go
  - name: capacity-buffers
    from: 1.14
    when: [capacity-buffer]
    resources: [capacitybuffers.autoscaling.x-k8s.io, podtemplates, deployments.apps,
      replicasets.apps, statefulsets.apps]
    effect: Its capacity buffers never start to work.
    source: kubernetes-sigs/karpenter v1.14.1, pkg/controllers/capacitybuffer/controller.go
  - {name: node-overlay-status, from: 1.7, when: [node-overlay],
    resources: [nodeoverlays.karpenter.sh/status], verbs: [patch],
    effect: No node overlay takes effect.,
    source: "kubernetes-sigs/karpenter v1.7.0, pkg/controllers/nodeoverlay"}
  - {name: capacity-buffer-status, from: 1.14, when: [capacity-buffer],
    resources: [capacitybuffers.autoscaling.x-k8s.io/status], verbs: [patch],
    effect: No capacity buffer gets ready.,
    source: "kubernetes-sigs/karpenter v1.14.1, pkg/controllers/capacitybuffer/controller.go"}
  - {name: pod-deletion-cost, from: 1.15, when: [pod-deletion-cost], resources: [pods],
    verbs: [patch], effect: It cannot set the deletion cost of pods.,
    source: "https://karpenter.sh/docs/upgrading/upgrade-guide"}
  - {name: default-constraints, from: 1.15, when: [scheduler-config], requiredIf: logged,
    resources: [services, replicationcontrollers, replicasets.apps, statefulsets.apps],
    effect: "If SCHEDULER_CONFIG sets default spread constraints, it stalls at the first pending pod.",
    source: "kubernetes-sigs/karpenter, pkg/controllers/provisioning/scheduling/defaultconstraints.go, in untagged code"}

  - {name: lease, from: 1.1, when: [leader-elect],
    resources: [leases.coordination.k8s.io], verbs: [get], namespace: $(lease-namespace),
    resourceName: $(lease), source: *operator,
    effect: &never-leads "It never becomes the leader and does nothing, while its pod looks healthy."}
  - {name: lease-renewal, from: 1.1, when: [leader-elect],
    resources: [leases.coordination.k8s.io], verbs: [update], namespace: $(lease-namespace),
    resourceName: $(lease), source: *operator,
    effect: &loses-lease 'It cannot keep the lease, and panics with "leader election lost" seconds after it leads.'}
  - {name: lease-creation, from: 1.1, when: [leader-elect],
    resources: [leases.coordination.k8s.io], verbs: [create], namespace: $(lease-namespace),
    resourceName: $(lease), requiredIf: absent, source: *operator,
    effect: &no-lease "While its lease does not exist, it never becomes the leader and does nothing."}
  - {name: lease-1.0, from: 0.32, until: 1.0, when: [leader-elect, leader-elect-0.32],
    resources: [leases.coordination.k8s.io], verbs: [get], namespace: $(system-namespace),
    resourceName: $(lease), source: *operator,
    effect: *never-leads}
  - {name: lease-renewal-1.0, from: 0.32, until: 1.0, when: [leader-elect, leader-elect-0.32],
    resources: [leases.coordination.k8s.io], verbs: [update], namespace: $(system-namespace),
    resourceName: $(lease), source: *operator,
    effect: *loses-lease}
  - {name: lease-creation-1.0, from: 0.32, until: 1.0, when: [leader-elect, leader-elect-0.32],
    resources: [leases.coordination.k8s.io], verbs: [create], namespace: $(system-namespace),
    resourceName: $(lease), requiredIf: absent, source: *operator,
    effect: *no-lease}

  - {name: launch, from: 0.32, resources: [nodeclaims.karpenter.sh], verbs: [create, patch],
    effect: It launches no node.,
    source: &lifecycle "kubernetes-sigs/karpenter, pkg/controllers/nodeclaim/lifecycle"}
  - {name: claim-status, from: 0.32, resources: [nodeclaims.karpenter.sh/status], verbs: [patch],
    effect: "Its NodeClaims never show as launched, so it soon adds and removes no node.",
    source: *lifecycle}
  - {name: registration, from: 0.32, resources: [nodes], verbs: [patch],
    effect: &unregistered "New nodes keep the karpenter.sh/unregistered taint, so no pod runs on them.",
    source: *lifecycle}
  - {name: pool-status, from: 1.0, resources: [nodepools.karpenter.sh/status], verbs: [patch],
    effect: "A new NodePool never becomes ready, so it is never used.",
    source: "kubernetes-sigs/karpenter, pkg/controllers/nodepool/readiness"}
  - {name: pool-status-0.32, from: 0.32, until: 0.99, resources: [nodepools.karpenter.sh/status],
    verbs: [patch], level: recommended, effect: It ignores the limits of NodePools.,
    source: "kubernetes-sigs/karpenter v0.37.7, pkg/controllers/provisioning/provisioner.go"}
  - {name: removal, from: 0.32, resources: [nodeclaims.karpenter.sh, nodes], verbs: [delete],
    effect: "It taints nodes that it means to remove, and never removes them.",
    source: "kubernetes-sigs/karpenter, pkg/controllers/disruption/queue.go"}
  - {name: evictions, from: 0.32, resources: [pods/eviction], verbs: [create],
    effect: "Its drains never finish, so no node with a pod is removed.",
    source: &terminator "kubernetes-sigs/karpenter, pkg/controllers/node/termination/terminator"}
  - {name: repair, from: 1.1, when: [node-repair], resources: [pods], verbs: [delete],
    effect: It cannot force the drain of a broken node., source: *terminator}
  - {name: forced-drains, from: 1.0, resources: [pods], verbs: [delete],
    objects: nodepools.karpenter.sh, objectField: spec.template.spec.terminationGracePeriod,
    effect: A drain that reaches its terminationGracePeriod never finishes., source: *terminator}
  - {name: node-lookups, from: 1.0, resources: [nodes], verbs: [get], level: recommended,
    effect: "It adds and removes nodes, but logs many errors.",
    source: "runs of OpenShift's builds of 1.4 and 1.13"}
  - {name: pool-hash, from: 0.32, resources: [nodepools.karpenter.sh], verbs: [patch],
    level: recommended, effect: "It logs errors, and may not replace nodes when a NodePool changes.",
    source: "kubernetes-sigs/karpenter, pkg/controllers/nodepool/hash"}
  - name: finalizers
    from: 0.32
    resources: [nodeclaims.karpenter.sh/finalizers, nodepools.karpenter.sh/finalizers]
    verbs: [update]
    requiredWhere: [clusterversions.config.openshift.io,
      securitycontextconstraints.security.openshift.io]
    effect: It adds no working node if the API server runs the OwnerReferencesPermissionEnforcement plugin, as on OpenShift.
    source: *lifecycle
  - {name: events, from: 0.32, resources: [events], verbs: [create, patch], level: recommended,
    effect: "It works, but logs errors and records no events.", source: *operator}

  - {name: claim-status-0.32, from: 0.32, until: 0.99, resources: [nodeclaims.karpenter.sh/status],
    verbs: [update], effect: "It removes no drifted, expired or empty node.",
    source: "kubernetes-sigs/karpenter v0.37.7, pkg/controllers/nodeclaim/disruption/controller.go"}
  - {name: claim-removal-0.36, from: 0.36, until: 0.99, resources: [nodeclaims.karpenter.sh],
    verbs: [update], effect: Deleted NodeClaims never go away.,
    source: "kubernetes-sigs/karpenter v0.36.0, pkg/controllers/nodeclaim/termination/controller.go"}
  - {name: updates-1.0, releases: [1.0.0..1.0.1], verbs: [update], effect: *unregistered,
    resources: &updated [nodes, nodeclaims.karpenter.sh, nodeclaims.karpenter.sh/status,
      nodepools.karpenter.sh/status], source: *lifecycle}
  - {name: aws-updates-1.0, releases: [1.0.0..1.0.3], vendor: aws, resources: *updated,
    verbs: [update], effect: *unregistered, source: *lifecycle}

  - {name: webhook-definitions, releases: [1.0.2..1.0], when: [webhook],
    resources: [customresourcedefinitions.apiextensions.k8s.io], effect: *crash-loop,
    source: &migration "kubernetes-sigs/karpenter v1.0.9, pkg/controllers/migration/crd"}
  # Core 1.0.2, which AWS 1.0.4 holds, migrates even with the webhook off.
  - {name: definitions-1.0.2, releases: [1.0.2], exceptVendors: [aws], effect: *crash-loop,
    resources: [customresourcedefinitions.apiextensions.k8s.io],
    source: &always-migrates "kubernetes-sigs/karpenter v1.0.2, pkg/controllers/controllers.go"}
  - {name: aws-definitions-1.0.4, releases: [1.0.4], vendor: aws, effect: *crash-loop,
    resources: [customresourcedefinitions.apiextensions.k8s.io], source: *always-migrates}
  - {name: aws-migration-1.0.4, releases: [1.0.4], vendor: aws, level: recommended,
    resources: [customresourcedefinitions.apiextensions.k8s.io/status], verbs: [patch],
    effect: &not-migrated Its objects are not migrated to the v1 storage version.,
    source: *always-migrates}
  - {name: webhook-migration, releases: [1.0.2..1.0], when: [webhook], level: recommended,
    resources: [customresourcedefinitions.apiextensions.k8s.io/status], verbs: [patch],
    effect: *not-migrated, source: *migration}
  # Only the chart, not the source, shows the webhook's own verbs, so these do not fail a check.
  - {name: webhook-certificates, from: 0.32, until: 1.0, when: [webhook], requiredIf: logged,
    resources: [configmaps, secrets], namespace: $(system-namespace),
    effect: &no-webhook "Its webhook probably does not start, and it crashes.",
    source: &chart "aws/karpenter-provider-aws, charts/karpenter/templates"}
  - {name: webhook-configurations, from: 0.32, until: 0.32, when: [webhook], requiredIf: logged,
    resources: [validatingwebhookconfigurations.admissionregistration.k8s.io],
    effect: *no-webhook, source: *chart}

  charts:
  - name: aws
    chart: karpenter
    vendor: aws
    rulesKey: additionalClusterRoleRules
    draAdviceFrom: 1.15
    draAdvice: The chart switches it on with settings.enableDRA=true.
    trapFrom: 1.8.0
    trapUntil: 1.14
    trap: &trap The chart drops IGNORE_DRA_REQUESTS when settings.ignoreDRARequests is the boolean false, so DRA stays off. If it is meant to be on, grant the reads first, then use --set-string settings.ignoreDRARequests=false.
  - {name: azure, chart: karpenter, vendor: azure, rulesKey: additionalClusterRoleRules,
    trapFrom: 1.12.0, trap: *trap}
  - {name: gcp, chart: karpenter, vendor: gcp}

  managedSigns:
  - {served: nodeclasses.eks.amazonaws.com, means: EKS Auto Mode probably runs Karpenter}
  - {served: aksnodeclasses.karpenter.azure.com, means: AKS node auto-provisioning probably runs Karpenter}
  - {served: nodepools.karpenter.sh, means: "Karpenter is probably managed, or its CRDs were left behind"}
