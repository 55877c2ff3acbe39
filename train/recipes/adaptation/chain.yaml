# A counter for ShanghaiTech B with none of its labels: translate synthetic scenes, then train on them.
stages: [se-cyclegan.yaml, counter.yaml]
