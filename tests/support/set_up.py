"""Gives pytest's processes the product's settings for threads and memory, before NumPy and PyTorch read them."""

from crowdgauge.process import set_up_libraries

set_up_libraries()
