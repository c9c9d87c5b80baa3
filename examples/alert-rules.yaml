# Prometheus rules for the CronJob in cronjob.yaml, on the metrics of kube-state-metrics.
# With the Prometheus Operator, this file is the `spec` of a PrometheusRule.
groups:
  - name: drarbac
    rules:
      - alert: AutoscalerPermissionCheckFailed
        # `unless`, because a CronJob that never passed has no time of success.
        expr: |
          kube_cronjob_status_last_schedule_time{namespace="drarbac", cronjob="drarbac"}
          unless
          kube_cronjob_status_last_successful_time >= kube_cronjob_status_last_schedule_time
        for: 15m # Longer than the Job may run.
        labels:
          severity: warning
        annotations:
          summary: An autoscaler cannot work, or the check could not tell.
          description: Read the log of the newest Job in namespace drarbac, or run kubectl drarbac check.
          runbook_url: https://git.example/kubectl-drarbac/docs/outage.md # Your copy of that page.

      - alert: AutoscalerPermissionCheckNotRunning
        # A day, and two hours to spare.
        expr: |
          time() - (
            kube_cronjob_status_last_schedule_time{namespace="drarbac", cronjob="drarbac"}
            or kube_cronjob_created{namespace="drarbac", cronjob="drarbac"}
          ) > 26 * 3600
          or absent(kube_cronjob_created{namespace="drarbac", cronjob="drarbac"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The daily check of the autoscalers' permissions does not run.
          description: See whether CronJob drarbac/drarbac exists, and whether it is suspended.
