{{- if not .Values.config.cameras }}{{ fail "config.cameras: name at least one camera" }}{{ end }}
{{- $fixed := dict "data_dir" "/data" "console" (dict "admin_token" "${ADMIN_TOKEN}" "scrape_token" "${SCRAPE_TOKEN}") }}
{{- if include "crowdgauge.sharesRedis" . }}{{ $_ := set $fixed "redis" "${REDIS_URL}" }}{{ end }}
{{- if dig "retraining" "schedule" "" .Values.config }}{{ $_ := set $fixed "retraining" (dict "external" true) }}{{ end }}
{{- if .Values.consoleUrls }}
{{- if ne (len .Values.consoleUrls) (int .Values.shards) }}{{ fail "consoleUrls: give one for each shard" }}{{ end }}
{{- $_ := set $fixed.console "url" "${CONSOLE_URL}" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "crowdgauge.name" . }}
  labels: {{- include "crowdgauge.labels" . | nindent 4 }}
data:
  site.yaml: |
    {{- mergeOverwrite (deepCopy .Values.config) $fixed | toYaml | nindent 4 }}
