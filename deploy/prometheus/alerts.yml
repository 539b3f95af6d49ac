# Example rules. Every process can report the installation's figures, so those are taken with max and never summed.
groups:
  - name: stoker
    rules:
      - alert: StokerProcessDown
        expr: up{job=~"stoker.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: StokerDatabaseDown
        expr: max(stoker_database_up) == 0 or absent(stoker_database_up)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No process reports a working database. Requests are refused, and agents work on."}
      - alert: StokerCannotRunTasks
        expr: max(stoker_can_run_tasks) == 0 or max(stoker_turns_capacity) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No task can start. Look at Temporal, the database and the workers."}
      - alert: StokerCommandsNotSignalled
        expr: max(stoker_commands_unsignalled_oldest_seconds) > 120
        labels: {severity: critical}
        annotations: {summary: "Temporal does not take signals. Commands are kept."}
      - alert: StokerCommandsNotApplied
        expr: max(stoker_commands_unapplied_oldest_seconds) > 300
        labels: {severity: critical}
        annotations: {summary: "A task's workflow does not act on its commands. Look at the workers and the Temporal UI."}
      - alert: StokerWorkerSilent
        expr: max(stoker_workers{state="silent"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A worker is silent, and its tasks wait. See `stoker worker list`."}
      - alert: StokerStopNotConfirmed
        expr: max(min_over_time(stoker_tasks{state=~"stopping|pausing"}[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A sandbox has not confirmed a stop or a pause. Look at its worker and Docker engine."}
      - alert: StokerOutOfCapacity
        expr: max(stoker_line_tasks_oldest_seconds) > 900 and max(stoker_turns_open) >= max(stoker_turns_capacity)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Every slot is taken, and tasks wait. Add a worker."}
      - alert: StokerTasksHeldByFaults
        expr: max by (hold) (delta(stoker_tasks_held{hold=~"lost|setup_failed|stalled|terminated"}[30m])) > 0
        labels: {severity: warning}
        annotations: {summary: "More tasks are held as {{ $labels.hold }}. Each card says why."}
      - alert: StokerProviderTrouble
        expr: sum by (provider, ending) (increase(stoker_turns_ended_total{ending=~"usage_limit|overloaded|sign_in"}[30m])) > 5
        labels: {severity: warning}
        annotations: {summary: "Turns of {{ $labels.provider }} end with {{ $labels.ending }}."}
      - alert: StokerRequestsFail
        expr: >-
          sum(rate(stoker_http_requests_total{status=~"5..", route=~"/api/.*"}[5m]))
          > 0.05 * sum(rate(stoker_http_requests_total{route=~"/api/.*"}[5m]))
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of requests fail."}
      - alert: StokerWritesQueue
        expr: histogram_quantile(0.95, sum by (le) (rate(stoker_database_write_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Writes wait for their turn. The database is the limit."}
      - alert: StokerProcessBusy
        expr: rate(process_cpu_seconds_total{job=~"stoker.*"}[5m]) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} nears the one core that a process can use. Add another."}
      - alert: StokerDiskFills
        expr: stoker_home_free_bytes < 0.1 * stoker_home_size_bytes
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The home of {{ $labels.instance }} is nearly full. See `stoker gc --dry-run`."}
      - alert: StokerSpendsFast
        expr: max(delta(stoker_cost_usd[1h])) > 100
        labels: {severity: warning}
        annotations: {summary: "Agents have cost over $100 in an hour. See `stoker usage`."}
