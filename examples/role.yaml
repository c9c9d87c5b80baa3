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
    verbs: [list]
  # With --all-components, find the descheduler.
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list]
  # See that an account exists; read switches and Cluster Autoscaler's status.
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts]
    verbs: [get]
  # See whether a lease is still to be created.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get]
  # With Cluster API, learn the node groups and the template kinds that they name.
  # If the autoscaler sets CAPI_GROUP, name that group here.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments, machinepools, machinesets]
    verbs: [list]
  # See whether a NodePool has a drain deadline, and what capacity buffers refer to.
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list]
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [capacitybuffers]
    verbs: [list]
  # Explain a gap, and keep what an earlier patch granted.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, clusterroles, rolebindings, roles]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings, rolebindings]
    verbs: [list]
