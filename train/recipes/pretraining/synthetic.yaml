name: synthetic
out: ../../../runs/pretraining/synthetic
frozen_through: blocks.0
data:
  - path: ../../../data/simulated  # or GCC itself
    scenes: {levels: [1, 5], hours: [6, 20], weather: [0, 1, 5, 6], people: [10, 600]}  # the paper's filter for B
validation:
  B: {path: ../../../data/ShanghaiTech/part_B_final}
schedule: {steps: 600}
export: false
