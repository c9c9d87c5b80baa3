# Cluster Autoscaler. Where two needs name one permission, the stronger and then the first counts.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: cluster-autoscaler
  purpose: start, lead, scale up and scale down
  oldest: 1.22
  newest: 1.37
  followsKubernetes: true
  executables: [cluster-autoscaler]
  # Charts of these are often installed under its name and labels.
  notImages: ["*cluster-proportional-*", "vpa-*", addon-resizer, "keda*", "*-exporter", "*-operator",
    "*-overprovisioner"]
  containerNames: [autoscaler]
  markerFlags: [balance-similar-node-groups, node-group-auto-discovery, "scale-down-delay-after-*",
    scale-down-unneeded-time, scale-down-utilization-threshold, "skip-nodes-with-*",
    max-node-provision-time, max-nodes-total, write-status-configmap, "nodes=[0-9]*:[0-9]*:?*",
    "expander=least-*", "expander=most-pods*", "expander=priority*"]
  searchWords: [autoscaler]
  imageSuffixes: [amd64, arm64, ppc64le, s390x, fips, rhel8, rhel9, alicloud, aws, azure,
    baiducloud, bizflycloud, brightbox, cherryservers, civo, cloudstack, clusterapi, coreweave,
    digitalocean, equinixmetal, exoscale, externalgrpc, gce, hetzner, huaweicloud, ionoscloud,
    kamatera, kubemark, kwok, linode, magnum, oci, ovhcloud, packet, rancher, scaleway,
    tencentcloud, utho, volcengine, vultr]
  identityFlags: [kubeconfig, kubernetes]
  gatesFlag: feature-gates
  nodeGroupsFlag: node-group-auto-discovery
  # openshift/api, machine; kubermatic/machine-controller, examples.
  machineApis:
  - {name: machine.openshift.io, kinds: [machines, machinesets]}
  - {name: cluster.k8s.io, kinds: [machinedeployments, machines, machinesets]}
  providerFlag: cloud-provider
  defaultProvider: gce
  # Those with no need below make no request of their own: kubernetes/autoscaler 1.36.1, cloudprovider.
  providers: [{name: alicloud}, {name: aws}, {name: azure}, {name: baiducloud},
    {name: bizflycloud}, {name: brightbox}, {name: cherryservers}, {name: civo},
    {name: cloudstack}, {name: clusterapi}, {name: coreweave}, {name: digitalocean},
    {name: equinixmetal}, {name: exoscale}, {name: externalgrpc}, {name: gce}, {name: hetzner},
    {name: huaweicloud}, {name: ionoscloud}, {name: kwok}, {name: linode}, {name: magnum},
    {name: openshift}, {name: ovhcloud}, {name: packet}, {name: scaleway}, {name: tencentcloud}, {name: volcengine},
    {name: vultr}]
  sides:
  - name: management
    description: the Cluster API management cluster
    when: machines
    identityFlags: [cloud-config]
    ownWhen: cloud-config-authoritative
  # This provider makes a client of its own, which ignores --kubeconfig.
  - {name: huaweicloud, description: its pod's cluster, when: huaweicloud, ownWhen: huaweicloud}
  statusConfigMap:
    name: cluster-autoscaler-status
    nameFlag: status-config-map-name
    namespace: kube-system
    namespaceFlag: namespace
    key: status
    stuck: "autoscalerStatus: Initializing"
    recovery: It recovers within about a minute of the grant, without a restart.

  vendors:
  # Numbers outside these ranges are taken for a vendor's own. Upstream went from 1.3 to 1.12.
  - name: other
    images: ["*acs/autoscaler", "*utho/autoscaler"]
    tags: [{from: 1.12, until: 1.99}]
  - name: upstream
    images: ["*cluster-autoscaler", "*kubernetes/autoscaler", "*-kubernetes-autoscaler"]
    tags: [{from: 1.1, until: 1.3}, {from: 1.12, until: 1.99}]
  - name: openshift
    images: [origin-cluster-autoscaler, ose-cluster-autoscaler]
    tags:
    - {from: 4.17, until: 4.17, release: 1.30}
    - {from: 4.18, until: 4.18, release: 1.31}
    - {from: 4.19, until: 4.19, release: 1.32}
    - {from: 4.20, until: 4.20, release: 1.33}
    - {from: 4.21, until: 4.21, release: 1.34}
    - {from: 4.22, until: 4.22, release: 1.35}
    - {from: 5.0, until: 5.0, release: 1.36}

  switches:
  - {name: dra, flag: enable-dynamic-resource-allocation, from: 1.32, lockedFrom: 1.35}
  - {name: provisioning-requests, flag: enable-provisioning-requests, from: 1.30}
  - {name: buffer-controller, flag: capacity-buffer-controller-enabled, from: 1.34}
  - {name: buffer-injection, flag: capacity-buffer-pod-injection-enabled, from: 1.34}
  - {name: capacity-quotas, flag: capacity-quotas-enabled, from: 1.36}
  - {name: gang-scheduling, gate: GangScheduling, from: 1.35, until: 1.36, alphaIn: [1.35..1.36]}
  - {name: workload-preemption, gate: WorkloadAwarePreemption, from: 1.36, until: 1.36,
    alphaIn: [1.36]}
  - {name: topology-scheduling, gate: TopologyAwareWorkloadScheduling, from: 1.36, until: 1.36,
    alphaIn: [1.36]}
  - {name: buffer-dry-run, flag: capacity-buffer-pod-dry-run-enabled, from: 1.36, onByDefault: true}
  - {name: buffer-ready-replicas, flag: capacity-buffer-ready-replicas-enabled, from: 1.37,
    onByDefault: true}
  - {name: leader-elect, flag: leader-elect, onByDefault: true}
  - {name: lock-without-lease, flag: leader-elect-resource-lock, values: [endpoints, configmaps],
    until: 1.23}
  - {name: lock-endpoints, flag: leader-elect-resource-lock, values: [endpointsleases, endpoints],
    until: 1.27}
  - {name: lock-configmaps, flag: leader-elect-resource-lock,
    values: [configmapsleases, configmaps], until: 1.27}
  - {name: lock-gone-1.24, flag: leader-elect-resource-lock, values: [endpoints, configmaps],
    from: 1.24, fatalWith: leader-elect}
  - {name: lock-gone-1.28, flag: leader-elect-resource-lock,
    values: [endpointsleases, configmapsleases], from: 1.28, fatalWith: leader-elect}
  - {name: scale-down, flag: scale-down-enabled, onByDefault: true}
  - {name: status, flag: write-status-configmap, onByDefault: true}
  - {name: priority-expander, flag: expander, values: [priority]}
  - {name: storage-capacity, gate: CSIStorageCapacity, until: 1.23, onByDefault: true,
    betaIn: [..1.23]}
  - {name: namespace-selector, gate: PodAffinityNamespaceSelector, until: 1.23, onByDefault: true,
    betaIn: [..1.23]}
  # OpenShift's provider runs the whole of Cluster API's beside its own, unless told not to.
  - {name: clusterapi, flag: cloud-provider, values: [clusterapi, openshift],
    offWith: [openshift, openshift-alone]}
  - {name: openshift-alone, env: OPENSHIFT_CLUSTERAPI_DISABLE, values: ["?*"],
    shownAs: OPENSHIFT_CLUSTERAPI_DISABLE}
  - {name: machines, flag: cloud-provider, values: [clusterapi, openshift]}
  - {name: cloud-config-authoritative, flag: clusterapi-cloud-config-authoritative}
  - {name: huaweicloud, flag: cloud-provider, values: [huaweicloud]}

  parameters:
  # Not the pod's own namespace. --leader-elect-resource-namespace parses, and is ignored.
  - {name: namespace, flag: namespace, default: kube-system}
  - {name: lease, flag: leader-elect-resource-name, default: cluster-autoscaler}
  - {name: status, flag: status-config-map-name, default: cluster-autoscaler-status}
  - {name: capi-group, env: CAPI_GROUP, default: cluster.x-k8s.io}
  - {name: capi-namespace, flag: node-group-auto-discovery, key: namespace}
  - {name: kwok-config, env: KWOK_PROVIDER_CONFIGMAP, default: kwok-provider-config}
  - {name: kwok-namespace, env: POD_NAMESPACE, default: $(pod-namespace)}

  needs:
  - name: dra-1.32
    from: 1.32
    until: 1.32
    when: [dra]
    resources: &dra
    - deviceclasses.resource.k8s.io
    - resourceclaims.resource.k8s.io
    - resourceslices.resource.k8s.io
    apiVersion: v1beta1
    effect: &misled It logs errors and goes on as if there were none of these, so it can scale wrongly.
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
    until: 1.21
    resources: [nodes, pods]
    effect: It cannot see what to scale.
    source: &listers kubernetes/autoscaler, utils/kubernetes/listers.go and the scheduler's plugins
  - name: first-node-list
    from: 1.22
    when: [leader-elect]
    resources: [nodes]
    verbs: [list]
    effect: It exits at once, with "Failed to get nodes from apiserver".
    source: &main kubernetes/autoscaler, main.go
  - name: caches-1.22
    from: 1.22
    until: 1.23
    resources: [nodes, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers,
      services, daemonsets.apps, replicasets.apps, statefulsets.apps, jobs.batch,
      poddisruptionbudgets.policy, csinodes.storage.k8s.io, storageclasses.storage.k8s.io]
    effect: *misled
    source: *listers
  - {name: storage-capacity-1.22, from: 1.22, until: 1.23, when: [storage-capacity],
    resources: [csidrivers.storage.k8s.io, csistoragecapacities.storage.k8s.io], effect: *misled,
    source: *listers}
  - {name: namespaces-1.22, from: 1.22, until: 1.23, when: [namespace-selector],
    resources: [namespaces], effect: *misled, source: *listers}
  - name: caches-1.30
    from: 1.24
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

  - name: lease
    from: 1.22
    when: [leader-elect]
    unless: [lock-without-lease]
    resources: [leases.coordination.k8s.io]
    verbs: [get]
    namespace: $(namespace)
    resourceName: $(lease)
    effect: &never-leads It never becomes the leader and scales nothing, while its pod looks healthy.
    source: *main
  - name: lease-renewal
    from: 1.22
    when: [leader-elect]
    unless: [lock-without-lease]
    resources: [leases.coordination.k8s.io]
    verbs: [update]
    namespace: $(namespace)
    resourceName: $(lease)
    effect: It cannot keep the lease, and exits with "lost master" seconds after it leads.
    source: *main
  - name: lease-creation
    from: 1.22
    when: [leader-elect]
    unless: [lock-without-lease]
    resources: [leases.coordination.k8s.io]
    verbs: [create]
    namespace: $(namespace)
    resourceName: $(lease)
    requiredIf: absent
    effect: While its lease does not exist, it never becomes the leader and scales nothing.
    source: *main
  - {name: endpoints-lock, from: 1.22, until: 1.27, whenAll: [leader-elect, lock-endpoints],
    resources: [endpoints], verbs: [get, update, create], namespace: $(namespace),
    resourceName: $(lease), effect: *never-leads,
    source: &locks "kubernetes/client-go, tools/leaderelection/resourcelock/interface.go"}
  - {name: configmaps-lock, from: 1.22, until: 1.27, whenAll: [leader-elect, lock-configmaps],
    resources: [configmaps], verbs: [get, update, create], namespace: $(namespace),
    resourceName: $(lease), effect: *never-leads, source: *locks}

  - name: taints
    from: 1.22
    when: [scale-down]
    resources: [nodes]
    verbs: [update]
    effect: It scales up, but cannot taint a node, so it never removes one.
    source: &taints kubernetes/autoscaler, utils/taints/taints.go
  - name: taint-retries
    from: 1.22
    when: [scale-down]
    resources: [nodes]
    verbs: [get]
    level: recommended
    effect: It removes a busy node late, as tainting fails until a try meets no conflict.
    source: *taints
  - name: evictions
    from: 1.22
    when: [scale-down]
    resources: [pods/eviction]
    verbs: [create]
    effect: It cannot drain a node, so it removes only empty ones.
    source: &drain kubernetes/autoscaler, core/scaledown/actuation/drain.go
  - name: evicted-pods
    from: 1.22
    when: [scale-down]
    resources: [pods]
    verbs: [get]
    level: recommended
    effect: Its drains time out, so nodes are removed late.
    source: *drain
  - name: status
    from: 1.22
    when: [status]
    resources: [configmaps]
    verbs: [create, get, update, delete]
    namespace: $(namespace)
    resourceName: $(status)
    level: recommended
    effect: It scales, but its status ConfigMap is absent or out of date.
    source: kubernetes/autoscaler, clusterstate/utils/status.go
  - name: priorities
    from: 1.22
    when: [priority-expander]
    resources: [configmaps]
    namespace: $(namespace)
    effect: It ignores your priorities, so it can scale up the wrong node group.
    source: kubernetes/autoscaler, expander/priority/priority.go
  - name: events
    from: 1.22
    resources: [events]
    verbs: [create, patch]
    level: recommended
    effect: It scales, but logs errors and records no events.
    source: kubernetes/autoscaler, utils/kubernetes/factory.go

  - name: capi-caches
    from: 1.22
    when: [clusterapi]
    side: management
    resources: [machines.$(capi-group), machinesets.$(capi-group)]
    namespace: $(capi-namespace)
    mustBeServed: true
    effect: *stalls
    source: &capi kubernetes/autoscaler, cloudprovider/clusterapi/clusterapi_controller.go
  - {name: capi-deployments, from: 1.22, when: [clusterapi], side: management,
    resources: [machinedeployments.$(capi-group)], namespace: $(capi-namespace),
    unlessUnserved: true, effect: *stalls, source: *capi}
  - {name: capi-pools, from: 1.27, when: [clusterapi], unless: [openshift], side: management,
    resources: [machinepools.$(capi-group)], namespace: $(capi-namespace), unlessUnserved: true,
    effect: *stalls, source: *capi}
  # OpenShift's own role does not name this kind, so there it counts only if it is seen to be served.
  - {name: openshift-capi-pools, from: 1.27, provider: openshift, when: [clusterapi],
    side: management, resources: [machinepools.$(capi-group)], namespace: $(capi-namespace),
    requiredWhere: [machinepools.cluster.x-k8s.io], effect: *stalls, source: *capi}
  - name: capi-scale-1.22
    from: 1.22
    until: 1.26
    when: [clusterapi]
    side: management
    per: node-group
    resources: [machinedeployments.$(capi-group)/scale, machinesets.$(capi-group)/scale]
    verbs: [get, update]
    namespace: $(capi-namespace)
    effect: &cannot-resize It cannot resize a node group. It may evict pods, and then fail to remove their node.
    source: &resize kubernetes/autoscaler, cloudprovider/clusterapi/clusterapi_unstructured.go
  - name: capi-scale-1.27
    from: 1.27
    until: 1.32
    when: [clusterapi]
    side: management
    per: node-group
    resources: &scales [machinedeployments.$(capi-group)/scale, machinepools.$(capi-group)/scale,
      machinesets.$(capi-group)/scale]
    verbs: [get, update]
    namespace: $(capi-namespace)
    effect: *cannot-resize
    source: *resize
  - {name: capi-scale, from: 1.33, when: [clusterapi], unless: [openshift], side: management,
    per: node-group, resources: *scales, verbs: [get, patch], namespace: $(capi-namespace),
    effect: *cannot-resize, source: *resize}
  # With no node group in sight the first kind is named, and OpenShift scales MachineSets.
  - {name: openshift-capi-scale, from: 1.33, provider: openshift, when: [clusterapi],
    side: management, per: node-group, resources: [machinesets.$(capi-group)/scale,
      machinedeployments.$(capi-group)/scale, machinepools.$(capi-group)/scale],
    verbs: [get, patch], namespace: $(capi-namespace), effect: *cannot-resize, source: *resize}
  - name: capi-machines
    from: 1.22
    whenAll: [clusterapi, scale-down]
    side: management
    per: node-group-namespace
    resources: [machines.$(capi-group)]
    verbs: [get, update]
    namespace: $(capi-namespace)
    effect: &keeps-nodes It scales up, but removes no node, though it may evict the node's pods.
    source: *resize
  - name: capi-templates
    from: 1.32
    whenAll: [clusterapi, dra]
    side: management
    per: node-template
    resourcesLike: &templates ["*.infrastructure.*", "*.*.infrastructure.*"]
    namespace: $(capi-namespace)
    effect: It hangs in its first loop and scales nothing.
    source: kubernetes/autoscaler cluster-autoscaler-1.35.0, processors/customresources/dra_processor.go
  - name: capi-templates-1.25
    from: 1.25
    until: 1.34
    when: [clusterapi]
    side: management
    per: node-template
    resourcesLike: *templates
    namespace: $(capi-namespace)
    requiredIf: objects
    effect: It hangs as soon as a node group has no usable node, as at 0 replicas, or a scale-up fails. From 1.35 it hangs at once.
    source: https://github.com/kubernetes/autoscaler/issues/6490, and runs of OpenShift's builds of 1.33 and 1.34

  - {name: openshift-caches, from: 1.22, provider: openshift, side: management, mustBeServed: true,
    resources: [machines.machine.openshift.io, machinesets.machine.openshift.io],
    namespace: &machine-api openshift-machine-api, effect: *stalls,
    source: &openshift "openshift/kubernetes-autoscaler, cloudprovider/openshift, in the untagged branch release-5.0"}
  - {name: openshift-scale, from: 1.22, provider: openshift, side: management,
    resources: [machinesets.machine.openshift.io/scale], verbs: [get, patch],
    namespace: *machine-api, effect: *cannot-resize, source: *openshift}
  - {name: openshift-machines, from: 1.22, provider: openshift, when: [scale-down],
    side: management, resources: [machines.machine.openshift.io], verbs: [get, update],
    namespace: *machine-api, effect: *keeps-nodes, source: *openshift}

  - {name: kwok-config, from: 1.22, provider: kwok, resources: [configmaps], verbs: [get],
    namespace: $(kwok-namespace), resourceName: $(kwok-config), effect: It exits at start-up.,
    source: &kwok "kubernetes/autoscaler, cloudprovider/kwok"}
  # The first ConfigMap can give the second another name, so the usual one only warns.
  - {name: kwok-templates, from: 1.22, provider: kwok, resources: [configmaps], verbs: [get],
    namespace: $(kwok-namespace), resourceName: kwok-provider-templates, requiredIf: logged,
    effect: "It exits at start-up, if its node templates are in that ConfigMap.", source: *kwok}
  - {name: kwok-nodes, from: 1.22, provider: kwok, resources: [nodes], verbs: [create, delete],
    effect: It cannot add or remove a node., source: *kwok}
  - {name: coreweave, from: 1.34, provider: coreweave, resources: [nodepools.compute.coreweave.com],
    verbs: [list, patch], effect: It cannot resize a node pool.,
    source: "kubernetes/autoscaler, cloudprovider/coreweave"}
  - {name: huaweicloud, from: 1.22, whenAll: [huaweicloud, scale-down], resources: [nodes],
    verbs: [delete], side: huaweicloud, level: recommended,
    effect: "It removes the machine but not its Node, and reports a failure.",
    source: "kubernetes/autoscaler, cloudprovider/huaweicloud"}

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
  - name: provisioning-status
    from: 1.30.1
    when: [provisioning-requests]
    resources: [provisioningrequests.autoscaling.x-k8s.io/status]
    verbs: [update]
    effect: It skips every ProvisioningRequest.
    source: kubernetes/autoscaler, processors/provreq/injector.go
  - name: provisioning-status-patch
    releases: [1.33.6..1.33, 1.34.5..1.34, 1.35.2..1.35, 1.36.1..]
    when: [provisioning-requests]
    resources: [provisioningrequests.autoscaling.x-k8s.io/status]
    verbs: [patch]
    effect: Atomic ProvisioningRequests never become Provisioned.
    source: kubernetes/autoscaler, provisioningrequest/besteffortatomic
  - name: provisioning-clean-up
    from: 1.31
    when: [provisioning-requests]
    resources: [provisioningrequests.autoscaling.x-k8s.io]
    verbs: [delete]
    level: recommended
    effect: Old ProvisioningRequests pile up.
    source: kubernetes/autoscaler, processors/provreq/processor.go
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
  - {name: buffer-status, from: 1.34, when: [buffer-controller],
    resources: [capacitybuffers.autoscaling.x-k8s.io/status], verbs: [update],
    effect: &no-buffer No capacity buffer gets ready., source: *buffers}
  - {name: injected-buffer-status, from: 1.34, when: [buffer-injection],
    resources: [capacitybuffers.autoscaling.x-k8s.io/status], verbs: [update], level: recommended,
    effect: &stale-buffer The status of capacity buffers is out of date., source: *buffers}
  - {name: buffer-ready-replicas, from: 1.37, whenAll: [buffer-injection, buffer-ready-replicas],
    resources: [capacitybuffers.autoscaling.x-k8s.io/status], verbs: [patch], level: recommended,
    effect: *stale-buffer, source: "kubernetes/autoscaler, capacitybuffer, in untagged copies of 1.37"}
  - {name: buffer-template-writes-1.34, from: 1.34, until: 1.35, when: [buffer-controller],
    resources: [podtemplates], verbs: [get, create, update], per: buffer-namespace,
    requiredIf: objects, effect: A capacity buffer with a scalableRef does not get ready.,
    source: &translators "kubernetes/autoscaler, capacitybuffer/translators"}
  # From 1.36 its PodTemplates no longer block the deletion of their owner.
  - {name: buffer-finalizers, from: 1.34, until: 1.35, when: [buffer-controller],
    resources: [capacitybuffers.autoscaling.x-k8s.io/finalizers], verbs: [update],
    per: buffer-namespace, requiredWhere: [clusterversions.config.openshift.io,
      securitycontextconstraints.security.openshift.io],
    effect: "A capacity buffer with a scalableRef does not get ready if the API server runs the OwnerReferencesPermissionEnforcement plugin, as on OpenShift.",
    source: "kubernetes/autoscaler, capacitybuffer/translators, and a run of OpenShift's build of 1.35"}
  # Every group with a dot, and so all but those of the kinds below.
  - {name: buffer-custom-targets, from: 1.34, when: [buffer-controller], per: buffer-target,
    resourcesLike: ["*.*.*/scale"], verbs: [get],
    effect: A capacity buffer whose scalableRef names a custom kind never gets ready.,
    source: &scale-runs "kubernetes/autoscaler, capacitybuffer/client/client.go, and runs of OpenShift's builds of 1.34 and 1.35"}
  - {name: buffer-targets, from: 1.34, when: [buffer-controller], per: buffer-target,
    resourcesLike: ["*.apps/scale", replicationcontrollers/scale], verbs: [get], level: recommended,
    effect: "It sizes a capacity buffer by the template of its scalableRef, not by a running pod.",
    source: *scale-runs}
  - {name: buffer-template-writes, from: 1.36, when: [buffer-controller],
    resources: [podtemplates], verbs: [get, create, update], effect: *no-buffer,
    source: *translators}
  - {name: buffer-dry-run, from: 1.36, whenAll: [buffer-controller, buffer-dry-run],
    resources: [pods], verbs: [create], effect: *no-buffer,
    source: "kubernetes/autoscaler cluster-autoscaler-1.36.1, capacitybuffer/fakepods/dryrun.go"}
  - name: capacity-quotas
    from: 1.36
    when: [capacity-quotas]
    resources: [capacityquotas.autoscaling.x-k8s.io]
    effect: It exits after about two minutes, as its quota controller cannot start.
    source: &quotas kubernetes/autoscaler cluster-autoscaler-1.36.1, resourcequotas/capacityquota/controller.go
  - {name: quota-status, from: 1.36, when: [capacity-quotas],
    resources: [capacityquotas.autoscaling.x-k8s.io/status], verbs: [patch], level: recommended,
    effect: The status of capacity quotas is out of date., source: *quotas}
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
    until: 1.36
    when: [gang-scheduling, workload-preemption, topology-scheduling]
    resources: [podgroups.scheduling.k8s.io]
    apiVersion: v1alpha2
    effect: *stalls
    source: kubernetes/kubernetes v1.36.2, pkg/scheduler/framework/plugins/gangscheduling and defaultpreemption

  charts:
  - {name: upstream, chart: cluster-autoscaler, rulesKey: rbac.additionalRules, rulesKeyFrom: 9.48.0}
