# BUF on VGG-16, with five-fold cross-validation on UCF_CC_50. An epoch is about 90 steps.
name: buf-vgg16-ucf
out: ../../../runs/buf-vgg16-ucf
network:
  backbone: vgg16.tv_in1k
  levels: [features.15, features.22, features.29]
  fusion: buf
  stride: 16
  block_width: 128
  attention_width: 128
  block_relu: false
cross_validate: true
data:
  - {path: ../../../data/UCF_CC_50, split: "without-fold-{fold}"}
validation:
  UCF_CC_50: {path: ../../../data/UCF_CC_50, split: "fold-{fold}"}
tile: 256
crops: {sliding: true, photometric: 0, sigma: [2, 30]}
loss: consistency
schedule:
  {steps: 45000, optimizer: adamw, learning_rate: 0.0001, weight_decay: 0, warm_up: 0, decay: 0, factor: 0.95, factor_every: 900}
export: false
