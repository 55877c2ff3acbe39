# Half of a job for one H100, which has never been run: crowdgauge train train/recipes/gpu/*.yaml
extends: ../fast.yaml
out: ../../../runs/gpu/fast
compile: true
schedule: {steps: null, minutes: 10}
