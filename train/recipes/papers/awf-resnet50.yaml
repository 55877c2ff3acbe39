# AWF as published (Yang, Huang, Qin, Zheng and Fu), on ShanghaiTech A: 256 px in, 512x64x64 fused.
# An epoch is about 580 steps. The paper does not give the widths inside a block; these are ours.
name: awf-resnet50
out: ../../../runs/awf-resnet50
network:
  backbone: resnet50.a1_in1k
  levels: [layer2, layer3, layer4]
  without_stride: layer2
  fusion: awf  # for BUF: fusion buf, stride 16. For the bare backbone: fusion none, stride 16
  stride: 4
  width: 512
  block_width: 128
  attention_width: 128
  block_relu: false
data:
  - {path: ../../../data/ShanghaiTech/part_A_final}
validation:
  A: {path: ../../../data/ShanghaiTech/part_A_final}
tile: 256
crops: {sliding: true, photometric: 0, sigma: [2, 30]}
loss: consistency
schedule:
  {steps: 290000, optimizer: adamw, learning_rate: 0.0001, weight_decay: 0, warm_up: 0, decay: 0, factor: 0.95, factor_every: 5800}
