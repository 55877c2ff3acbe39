# The counter and joint loss of Liu, van de Weijer and Bagdanov (CVPR 2018). The optimiser and its schedule are ours.
name: ranking-vgg16
out: ../../../runs/ranking-vgg16
network:
  {backbone: vgg16.tv_in1k, levels: [features.15, features.22, features.29], fusion: none, decoder: 3x3, stride: 16}
data:
  - {path: ../../../data/ShanghaiTech/part_B_final, zoom: [0.5, 4]}  # patches of 448 down to 56 px
ranking:
  pictures: [{path: ../../../data/unlabelled}]
  schedule: joint
  weight: 1000000  # the paper's 100, times the 100 squared by which our Euclidean loss is scaled
validation:
  B: {path: ../../../data/ShanghaiTech/part_B_final}
crops: {size: 224, near_head: 0, photometric: 0, tilt_degrees: 0, sigma: [15, 15]}
loss: euclidean
batch: 25
schedule: {steps: 20000, optimizer: adamw, learning_rate: 0.00002}
