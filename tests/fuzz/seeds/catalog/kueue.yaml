apiVersion: drarbac/v1
kind: Catalog
unnamed: {needs: [{name: dra, verbs: [list]}]}
components:
- name: kueue
  newest: 0.19
  flagStyle: go
  gatesFlag: feature-gates
  statusConfigMap: {name: status, namespace: default, key: k, stuck: s}
  vendors:
  - {name: upstream, images: ["k*e"], tags: [{from: 0.1, until: 0.30, release: 0.18}]}
  switches:
  - {name: dra, flag: dra, from: 0.14, lockedFrom: 0.19}
  - {name: more, gate: More}
  needs:
  - {name: claims, from: 0.14, when: [dra, more], resources: [resourceclaims.resource.k8s.io],
    apiVersion: v1, effect: e, source: s}
- name: karpenter
  charts: [{name: aws, rulesKey: a.b}]
  needs: [{name: classes, until: 1.14}]
