# From ImageNet weights to a counter.
name: accurate
out: ../../../runs/accurate-1
network:
  backbone: resnet18.tv_in1k
  levels: [layer2, layer3.0, layer3]
  width: 64
  block_width: 48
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
    weight: 0.35  # or its dense crops drown the rest
    zoom: [0.7, 1.7]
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
  {near_head: 0.55, damage: 0.45, grey: 0.1, shade: 0.12, hair: 0.5, scenery: 0.08, stripes: 0.04, tilt_degrees: 10}
batch: 12
validation:
  ShanghaiTech B: {path: ../../../data/ShanghaiTech/part_B_final}
  ShanghaiTech A: {path: ../../../data/ShanghaiTech/part_A_final}
  empty: {path: ../../../data/empty}
  Mall: {path: ../../../data/Mall, split: train, every: 10}
  Beijing-BRT: {path: ../../../data/Beijing-BRT, split: train, every: 10}
validate_every: 10000
threads: 1
schedule: {steps: 4300, rate: 0.0005, decay: 0.75}
export: false
