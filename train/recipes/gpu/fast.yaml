# Half of a job for one H100, which has never been run: crowdgauge train train/recipes/gpu/*.yaml
extends: ../distil-fast.yaml
out: ../../../runs/gpu/fast
batch: 48
crops: {size: 384}
checkpoint_every: 1000
schedule: {steps: null, minutes: 10, learning_rate: 0.001, warm_up: 200}
