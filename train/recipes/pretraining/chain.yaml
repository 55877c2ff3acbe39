# Ranking pretraining, then synthetic pretraining, then fine-tuning on real labels.
stages: [rank.yaml, synthetic.yaml, fine-tune.yaml]
