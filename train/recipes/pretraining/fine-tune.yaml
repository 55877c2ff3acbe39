name: fine-tune
out: ../../../runs/pretraining/fine-tune
frozen_through: blocks.0
data:
  - {path: ../../../data/ShanghaiTech/part_B_final}
validation:
  B: {path: ../../../data/ShanghaiTech/part_B_final}
schedule: {steps: 1500}
