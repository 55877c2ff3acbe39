# Built from deploy/Dockerfile and pushed to your own registry. Required.
image: ""
imagePullSecrets: []

# A Secret of yours, whose keys become environment variables. Required.
# It needs ADMIN_TOKEN and SCRAPE_TOKEN, and REDIS_URL when there is more than one shard.
existingSecret: ""

# The site's config. Refer to secrets as "${NAME}": this becomes a ConfigMap.
config:
  history: {quota: 6GB} # which leaves room on the volume for kept frames and models
  cameras: {}

# Workers. Each has its own Deployment, Service and volume.
shards: 1
# Each shard's console as people reach it, for links.
consoleUrls: []
# Use REDIS_URL with one shard too, and not the embedded server.
externalRedis: false

# For each worker. `crowdgauge bench` estimates how many cameras that holds.
resources:
  requests: {cpu: "2", memory: 2Gi}
  limits: {cpu: "2", memory: 4Gi}
# One NVIDIA GPU for each worker. Needs the GPU image.
gpu: false

# For the CronJob, which is made if the config has retraining.schedule.
retraining:
  image: "" # built with EXTRAS=train
  resources:
    requests: {cpu: 100m, memory: 3Gi}
    limits: {cpu: "2", memory: 6Gi}

storage:
  size: 10Gi
  className: ""

nodeSelector: {}
tolerations: []
