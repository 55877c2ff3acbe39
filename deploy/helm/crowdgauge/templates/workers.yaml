{{- $resources := deepCopy .Values.resources }}
{{- if .Values.gpu }}{{ $resources = merge $resources (dict "limits" (dict "nvidia.com/gpu" 1)) }}{{ end }}
{{- range $shard := until (int .Values.shards) }}
{{- $name := printf "%s-%d" (include "crowdgauge.name" $) $shard }}
{{- $labels := printf "%s\ncrowdgauge/shard: \"%d\"" (include "crowdgauge.labels" $) $shard }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: 1
  strategy:
    type: Recreate {{- /* two workers must not share one shard's alert record */}}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        {{- /* Cameras and limits are reloaded while running. Only the other keys are worth a restart. */}}
        crowdgauge/restart-on: {{ omit $.Values.config "name" "timezone" "defaults" "cameras" "camera_networks" "plans" "areas" | toJson | sha256sum | quote }}
    spec:
      {{- include "crowdgauge.pod" $ | nindent 6 }}
      containers:
        - name: crowdgauge
          image: {{ required "image: name the image that you built and pushed" $.Values.image | quote }}
          args: [run, /site/site.yaml, --shard, "{{ $shard }}/{{ int $.Values.shards }}", --listen, "0.0.0.0:8470"]
          ports: [{name: http, containerPort: 8470}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          resources: {{ toJson $resources }}
          {{- include "crowdgauge.container" (list $ $shard) | nindent 10 }}
      {{- include "crowdgauge.volumes" (list $ $shard) | nindent 6 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports: [{name: http, port: 8470, targetPort: http}]
  publishNotReadyAddresses: true {{- /* a stuck worker's metrics say what is wrong with it */}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep {{- /* it holds the alerts that stand, and those not yet delivered */}}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ quote $.Values.storage.size }}}}
  {{- with $.Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
