# Prometheus alert rules for Lethe's metrics. Fit the thresholds to your traffic.
groups:
  - name: lethe
    rules:
      - alert: LetheRequestOverdue
        expr: max(lethe_requests_overdue) > 0
        labels: {severity: critical}
        annotations:
          summary: An erasure request is past its due date. 'lethe status' shows why.
      - alert: LetheRequestIncomplete
        expr: max(lethe_requests_open{status="incomplete"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: An erasure keeps failing on some table. 'lethe status' names it.
      - alert: LetheNoActiveEraser
        expr: absent(lethe_eraser_active == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No eraser is taking requests.
      - alert: LetheRetentionBreached
        expr: max(lethe_retention_breached_tables) > 0 or max(lethe_retention_unchecked_tables) > 0
        labels: {severity: warning}
        annotations:
          summary: A table has expired rows, or could not be checked. Run 'lethe retention check'.
      - alert: LetheTaskFailing
        expr: increase(lethe_task_failures_total[5m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.task }} keeps stopping. The app's log gives the cause."
      - alert: LetheFallingBehind
        expr: max by (table, stage) (min_over_time(lethe_lag_offsets[15m])) > 100000
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has been far behind for 15 minutes."
      - alert: LetheRecordsRejected
        expr: sum by (table) (increase(lethe_records_rejected_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Records of {{ $labels.table }} are rejected. Mend the cause, and redrive them."
      - alert: LetheServiceDown
        expr: max by (service) (lethe_service_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No eraser can use the {{ $labels.service }}. 'lethe doctor' gives the cause."
      - alert: LetheNotShredded
        expr: max(lethe_requests_unshredded) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: A roll of the wrapping key is due and has not happened. Run 'lethe keys shred'.
      - alert: LetheChangeNotTakenUp
        expr: lethe_settings_refused + lethe_settings_restart_needed > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps older contracts or settings. Its log says why."
