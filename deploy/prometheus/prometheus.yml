# For Prometheus on the Compose file's network. Each name resolves to its containers' addresses.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: stoker-api
    authorization: {credentials_file: /etc/prometheus/stoker-token}
    dns_sd_configs: [{names: [api], type: A, port: 7865}]
  - job_name: stoker-worker
    # The APIs report the installation's figures, so the workers are spared those queries.
    params: {scope: [process]}
    authorization: {credentials_file: /etc/prometheus/stoker-token}
    dns_sd_configs: [{names: [machine-1, machine-2], type: A, port: 7865}]
