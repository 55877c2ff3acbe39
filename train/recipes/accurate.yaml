# The shipped `accurate` model. docs/training.md says what goes in data/.
stages: [accurate/1-start.yaml, accurate/2-clutter.yaml, accurate/3-colours.yaml, accurate/4-settle.yaml]
