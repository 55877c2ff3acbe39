# See docs/deployment.md. Only the console and Grafana are published, and only on loopback unless you say otherwise.
name: crowdgauge

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: json-file, options: {max-size: 10m, max-file: "5"}}

x-after-export: &after-export
  export: {condition: service_completed_successfully}

services:
  crowdgauge:
    <<: *confined
    image: crowdgauge:cpu
    pull_policy: build
    build: &build {context: ../.., dockerfile: deploy/Dockerfile, target: cpu, args: {EXTRAS: "${EXTRAS:-}"}}
    init: true
    env_file: [{path: cameras.env, required: false}]
    environment:
      REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
      ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env}
      SCRAPE_TOKEN: ${SCRAPE_TOKEN:?set it in .env}
      CONSOLE_URL: ${CONSOLE_URL:-http://127.0.0.1:8470}
    ports: ["${PUBLISH_ON:-127.0.0.1}:8470:8470"]
    volumes:
      # The folder and not the file: an editor that replaces the file would leave the old one mounted.
      - {type: bind, source: ./site, target: /site, bind: {create_host_path: false}}
      - data:/data
    networks: [default, store]
    depends_on: [redis]

  redis:
    <<: *confined
    image: redis:7.4-alpine
    user: redis
    environment:
      REDIS_PASSWORD: ${REDIS_PASSWORD:?set it in .env}
    # The password goes in on standard input, since any user of the host can read a process's arguments.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        appendonly yes
        requirepass "$$REDIS_PASSWORD"
        END
    volumes: [redis:/data]
    networks: [store]

  # Writes the three servers' files at each start, so that they always match the image.
  export:
    <<: *confined
    image: crowdgauge:export
    pull_policy: build
    build: *build
    restart: "no"
    user: "65534:65534" # that of Prometheus and Alertmanager, which alone may read the token and the receivers' URLs
    network_mode: none
    healthcheck: {disable: true}
    environment:
      CROWDGAUGE_RECEIVER_URL: ${RECEIVER_URL:?set it in .env}
      CROWDGAUGE_HEARTBEAT_URL: ${HEARTBEAT_URL:-}
      CROWDGAUGE_SCRAPE_TOKEN: ${SCRAPE_TOKEN:?set it in .env}
    command:
      - monitoring
      - export
      - /monitoring
      - --force
      - --no-grafana-rules # Prometheus evaluates them
      - --console-url=${CONSOLE_URL:-http://127.0.0.1:8470}
      - --worker=crowdgauge:8470
      - --alertmanager=alertmanager:9093
      - --prometheus-url=http://prometheus:9090
    volumes: [monitoring:/monitoring]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.5
    user: "65534:65534"
    command:
      - --config.file=/monitoring/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=35d
    volumes: ["monitoring:/monitoring:ro", prometheus:/prometheus]
    depends_on: *after-export

  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.28.1
    user: "65534:65534"
    command:
      - --config.file=/monitoring/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
    volumes: ["monitoring:/monitoring:ro", alertmanager:/alertmanager]
    depends_on: *after-export

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_PATHS_PROVISIONING: /monitoring/grafana/provisioning
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /monitoring/grafana/dashboards/crowdgauge-control-room.json
      # Each of these would call a server on the internet.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    ports: ["${PUBLISH_ON:-127.0.0.1}:3000:3000"]
    volumes: ["monitoring:/monitoring:ro", grafana:/var/lib/grafana]
    depends_on: *after-export

networks:
  store: {internal: true}

volumes: {data: {}, redis: {}, monitoring: {}, prometheus: {}, alertmanager: {}, grafana: {}}
