# From ImageNet weights to a counter.
name: fast
out: ../../../runs/fast-1
network:
  backbone: mobilenetv4_conv_small.e2400_r224_in1k
  levels: [blocks.1, blocks.2, blocks.3.1]
frozen_through: blocks.0
data:
  - path: ../../../data/ShanghaiTech/part_B_final
    share: 54
    zoom: [0.7, 1.7]
    credit: &shanghaitech >-
      ShanghaiTech, labelled by Zhang, Zhou, Chen, Gao and Ma (CVPR 2016). Their repository is
      BSD 2-Clause and does not say whether that covers the images.
  - path: ../../../data/ShanghaiTech/part_A_final
    share: 29
    weight: 0.4  # or its dense crops drown the rest
    zoom: [0.7, 1.6]
    credit: *shanghaitech
  - path: ../../../data/empty
    share: 10
    weight: 2
    zoom: [0.4, 1.6]
    credit: Photos with no people, from Poly Haven (CC0) and from Flickr through COCO (CC BY).
  - path: ../../../data/simulated
    split: all-fit
    share: 7
    weight: 0.6
    zoom: [0.6, 1.3]
    credit: crowdgauge simulate --frames 360 (Apache-2.0).
validation:
  ShanghaiTech B: {path: ../../../data/ShanghaiTech/part_B_final}
  ShanghaiTech A: {path: ../../../data/ShanghaiTech/part_A_final}
  empty: {path: ../../../data/empty}
  simulated: {path: ../../../data/simulated, split: all-val, limit: 12}
schedule: {steps: 9500, rate: 0.0015, decay: 0.65}
export: false
