# A daily check under the role in role.yaml. The Job fails unless the verdict is ok.
apiVersion: v1
kind: Namespace
metadata:
  name: drarbac
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: drarbac
  namespace: drarbac
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: drarbac-check
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: drarbac-check
subjects:
  - kind: ServiceAccount
    name: drarbac
    namespace: drarbac
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: drarbac
  namespace: drarbac
spec:
  schedule: "17 6 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 600
      template:
        spec:
          serviceAccountName: drarbac
          restartPolicy: Never
          containers:
            - name: check
              image: registry.example/kubectl-drarbac:TAG # Your build of the Containerfile.
              args: [check]
              terminationMessagePolicy: FallbackToLogsOnError
              resources:
                requests: {cpu: 10m, memory: 32Mi}
                limits: {memory: 128Mi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
