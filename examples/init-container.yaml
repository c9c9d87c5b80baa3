# A patch for the autoscaler's own Deployment: its pod does not start while a permission is missing.
spec:
  template:
    spec:
      initContainers:
        - name: drarbac
          image: registry.example/kubectl-drarbac:TAG # Your build of the Containerfile.
          # --self reads the component, its release and its flags from this pod. With --fail-on=gaps,
          # only a certain fault stops the pod: an unknown release or an absent server does not.
          args: [check, --self, --allow-partial, --fail-on=gaps, --request-timeout=10s]
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
