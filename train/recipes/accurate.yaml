# A counter of 23 GMAC, from the same data as `fast`. It does not ship, and this recipe has never been run whole.
extends: fast.yaml
name: accurate
out: ../../runs/accurate
start: imagenet
network: {backbone: resnet18.tv_in1k, levels: [layer2, layer3.0, layer3], width: 64, block_width: 48}
frozen_through: maxpool
fixed_statistics: false
schedule: {steps: 20000}
