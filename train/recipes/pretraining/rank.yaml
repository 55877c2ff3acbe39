name: rank
out: ../../../runs/pretraining/rank
frozen_through: blocks.0
ranking:
  pictures: [{path: ../../../data/ShanghaiTech/part_B_final, split: fit}]
  schedule: only
validation:
  B: {path: ../../../data/ShanghaiTech/part_B_final}
schedule: {steps: 300, learning_rate: 0.0003}
export: false
