# Half of a job for one H100, which has never been run: crowdgauge train train/recipes/gpu/*.yaml
extends: ../accurate.yaml
out: ../../../runs/gpu/accurate
compile: true
schedule: {steps: null, minutes: 10}
