# More photos of nobody. Keep it short: too many of them make unseen cameras read low.
name: fast
out: ../../../runs/fast
network:
  backbone: mobilenetv4_conv_small.e2400_r224_in1k
  levels: [blocks.1, blocks.2, blocks.3.1]
frozen_through: blocks.0
fixed_statistics: true
mix_styles: 0.5
data:
  - path: ../../../data/ShanghaiTech/part_B_final
    share: 44
    zoom: [0.75, 1.4]
    credit: &shanghaitech >-
      ShanghaiTech, labelled by Zhang, Zhou, Chen, Gao and Ma (CVPR 2016). Their repository is
      BSD 2-Clause and does not say whether that covers the images.
  - path: ../../../data/ShanghaiTech/part_B_final
    share: 17
    weight: 1.6
    zoom: [1.4, 2.4]
    credit: *shanghaitech
  - path: ../../../data/ShanghaiTech/part_A_final
    share: 28
    weight: 0.42  # or its dense crops drown the rest
    zoom: [0.7, 1.5]
    credit: *shanghaitech
  - path: ../../../data/empty
    share: 12
    weight: 2.5
    zoom: [0.4, 1.6]
    credit: Photos with no people, from Poly Haven (CC0) and from Flickr through COCO (CC BY).
  - path: ../../../data/simulated
    split: all-fit
    share: 6
    weight: 0.8
    zoom: [0.6, 1.6]
    credit: crowdgauge simulate --frames 360 (Apache-2.0).
crops:
  near_head: 0.55
  near_clutter: 0.4
  damage: 0.35
  grey: 0.14
  recolour: 0.15
  skew: 0.3
  shade: 0.12
  hair: 0.6
  scenery: 0.06
  stripes: 0.04
  tilt_degrees: 10
validation:
  ShanghaiTech B: {path: ../../../data/ShanghaiTech/part_B_final}
  ShanghaiTech A: {path: ../../../data/ShanghaiTech/part_A_final}
  empty: {path: ../../../data/empty}
  Mall: {path: ../../../data/Mall, split: train, every: 3}
  Beijing-BRT: {path: ../../../data/Beijing-BRT, split: train, every: 3}
validate_every: 2000
threads: 1
seed: 7
schedule: {steps: 150, rate: 0.00006, decay: 0.9, warm_up: 10}
