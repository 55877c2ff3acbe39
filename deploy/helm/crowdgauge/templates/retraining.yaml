{{- with dig "retraining" "schedule" "" .Values.config }}
{{- $name := include "crowdgauge.name" $ }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ trunc 44 $name | trimSuffix "-" }}-retrain
  labels: {{- include "crowdgauge.labels" $ | nindent 4 }}
spec:
  schedule: {{ quote . }}
  timeZone: {{ $.Values.config.timezone | default "Etc/UTC" | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        spec:
          restartPolicy: Never
          {{- include "crowdgauge.pod" $ | nindent 10 }}
          affinity:
            podAffinity:
              {{- /* The labels are on shard 0's volume, which only one machine may mount. */}}
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels: {{- include "crowdgauge.labels" $ | nindent 22 }}
                      crowdgauge/shard: "0"
          containers:
            - name: retrain
              image: {{ required "retraining.image: name an image that was built with EXTRAS=train" $.Values.retraining.image | quote }}
              args: [retrain, /site/site.yaml]
              resources: {{ toJson $.Values.retraining.resources }}
              {{- include "crowdgauge.container" (list $ 0) | nindent 14 }}
          {{- include "crowdgauge.volumes" (list $ 0) | nindent 10 }}
{{- end }}
