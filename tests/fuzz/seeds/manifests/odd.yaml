items:
- &pod
  kind: Pod
  metadata: {name: a, ownerReferences: [{kind: ReplicaSet, name: b-1}]}
  spec: {containers: [{image: cluster-autoscaler}], resourceClaims: [{}]}
- {<<: *pod, kind: MachineSet}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: a, annotations: {helm.sh/hook: test}, labels: {a/b: c}}
  roleRef: {kind: Role, name: a}
  subjects: [{kind: Group, name: system:serviceaccounts}]
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: {template: {spec: {containers: [{args: []}]}}}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: "{apiVersion: v1, containers: []}"}}
kind: List
