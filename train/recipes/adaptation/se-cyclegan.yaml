name: se-cyclegan
out: ../../../runs/adaptation/se-cyclegan
translate:
  synthetic:
    path: ../../../data/simulated  # or GCC itself
    split: train
    scenes: {levels: [1, 5], hours: [6, 20], weather: [0, 1, 5, 6], people: [10, 600]}
  real: [{path: ../../../data/ShanghaiTech/part_B_final, split: fit}]
  # Sized for a CPU. CycleGAN's own, the defaults, are width 64, 9 residuals and size 256.
  width: 16
  residuals: 4
  size: 128
  ssim_weight: 10
schedule: {steps: 4000, learning_rate: 0.0002, warm_up: 0, decay: 0.5}
