# DRA drivers: what the kubelet plugin libraries need. A release here is the vendor's own.
apiVersion: drarbac/v1
kind: Catalog
components:
- name: dra-driver
  type: other
  draOnly: true
  unversioned: true
  imageSuffixes: [amd64, arm64]
  notCommands: [compute-domain-daemon, webhook]
  # Storage and device plugins register with the kubelet in the same folder.
  hostPaths: ["*/plugins_registry", "*/plugins_registry/"]
  likelyWords: [dra, "dra[-.]*", "*[-/.]dra", "*[-/.]dra[-.:/@]*"]
  notWords: ["*csi*", "*registrar*", "*device-plugin*"]
  identityFlags: [kubeconfig]
  vendors:
  - {name: example, images: [dra-example-driver]}
  - {name: nvidia, images: [k8s-dra-driver-gpu, dra-driver-nvidia-gpu]}
  - {name: intel, images: [intel-gpu-resource-driver, intel-qat-resource-driver]}
  - {name: intel-gaudi, images: [intel-gaudi-resource-driver]}
  - {name: amd, images: [k8s-gpu-dra-driver]}
  - {name: dranet, images: [dranet]}
  - {name: cpu, images: [dra-driver-cpu]}

  switches:
  - {name: compute-domain-controller, commandHolds: [compute-domain-controller]}
  - {name: example-controller, commandHolds: [dra-example-controller]}
  - {name: device-status, env: GPU_DEVICE_STATUS, from: 0.4}

  parameters:
  - {name: example-driver, flag: driver-name, env: DRIVER_NAME, default: gpu.example.com}

  needs:
  - name: slices
    unless: &controller [compute-domain-controller, example-controller]
    resources: &slices [resourceslices.resource.k8s.io]
    verbs: [list, watch, create]
    effect: It publishes no device, so pods that claim one stay Pending.
    source: &publisher kubernetes/dynamic-resource-allocation, resourceslice/resourceslicecontroller.go
  - {name: slice-changes, unless: *controller, resources: *slices, verbs: [update, delete],
    effect: The devices that it has published go out of date., source: *publisher}
  - {name: node, unless: *controller, resources: [nodes], verbs: [get], requiredIf: logged,
    effect: "It publishes no device, unless it is given its node's UID.", source: *publisher}
  - {name: claims, unless: *controller, resources: [resourceclaims.resource.k8s.io], verbs: [get],
    effect: "Pods that claim its devices are scheduled, and never start.",
    source: "kubernetes/dynamic-resource-allocation, kubeletplugin/draplugin.go"}

  - {name: compute-domains, vendor: nvidia, when: [compute-domain-controller],
    resources: [resourceclaimtemplates.resource.k8s.io], verbs: [list, watch, create, update, delete],
    effect: It cannot make the claim templates of a ComputeDomain.,
    source: "NVIDIA/k8s-dra-driver-gpu v0.4.1, cmd/compute-domain-controller"}
  - {name: gaudi-health, vendor: intel-gaudi, resources: [devicetaintrules.resource.k8s.io],
    verbs: [get, create], onlyIfServed: true, level: recommended,
    effect: Its health monitor cannot taint a broken device.,
    source: "intel/intel-resource-drivers-for-kubernetes gpu-v0.11.0"}
  - {name: dranet-status, vendor: dranet, from: 0.4, level: recommended,
    resources: &status [resourceclaims.resource.k8s.io/status], verbs: [patch],
    effect: &no-status The status of claims does not show its devices.,
    source: &dranet "kubernetes-sigs/dranet, pkg/driver/nri_hooks.go"}
  # The server asks about each driver by name, and takes either verb.
  - {name: dranet-devices, vendor: dranet, from: 0.4, kubernetesFrom: 1.36, level: recommended,
    resources: &driver [resourceclaims.resource.k8s.io/driver], resourceName: dra.net,
    verbs: ["associated-node:patch"], orVerbs: ["arbitrary-node:patch"], effect: *no-status,
    source: *dranet}
  - {name: example-status, vendor: example, from: 0.4, when: [device-status], resources: *status,
    verbs: [update], effect: *no-status, source: &example "kubernetes-sigs/dra-example-driver v0.4.0"}
  - {name: example-devices, vendor: example, from: 0.4, kubernetesFrom: 1.36, when: [device-status],
    resources: *driver, resourceName: $(example-driver), verbs: ["associated-node:update"],
    orVerbs: ["arbitrary-node:update"], effect: *no-status, source: *example}
  - {name: example-controller-claims, vendor: example, from: 0.4, when: [example-controller],
    resources: [resourceclaims.resource.k8s.io],
    effect: &not-ready "It never marks a device ready, so a pod that waits for that is not bound.",
    source: &conditions "kubernetes-sigs/dra-example-driver, cmd/dra-example-controller"}
  - {name: example-controller-status, vendor: example, from: 0.4, when: [example-controller],
    resources: *status, verbs: [update], effect: *not-ready, source: *conditions}
  # It writes for every node, so the verb for a node's own claims will not do.
  - {name: example-controller-devices, vendor: example, from: 0.4, kubernetesFrom: 1.36,
    when: [example-controller], resources: *driver, resourceName: $(example-driver),
    verbs: ["arbitrary-node:update"], effect: *not-ready, source: *conditions}
