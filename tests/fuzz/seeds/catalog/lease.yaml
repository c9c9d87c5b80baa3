apiVersion: drarbac/v1
kind: Catalog
components:
- name: gpu-quota
  type: other
  purpose: start, lead and count devices
  newest: 2.3
  vendors:
  - {name: upstream, images: [kueue]}
  switches:
  - {name: leader-elect, flag: leader-elect, onByDefault: true}
  parameters:
  - {name: lease, flag: lease-name, default: gpu-quota}
  needs:
  - name: classes
    resources: [deviceclasses.resource.k8s.io]
    effect: It waits for ever at start-up.
    source: our own test of 2.3
  - name: lease
    when: [leader-elect]
    resources: [leases.coordination.k8s.io]
    verbs: [get, update]
    namespace: $(pod-namespace)
    resourceName: $(lease)
    effect: It never becomes the leader.
    source: our own test of 2.3
