{{- define "crowdgauge.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* These two take the chart's root and a shard. */}}
{{- define "crowdgauge.container" -}}
{{- $root := first . }}{{ $shard := last . }}
{{- $secret := required "existingSecret: name a Secret that holds ADMIN_TOKEN and SCRAPE_TOKEN" $root.Values.existingSecret -}}
envFrom: [{secretRef: {name: {{ quote $secret }}}}]
env:
  {{- /* Named, so that a Secret without them stops the pod with a clear event. */}}
  - {name: ADMIN_TOKEN, valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: ADMIN_TOKEN}}}
  - {name: SCRAPE_TOKEN, valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: SCRAPE_TOKEN}}}
  {{- if include "crowdgauge.sharesRedis" $root }}
  - {name: REDIS_URL, valueFrom: {secretKeyRef: {name: {{ quote $secret }}, key: REDIS_URL}}}
  {{- end }}
  {{- if lt $shard (len $root.Values.consoleUrls) }}
  - {name: CONSOLE_URL, value: {{ index $root.Values.consoleUrls $shard | quote }}}
  {{- end }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: site, mountPath: /site, readOnly: true}
  - {name: data, mountPath: /data}
  - {name: tmp, mountPath: /tmp}
{{- end }}

{{- define "crowdgauge.volumes" -}}
{{- $name := include "crowdgauge.name" (first .) -}}
volumes:
  - {name: site, configMap: {name: {{ $name }}}}
  - {name: data, persistentVolumeClaim: {claimName: {{ $name }}-{{ last . }}}}
  - {name: tmp, emptyDir: {}}
{{- end }}
