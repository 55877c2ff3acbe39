# The teacher, on a GPU. The shipped weights came from an earlier form of this code, with these data and this schedule.
name: teacher
out: ../../runs/teacher
teacher: true
data:
  - path: ../../data/ShanghaiTech/part_B_final
    share: 42
    zoom: [0.6, 2.2]
    credit: &shanghaitech >-
      ShanghaiTech, labelled by Zhang, Zhou, Chen, Gao and Ma (CVPR 2016). Their repository is
      BSD 2-Clause and does not say whether that covers the images.
  - {path: ../../data/ShanghaiTech/part_A_final, share: 38, zoom: [0.65, 1.7], credit: *shanghaitech}
  - path: ../../data/COCO-heads
    split: train
    input_pixels: 280000
    share: 13
    zoom: [0.35, 2]
    credit: Flickr photos through COCO (Lin et al., ECCV 2014), with heads placed by rule from its keypoints (CC BY 4.0).
  - path: ../../data/empty
    share: 3
    zoom: [0.4, 1.6]
    credit: Photos with no people, from Poly Haven (CC0) and from Flickr through COCO (CC BY).
  - path: ../../data/simulated
    split: all-fit
    share: 4
    zoom: [0.6, 1.6]
    credit: crowdgauge simulate --frames 360 (Apache-2.0).
crops:
  {size: 384, near_head: 0, any_angle: 0.06, photometric: 0.55, grey: 0.1, recolour: 0.1, sharpen: 0.15, shade: 0.1,
   hair: 0.18, sigma: [3, 12]}
validation:
  ShanghaiTech B: {path: ../../data/ShanghaiTech/part_B_final}
  ShanghaiTech A: {path: ../../data/ShanghaiTech/part_A_final}
  empty: {path: ../../data/empty}
loss: weighted-poisson
batch: 24
checkpoint_every: 500
schedule: {steps: 3700, optimizer: adamw, learning_rate: 0.0004, weight_decay: 0.05, clip: 5, warm_up: 150, average: 0}
