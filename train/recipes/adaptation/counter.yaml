name: adapted
out: ../../../runs/adaptation/counter
frozen_through: blocks.0
data:
  - {path: ../../../runs/adaptation/se-cyclegan/translated, split: train}
validation:
  B: {path: ../../../data/ShanghaiTech/part_B_final}
schedule: {steps: 600}
