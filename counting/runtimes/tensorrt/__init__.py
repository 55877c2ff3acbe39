"""Counting on an NVIDIA GPU, with TensorRT 11."""
