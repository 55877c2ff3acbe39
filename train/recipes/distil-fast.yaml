# Goes on from the shipped `fast`, with everyday photos that the teacher labels. docs/training.md says what goes in data/.
name: fast
out: ../../runs/distil-fast
start: fast
frozen_through: blocks.0
fixed_statistics: true
mix_styles: 0.3
data:
  - path: ../../data/ShanghaiTech/part_B_final
    share: 33
    zoom: [0.75, 1.4]
    credit: &shanghaitech >-
      ShanghaiTech, labelled by Zhang, Zhou, Chen, Gao and Ma (CVPR 2016). Their repository is
      BSD 2-Clause and does not say whether that covers the images.
  - {path: ../../data/ShanghaiTech/part_B_final, share: 17, weight: 1.6, zoom: [1.4, 2.6], credit: *shanghaitech}
  # Its weight is low, or its dense crops drown the rest.
  - {path: ../../data/ShanghaiTech/part_A_final, share: 21, weight: 0.42, zoom: [0.7, 1.5], credit: *shanghaitech}
  - path: ../../data/photos
    labels: teacher
    input_pixels: 140000
    share: 22
    weight: 1.5
    zoom: [0.65, 2.2]
    credit: >-
      Everyday photos from ImageNet, whose terms of access allow non-commercial research, and from Flickr through COCO,
      under Creative Commons licences.
  - path: ../../data/empty
    share: 2
    zoom: [0.4, 1.6]
    credit: Photos with no people, from Poly Haven (CC0) and from Flickr through COCO (CC BY).
  - path: ../../data/simulated
    split: all-fit
    share: 5
    weight: 0.8
    zoom: [0.6, 1.6]
    credit: crowdgauge simulate --frames 360 (Apache-2.0).
crops:
  near_head: 0.6
  near_clutter: 0.4
  damage: 0.35
  grey: 0.16
  recolour: 0.12
  skew: 0.3
  shade: 0.12
  hair: 0.5
  scenery: 0.08
  stripes: 0.02
  tilt_degrees: 10
validation:
  ShanghaiTech B: {path: ../../data/ShanghaiTech/part_B_final}
  ShanghaiTech A: {path: ../../data/ShanghaiTech/part_A_final}
  empty: {path: ../../data/empty}
  Mall: {path: ../../data/Mall, split: train, every: 2}
  Beijing-BRT: {path: ../../data/Beijing-BRT, split: train, every: 2}
validate_every: 2000
threads: 1
seed: 8
schedule: {steps: 30000, rate: 0.0006, decay: 0.7}
