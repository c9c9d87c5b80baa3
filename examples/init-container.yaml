# A patch for the autoscaler's own Deployment: its pod does not start while a permission is missing.
spec:
  template:
    spec:
      initContainers:
        - name: drarbac
          image: registry.example/kubectl-drarbac:TAG # Your build of the Containerfile.
          # --self reads no workload, so say what runs here. Add --enable-dra if its switch is on.
          args: [check, --self, --component=cluster-autoscaler, --target-version=1.35]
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
