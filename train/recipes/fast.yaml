# Trains `fast` further. Its last run had this network, these sets and as many steps; the other settings were not kept.
# docs/training.md says what goes in data/.
name: fast
out: ../../runs/fast
start: fast
network: {levels: [blocks.1, blocks.2, blocks.3.5]}
frozen_through: bn1
fixed_statistics: true
mix_styles: 0.2
imitation: 30
data:
  - &streets
    path: ../../data/ShanghaiTech/part_B_final
    share: 29
    gain: 1.03
    zoom: [0.7, 1.4]
    credit: &shanghaitech >-
      ShanghaiTech, labelled by Zhang, Zhou, Chen, Gao and Ma (CVPR 2016). Their repository is
      BSD 2-Clause and does not say whether that covers the images.
  - {<<: *streets, share: 15, weight: 1.6, zoom: [1.4, 2.6]}
  # Its weight is low, or its dense crops drown the rest.
  - {path: ../../data/ShanghaiTech/part_A_final, share: 22, weight: 0.45, gain: 1.02, zoom: [0.65, 1.7], credit: *shanghaitech}
  - &photos
    path: ../../data/photos
    labels: teacher
    input_pixels: 140000
    share: 18
    weight: 2.5
    zoom: [0.7, 2.8]
    credit: >-
      Everyday photos from ImageNet, whose terms of access allow non-commercial research, and from Flickr through COCO,
      under Creative Commons licences.
  - {<<: *photos, people: [1, 10000], share: 10, weight: 2, zoom: [0.45, 1.8]}
  - path: ../../data/empty
    share: 3
    weight: 1.5
    zoom: [0.4, 1.6]
    credit: Photos with no people, from Poly Haven (CC0) and from Flickr through COCO (CC BY).
  - &simulated
    path: ../../data/simulated
    split: all-fit
    share: 4
    weight: 0.8
    zoom: [0.45, 1.6]
    credit: crowdgauge simulate --frames 360 (Apache-2.0).
  - {<<: *simulated, people: [0, 25], share: 3, weight: 3}
batch: 48
crops:
  {size: 384, near_head: 0.4, near_clutter: 0.4, any_angle: 0.12, tilt_degrees: 10, skew: 0.3, scenery: 0.06,
   stripes: 0.02, photometric: 0.35, grey: 0.16, recolour: 0.12, sharpen: 0.08, shade: 0.12, hair: 0.25,
   bicubic: 0}  # the gains above were chosen without it
validation:
  ShanghaiTech B: {path: ../../data/ShanghaiTech/part_B_final}
  ShanghaiTech A: {path: ../../data/ShanghaiTech/part_A_final}
  empty: {path: ../../data/empty}
  photos of nobody: {path: ../../data/photos, labels: teacher, label_pixels: 140000, people: [0, 0]}
  Mall: {path: ../../data/Mall, split: train}
  Beijing-BRT: {path: ../../data/Beijing-BRT, split: train}
checkpoint_every: 500
picture_memory_gb: 16
compile: false
seed: 12
schedule: {steps: 4000, learning_rate: 0.001, warm_up: 200, decay: 0.8, average: 0.998}
