# The shipped `fast` model. docs/training.md says what goes in data/.
stages:
  - fast/1-start.yaml
  - fast/2-harder.yaml
  - fast/3-hair.yaml
  - fast/4-stripes.yaml
  - fast/5-clutter.yaml
  - fast/6-colours.yaml
  - fast/7-settle.yaml
  - fast/8-empty.yaml
