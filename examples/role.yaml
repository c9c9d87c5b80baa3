# All that `kubectl drarbac check` uses: reads, and reviews that store nothing. No Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: drarbac-check
rules:
  # Ask what the autoscalers' accounts may do.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # Find the autoscalers.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [get, list]
  # See that an account exists; read switches and Cluster Autoscaler's status.
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts]
    verbs: [get]
  # Explain a gap, and keep what an earlier patch granted.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, clusterroles, roles]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, rolebindings]
    verbs: [list]
