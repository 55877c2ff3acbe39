# Crops of people rather than of clutter, which makes unseen cameras read low.
name: accurate
out: ../../../runs/accurate
network:
  backbone: resnet18.tv_in1k
  levels: [layer2, layer3.0, layer3]
  width: 64
  block_width: 48
mix_styles: 0.5
frozen_through: layer1
data:
  - path: ../../../data/ShanghaiTech/part_B_final
    share: 44
    zoom: [0.75, 1.4]
    credit: &shanghaitech >-
      ShanghaiTech, labelled by Zhang, Zhou, Chen, Gao and Ma (CVPR 2016). Their repository is
      BSD 2-Clause and does not say whether that covers the images.
  - path: ../../../data/ShanghaiTech/part_B_final
    share: 15
    weight: 1.6
    zoom: [1.4, 2.4]
    credit: *shanghaitech
  - path: ../../../data/ShanghaiTech/part_A_final
    share: 27
    weight: 0.45  # or its dense crops drown the rest
    zoom: [0.7, 1.5]
    credit: *shanghaitech
  - path: ../../../data/empty
    share: 7
    weight: 1.5
    zoom: [0.4, 1.6]
    credit: Photos with no people, from Poly Haven (CC0) and from Flickr through COCO (CC BY).
  - path: ../../../data/simulated
    split: all-fit
    share: 7
    weight: 0.7
    zoom: [0.6, 1.6]
    credit: crowdgauge simulate --frames 360 (Apache-2.0).
crops:
  near_head: 0.75
  near_clutter: 0.15
  damage: 0.42
  grey: 0.14
  recolour: 0.3
  skew: 0.3
  shade: 0.12
  hair: 0.7
  scenery: 0.06
  stripes: 0.04
  tilt_degrees: 10
validation:
  ShanghaiTech B: {path: ../../../data/ShanghaiTech/part_B_final}
  ShanghaiTech A: {path: ../../../data/ShanghaiTech/part_A_final}
  empty: {path: ../../../data/empty}
  Mall: {path: ../../../data/Mall, split: train, every: 10}
  Beijing-BRT: {path: ../../../data/Beijing-BRT, split: train, every: 10}
validate_every: 10000
threads: 1
seed: 3
schedule: {steps: 600, rate: 0.00015, decay: 0.9, warm_up: 20, average: 0.99}
