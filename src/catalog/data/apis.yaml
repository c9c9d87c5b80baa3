# What belongs to no one component. This file is read first; docs/catalog.md has the format.
apiVersion: drarbac/v1
kind: Catalog

newestKubernetes: 1.37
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
- name: device-taint-rules
  apiVersion: resource.k8s.io/v1
  from: 1.37
  byDefault: true
  resources: [devicetaintrules.resource.k8s.io, devicetaintrules.resource.k8s.io/status]

harmless: [events, events.events.k8s.io]

unnamed:
  needs:
  - name: dra
    resources:
    - deviceclasses.resource.k8s.io
    - resourceclaims.resource.k8s.io
    - resourceslices.resource.k8s.io
    effect: An autoscaler that uses DRA stalls or crashes without these reads.
    source: https://github.com/kubernetes/kops/issues/18439
