# The last run of `accurate`, which went on from the weights before it.
extends: distil-fast.yaml
name: accurate
out: ../../runs/accurate
start: accurate
network: {backbone: resnet18.tv_in1k, levels: [layer2, layer3.0, layer3], width: 64, block_width: 48}
frozen_through: maxpool
schedule: {learning_rate: 0.0007}
