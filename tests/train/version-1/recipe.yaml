# Version 1 of the trainer ran this on `crowdgauge simulate scenes --frames 10 --seed 5`, and wrote what is in run/.
name: tiny
out: run
start: random
network:
  {backbone: mobilenetv4_conv_small_035, levels: [blocks.0.1, blocks.1.0, blocks.1.1], stride: 4, width: 8, block_width: 4, attention_width: 2}
frozen_through: bn1
data: [{path: scenes, split: all-fit}]
validation: {scenes: {path: scenes, split: all-val}}
crops: {size: 64, damage: 0.2}
batch: 4
threads: 1
schedule: {steps: 3, rate: 0.002}
