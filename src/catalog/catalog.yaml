# What each autoscaler reads, by release and switch. docs/catalog.md describes the format.
apiVersion: drarbac/v1
kind: Catalog

newestKubernetes: 1.36
apis:
- {name: resource.k8s.io/v1beta1, from: 1.32, until: 1.37}
- {name: resource.k8s.io/v1beta2, from: 1.33, until: 1.38}
- name: resource.k8s.io/v1
  from: 1.34
  byDefault: true
  resources:
  - deviceclasses.resource.k8s.io
  - resourceclaims.resource.k8s.io
  - resourceclaims.resource.k8s.io/status
  - resourceclaimtemplates.resource.k8s.io
  - resourceslices.resource.k8s.io

unnamed:
  needs:
  - name: dra
    resources: &dra
    - deviceclasses.resource.k8s.io
    - resourceclaims.resource.k8s.io
    - resourceslices.resource.k8s.io
    effect: An autoscaler that uses DRA stalls or crashes without these reads.
    source: https://github.com/kubernetes/kops/issues/18439

components:
- name: cluster-autoscaler
  oldest: 1.30
  newest: 1.36
  executables: [cluster-autoscaler]
  searchWords: [autoscaler]
  imageSuffixes: [amd64, arm64, ppc64le, s390x, fips, rhel8, rhel9, alicloud, aws, azure,
    baiducloud, bizflycloud, brightbox, cherryservers, civo, cloudstack, clusterapi, coreweave,
    digitalocean, equinixmetal, exoscale, externalgrpc, gce, hetzner, huaweicloud, ionoscloud,
    kamatera, kubemark, kwok, linode, magnum, oci, ovhcloud, packet, rancher, scaleway,
    tencentcloud, utho, volcengine, vultr]
  identityFlags: [kubeconfig, kubernetes]
  gatesFlag: feature-gates
  statusConfigMap:
    name: cluster-autoscaler-status
    nameFlag: status-config-map-name
    namespace: kube-system
    namespaceFlag: namespace
    key: status
    stuck: "autoscalerStatus: Initializing"
    recovery: It recovers within about a minute of the grant, without a restart.

  vendors:
  - name: upstream
    images: ["*cluster-autoscaler", "*kubernetes/autoscaler", "*-kubernetes-autoscaler",
      "*acs/autoscaler", "*utho/autoscaler"]
    # Lower and higher numbers are vendors' own.
    tags: [{from: 1.12, until: 1.99}]
  - name: openshift
    images: [origin-cluster-autoscaler, ose-cluster-autoscaler]
    tags:
    - {from: 4.17, until: 4.17, release: 1.30}
    - {from: 4.18, until: 4.18, release: 1.31}
    - {from: 4.19, until: 4.19, release: 1.32}
    - {from: 4.20, until: 4.20, release: 1.33}
    - {from: 4.21, until: 4.21, release: 1.34}
    - {from: 4.22, until: 4.22, release: 1.35}

  switches:
  - {name: dra, flag: enable-dynamic-resource-allocation, from: 1.32, lockedFrom: 1.35}
  - {name: provisioning-requests, flag: enable-provisioning-requests}
  - {name: buffer-controller, flag: capacity-buffer-controller-enabled, from: 1.34}
  - {name: buffer-injection, flag: capacity-buffer-pod-injection-enabled, from: 1.34}
  - {name: capacity-quotas, flag: capacity-quotas-enabled, from: 1.36}
  - {name: gang-scheduling, gate: GangScheduling, from: 1.35}
  - {name: workload-preemption, gate: WorkloadAwarePreemption, from: 1.36}
  - {name: topology-scheduling, gate: TopologyAwareWorkloadScheduling, from: 1.36}

  needs:
  - name: dra-1.32
    from: 1.32
    until: 1.32
    when: [dra]
    resources: *dra
    apiVersion: v1beta1
    effect: &misled It logs errors and carries on with an empty cache, so it can scale wrongly.
    source: kubernetes/autoscaler cluster-autoscaler-1.32.7, simulator/dynamicresources/provider/provider.go
    inChart: 9.54.0
    inKops: 1.35.2
  - name: dra-1.33
    from: 1.33
    until: 1.33
    when: [dra]
    resources: *dra
    apiVersion: v1beta1
    effect: &stalls It waits for ever at start-up and scales nothing, while its pod looks healthy.
    source: kubernetes/autoscaler cluster-autoscaler-1.33.0, main.go
    inChart: 9.54.0
    inKops: 1.35.2
  - name: dra
    from: 1.34
    when: [dra]
    resources: *dra
    apiVersion: v1
    effect: *stalls
    source: https://github.com/kubernetes/kops/issues/18439
    inChart: 9.54.0
    inKops: 1.35.2

  - name: basics
    until: 1.29
    resources: [nodes, pods]
    effect: It cannot see what to scale.
    source: &listers kubernetes/autoscaler, utils/kubernetes/listers.go and the scheduler's plugins
  - name: caches-1.30
    from: 1.30
    until: 1.32
    resources: &caches [namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods,
      replicationcontrollers, services, daemonsets.apps, replicasets.apps, statefulsets.apps,
      jobs.batch, poddisruptionbudgets.policy, csidrivers.storage.k8s.io, csinodes.storage.k8s.io,
      csistoragecapacities.storage.k8s.io, storageclasses.storage.k8s.io]
    effect: *misled
    source: *listers
  - name: caches
    from: 1.33
    resources: *caches
    effect: *stalls
    source: *listers
  - name: volumeattachments-1.32
    from: 1.32
    until: 1.32
    resources: [volumeattachments.storage.k8s.io]
    effect: *misled
    source: https://github.com/kubernetes/autoscaler/issues/7663
    inChart: 9.46.3
    inKops: 1.34.1
  - name: volumeattachments
    from: 1.33
    resources: [volumeattachments.storage.k8s.io]
    effect: *stalls
    source: https://github.com/kubernetes/autoscaler/issues/8678
    inChart: 9.46.3
    inKops: 1.34.1

  - name: provisioning-requests-1.30
    from: 1.30
    until: 1.30
    when: [provisioning-requests]
    resources: [provisioningrequests.autoscaling.x-k8s.io, podtemplates]
    apiVersion: v1beta1
    effect: *stalls
    source: &provisioning kubernetes/autoscaler, provisioningrequest/provreqclient/client.go
  - name: provisioning-requests
    from: 1.31
    when: [provisioning-requests]
    resources: [provisioningrequests.autoscaling.x-k8s.io, podtemplates]
    apiVersion: v1
    effect: *stalls
    source: *provisioning
  - name: capacity-buffers-1.34
    from: 1.34
    until: 1.34
    when: &buffer-switches [buffer-controller, buffer-injection]
    resources: [capacitybuffers.autoscaling.x-k8s.io]
    apiVersion: v1alpha1
    effect: *stalls
    source: &buffers kubernetes/autoscaler, capacitybuffer/client/client.go
  - name: capacity-buffers
    from: 1.35
    when: *buffer-switches
    resources: [capacitybuffers.autoscaling.x-k8s.io, resourcequotas]
    apiVersion: v1beta1
    effect: *stalls
    source: *buffers
  - name: capacity-buffer-templates
    from: 1.34
    when: *buffer-switches
    resources: [podtemplates, deployments.apps]
    effect: *stalls
    source: *buffers
  - name: capacity-quotas
    from: 1.36
    when: [capacity-quotas]
    resources: [capacityquotas.autoscaling.x-k8s.io]
    effect: The cache of its quota controller never syncs.
    source: kubernetes/autoscaler cluster-autoscaler-1.36.1, resourcequotas/capacityquota/controller.go
  - name: workloads
    from: 1.35
    until: 1.35
    when: [gang-scheduling]
    resources: [workloads.scheduling.k8s.io]
    apiVersion: v1alpha1
    effect: *stalls
    source: kubernetes/kubernetes v1.35.0, pkg/scheduler/framework/plugins/gangscheduling
  - name: podgroups
    from: 1.36
    when: [gang-scheduling, workload-preemption, topology-scheduling]
    resources: [podgroups.scheduling.k8s.io]
    apiVersion: v1alpha2
    effect: *stalls
    source: kubernetes/kubernetes v1.36.2, pkg/scheduler/framework/plugins/gangscheduling and defaultpreemption

  charts:
  - {name: upstream, chart: cluster-autoscaler, rulesKey: rbac.additionalRules, rulesKeyFrom: 9.48.0}

- name: karpenter
  oldest: 1.0
  newest: 1.14
  imageSuffixes: [amd64, arm64, fips]
  notImages: ["*-dashboard", "*-exporter", "*-operator", "*-ui", "*-webhook"]
  markerVariables: [KARPENTER_SERVICE]
  flagStyle: go
  booleanFlags: [disable-cluster-state-observability, disable-controller-warmup, disable-dry-run,
    disable-leader-election, disable-webhook, eks-control-plane, enable-profiling, isolated-vpc]
  identityFlags: [kubeconfig]
  identityVariables: [KUBECONFIG]
  gatesFlag: feature-gates
  gatesEnv: FEATURE_GATES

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
    images: [karpenter/controller, karpenter/snapshot/controller, karpenter-provider-aws,
      karpenter-provider-aws/controller]
    digests:
    - {begins: ea731b0cd813, release: 1.13}
    - {begins: 4d5d576e8ba0, release: 1.13}
    - {begins: 723130949e4c, release: 1.14}
    - {begins: 445baefaaa68, release: 1.14}
    tags: [{from: 0.16, until: 0.37}, {from: 1.0, until: 1.99}]
  - name: azure
    images: [aks/karpenter/controller, "*aks[-_]karpenter[-_]controller", karpenter-provider-azure]
    tags:
    - {from: 0.7, until: 0.7, release: 1.0}
    - {from: 1.4, until: 1.99}
  - name: gcp
    images: [gcp/karpenter, "*gcp[-_]karpenter", karpenter-provider-gcp]
    tags:
    - {from: 0.1, until: 0.2, release: 1.7}
    - {from: 0.3, until: 0.4, release: 1.12}
    - {from: 0.5, until: 0.5, release: 1.13}
  - name: ibm
    images: [karpenter-provider-ibm-cloud/controller, "*karpenter-provider-ibm-cloud*"]
    tags:
    - {from: 0.0, until: 0.99, release: 1.7}
    - {from: 1.0.0, until: 1.0.2, release: 1.8}
    - {from: 1.0.3, until: 1.0.3, release: 1.9}
    - {from: 1.0.4, until: 1.0.4, release: 1.12}
    - {from: 1.0.5, until: 1.0.5, release: 1.13}
  - name: proxmox
    images: ["*karpenter-provider-proxmox"]
    tags:
    - {from: 0.0, until: 0.11.0, release: 1.10}
    - {from: 0.11.1, until: 0.11, release: 1.13}
    - {from: 0.12, until: 0.12, release: 1.14}
  - name: cluster-api
    images: [karpenter-cluster-api/controller]
    tags:
    - {from: 0.1, until: 0.1, release: 0.37}
    - {from: 0.2, until: 0.2, release: 1.4}
  - name: alibaba
    images: [acs/karpenter-provider-alibabacloud]
    tags: [{from: 0.2.0, until: 0.2.4, release: 1.8}]
  - name: cloudpilot-alibaba
    images: [cloudpilotai/karpenter-provider-alibabacloud]
    tags:
    - {from: 0.1, until: 0.1, release: 1.0}
    - {from: 0.2, until: 0.2, release: 1.2}
  - name: oracle
    images: ["*karpenter-provider-oci"]
    tags: [{from: 1.0.0, until: 1.0.0, release: 1.6}]
  - name: zoom-oci
    images: [karpenter-oci/controller]
    tags: [{from: 1.4, until: 1.4, release: 1.4}]

  switches:
  # Upstream means to drop this switch once DRA is generally available.
  - {name: dra, flag: ignore-dra-requests, env: IGNORE_DRA_REQUESTS, inverted: true, strict: true,
    from: 1.7, unsureIfNewer: true}
  - {name: node-overlay, gate: NodeOverlay, from: 1.7}
  - {name: capacity-buffer, gate: CapacityBuffer, from: 1.14}

  needs:
  - name: claims
    from: 1.13
    when: [dra]
    resources: [resourceclaims.resource.k8s.io]
    apiVersion: v1
    effect: &crashes It panics about two minutes after winning the lease, again and again; the panic may blame another cache.
    source: https://github.com/kubernetes-sigs/karpenter/issues/3249
  - name: slices
    from: 1.14
    when: [dra]
    resources: [resourceslices.resource.k8s.io]
    apiVersion: v1
    effect: *crashes
    source: kubernetes-sigs/karpenter v1.14.0, pkg/controllers/nodeclaim/lifecycle/controller.go
  - name: classes
    from: 1.14
    when: [dra]
    resources: [deviceclasses.resource.k8s.io]
    apiVersion: v1
    effect: At the first pod with a claim it stops provisioning, and logs that the DeviceClass was not found though it exists.
    source: kubernetes-sigs/karpenter v1.14.0, pkg/scheduling/dynamicresources/request.go

  - name: basics
    until: 0.99
    resources: [nodes, pods]
    effect: It cannot see what to scale.
    source: kubernetes-sigs/karpenter, pkg/operator/operator.go
  - name: start-up
    from: 1.0
    resources: [nodes, pods, daemonsets.apps, volumeattachments.storage.k8s.io,
      nodeclaims.karpenter.sh, nodepools.karpenter.sh]
    effect: &never-starts Its caches never sync, so it provisions nothing.
    source: kubernetes-sigs/karpenter, pkg/operator/operator.go and pkg/controllers/state/informer
  - name: on-demand
    from: 1.0
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, poddisruptionbudgets.policy,
      csinodes.storage.k8s.io, storageclasses.storage.k8s.io]
    effect: It starts, then stalls when a node, a volume, an affinity or a disruption first needs that cache.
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
    effect: The caches behind its capacity buffers never sync.
    source: kubernetes-sigs/karpenter v1.14.1, pkg/controllers/capacitybuffer/controller.go
  - {name: aws-node-class, from: 1.0, vendor: aws, onlyIfServed: true, effect: *never-starts,
    resources: [ec2nodeclasses.karpenter.k8s.aws],
    source: &node-class "kubernetes-sigs/karpenter, pkg/controllers/nodepool/readiness"}
  - {name: azure-node-class, from: 1.0, vendor: azure, onlyIfServed: true, effect: *never-starts,
    resources: [aksnodeclasses.karpenter.azure.com], source: *node-class}
  - {name: gcp-node-class, from: 1.0, vendor: gcp, onlyIfServed: true, effect: *never-starts,
    resources: [gcenodeclasses.karpenter.k8s.gcp], source: *node-class}

  charts:
  - name: aws
    chart: karpenter
    vendor: aws
    rulesKey: additionalClusterRoleRules
    trapFrom: 1.8.0
    trap: &trap The chart drops IGNORE_DRA_REQUESTS when settings.ignoreDRARequests is the boolean false, so DRA stays off. If it is meant to be on, grant the reads first, then use --set-string settings.ignoreDRARequests=false.
  - {name: azure, chart: karpenter, vendor: azure, rulesKey: additionalClusterRoleRules,
    trapFrom: 1.12.0, trap: *trap}
  - {name: gcp, chart: karpenter, vendor: gcp}

  managedSigns:
  - {served: nodeclasses.eks.amazonaws.com, means: EKS Auto Mode probably runs Karpenter}
  - {served: aksnodeclasses.karpenter.azure.com, means: AKS node auto-provisioning probably runs Karpenter}
  - {served: nodepools.karpenter.sh, means: "Karpenter is probably managed, or its CRDs were left behind"}
