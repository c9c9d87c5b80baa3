NAME: scaler
LAST DEPLOYED: now
MANIFEST:
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scaler
  labels: {helm.sh/chart: cluster-autoscaler-9.53.0, app.kubernetes.io/managed-by: Helm}
spec:
  template:
    spec:
      serviceAccountName: scaler
      containers:
      - image: cluster-autoscaler:v1.34.1
        command: [sh, -c, 'X="$(A) ${B:-b}"; if x; then . y; fi; exec cluster-autoscaler $X "$@" 2>&1', --]
        args: [--feature-gates, GangScheduling=true, --enable-dynamic-resource-allocation]
        envFrom: [{configMapRef: {name: settings}}]
        env: [{name: B, valueFrom: {secretKeyRef: {name: s, key: k}}}]
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {A: --v=4}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: all}
  aggregationRule:
    clusterRoleSelectors: [{matchLabels: {a: b}, matchExpressions: [{key: a, operator: In, values: [b]}]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: part, labels: {a: b}}
  rules: [{apiGroups: ["", resource.k8s.io/v1], resources: [nodes, ResourceClaims], verbs: [list]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: scaler}
  roleRef: {kind: ClusterRole, name: all}
  subjects: [{kind: ServiceAccount, name: scaler, namespace: default}]
NOTES:
Free text: {
