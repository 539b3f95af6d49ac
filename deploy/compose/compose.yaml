# Stoker on one host, with two workers. First run `sh make-secrets.sh`. See docs/deploy.md.
name: stoker

x-stoker: &stoker
  image: stoker:local
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any other settings of yours.
  env_file: [{path: stoker.env, required: false}]

x-settings: &settings
  STOKER_DATABASE_URL: postgresql://stoker:${DATABASE_PASSWORD:?run make-secrets.sh}@postgres/stoker
  STOKER_SECRET_KEY: ${STOKER_SECRET_KEY:?run make-secrets.sh}
  STOKER_ADMIN_TOKEN: ${STOKER_ADMIN_TOKEN:?run make-secrets.sh}
  STOKER_METRICS_TOKEN: ${STOKER_METRICS_TOKEN:?run make-secrets.sh}
  STOKER_PUBLIC_URL: ${STOKER_PUBLIC_URL:-http://localhost:7865}
  STOKER_TEMPORAL_ADDRESS: temporal:7233
  STOKER_TEMPORAL_NAMESPACE: stoker
  STOKER_TEMPORAL_UI_URL: http://localhost:8233
  STOKER_BLOB_URL: s3://stoker/blobs
  STOKER_BLOB_ENDPOINT: http://s3:8333
  STOKER_BLOB_REGION: us-east-1
  STOKER_BLOB_ACCESS_KEY_ID: stoker
  STOKER_BLOB_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run make-secrets.sh}
  # For the `stoker` command inside a container.
  STOKER_TOKEN: ${STOKER_ADMIN_TOKEN}

# A worker is three containers on one network namespace, as in a pod. The first only holds that namespace, so
# either of the others can restart alone. Agents run in the engine, and so outlive the worker and its upgrades.
x-machine: &machine
  image: docker:29-dind
  entrypoint: [sleep, infinity]
  init: true
  restart: unless-stopped
  cap_drop: [ALL]

x-engine: &engine
  image: docker:29-dind
  entrypoint: [sh, /etc/stoker-engine/start.sh]
  privileged: true
  restart: unless-stopped
  environment:
    DOCKER_HOST: &socket unix:///run/engine/docker.sock
    SANDBOX_ALLOWED_NETWORKS: ${SANDBOX_ALLOWED_NETWORKS:-}
    SANDBOX_DENIED_NETWORKS: ${SANDBOX_DENIED_NETWORKS:-}
  healthcheck: {test: [CMD, docker, version], interval: 5s, timeout: 10s, start_period: 60s}

x-worker-settings: &worker-settings
  <<: *settings
  DOCKER_HOST: *socket
  STOKER_MAX_TURNS: ${STOKER_MAX_TURNS:-8}

x-temporal-setup: &temporal-setup
  image: temporalio/admin-tools:1.31.0
  restart: on-failure
  volumes: ["./temporal-setup.sh:/temporal-setup.sh:ro"]

services:
  api:
    <<: *stoker
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    command: [stoker, api]
    environment: *settings
    ports: ["127.0.0.1:7865:7865"]
    volumes: ["api:/var/lib/stoker"]
    depends_on:
      temporal-namespace: {condition: service_completed_successfully}
      s3-bucket: {condition: service_completed_successfully}

  machine-1: *machine
  engine-1:
    <<: *engine
    network_mode: service:machine-1
    volumes: ["../engine:/etc/stoker-engine:ro", "home-1:/var/lib/stoker", "socket-1:/run/engine", "docker-1:/var/lib/docker"]
  worker-1:
    <<: *stoker
    command: [stoker, worker]
    network_mode: service:machine-1
    environment: {<<: *worker-settings, STOKER_WORKER_NAME: worker-1, STOKER_WORKER_URL: "http://machine-1:7865"}
    volumes: ["home-1:/var/lib/stoker", "socket-1:/run/engine"]
    depends_on: {api: {condition: service_healthy}, engine-1: {condition: service_healthy}}

  machine-2: *machine
  engine-2:
    <<: *engine
    network_mode: service:machine-2
    volumes: ["../engine:/etc/stoker-engine:ro", "home-2:/var/lib/stoker", "socket-2:/run/engine", "docker-2:/var/lib/docker"]
  worker-2:
    <<: *stoker
    command: [stoker, worker]
    network_mode: service:machine-2
    environment: {<<: *worker-settings, STOKER_WORKER_NAME: worker-2, STOKER_WORKER_URL: "http://machine-2:7865"}
    volumes: ["home-2:/var/lib/stoker", "socket-2:/run/engine"]
    depends_on: {api: {condition: service_healthy}, engine-2: {condition: service_healthy}}

  postgres:
    image: postgres:17
    # Temporal's four services may each hold thirty.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make-secrets.sh}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD}
      TEMPORAL_DATABASE_PASSWORD: ${TEMPORAL_DATABASE_PASSWORD:?run make-secrets.sh}
    volumes: ["postgres:/var/lib/postgresql/data", "./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro"]
    # Over TCP, which is closed while the databases are being made.
    healthcheck: {test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres], interval: 5s, start_period: 60s}

  temporal-schema:
    <<: *temporal-setup
    entrypoint: [sh, /temporal-setup.sh, schema]
    environment: {SQL_PASSWORD: "${TEMPORAL_DATABASE_PASSWORD}"}
    depends_on: {postgres: {condition: service_healthy}}
  # It has no authentication, so its port is not published.
  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DATABASE_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      LOG_LEVEL: warn
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/stoker.yaml
    volumes: ["./temporal.yaml:/etc/temporal/stoker.yaml:ro"]
    healthcheck: {test: [CMD, nc, -z, 127.0.0.1, "7233"], interval: 5s, start_period: 60s}
    depends_on: {temporal-schema: {condition: service_completed_successfully}}
  temporal-namespace:
    <<: *temporal-setup
    entrypoint: [sh, /temporal-setup.sh, namespace]
    # gRPC's own resolver stalls on a host with no outside DNS.
    environment: {TEMPORAL_ADDRESS: "passthrough:///temporal:7233"}
    depends_on: {temporal: {condition: service_healthy}}
  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment: {TEMPORAL_ADDRESS: "temporal:7233", TEMPORAL_DEFAULT_NAMESPACE: stoker}
    ports: ["127.0.0.1:8233:8080"]
    depends_on: {temporal: {condition: service_healthy}}

  # Only its S3 port checks keys, so the master, the volumes and the filer stay on loopback.
  s3:
    # Before 4.18, conditional writes that arrive together all succeed. The ledger of landings needs just one to.
    image: &seaweedfs chrislusf/seaweedfs:4.18
    command:
      - server
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    restart: unless-stopped
    environment: {AWS_ACCESS_KEY_ID: stoker, AWS_SECRET_ACCESS_KEY: "${S3_SECRET_KEY}"}
    volumes: ["s3:/data"]
    healthcheck: {test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"], interval: 5s, start_period: 90s}
  s3-bucket:
    image: *seaweedfs
    network_mode: service:s3
    restart: on-failure
    entrypoint: [sh, /s3-setup.sh]
    volumes: ["./s3-setup.sh:/s3-setup.sh:ro"]
    depends_on: {s3: {condition: service_healthy}}

volumes:
  api:
  postgres:
  s3:
  home-1:
  socket-1:
  docker-1:
  home-2:
  socket-2:
  docker-2:
