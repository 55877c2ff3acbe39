{{- define "crowdgauge.name" -}}
{{ contains "crowdgauge" .Release.Name | ternary .Release.Name (printf "%s-crowdgauge" .Release.Name) | trunc 58 | trimSuffix "-" }}
{{- end }}

{{- define "crowdgauge.labels" -}}
app.kubernetes.io/name: crowdgauge
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Shards pass alert levels to each other through Redis, so they must share one. */}}
{{- define "crowdgauge.sharesRedis" -}}
{{ if or .Values.externalRedis (gt (int .Values.shards) 1) }}true{{ end }}
{{- end }}
