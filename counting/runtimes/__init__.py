"""What runs a model: OpenVINO on a CPU, or TensorRT on a GPU."""
