"""Cutting and changing crops on the training device. They are float tensors (crop, 3, rows, columns), from 0 to 1."""
