"""Bundles that differ from the shipped one in known ways."""

import json
import math
import shutil

import numpy as np

from counting.bundle import CARD, SHIPPED, checksum
from tests.support.needs import need_module


def altered_bundle(folder, name, factor=1.0, **contents):
    """It counts about `factor` times what `fast` does. `contents` replaces files, with checksums to match."""
    need_module("onnx")
    import onnx

    shutil.copytree(SHIPPED / "fast", folder)
    for path in folder.glob("*.onnx"):
        model = onnx.load(path)
        [bias] = (each for each in model.graph.initializer if each.name == "decoder.2.bias")
        bias.raw_data = (onnx.numpy_helper.to_array(bias) + np.float32(math.log(factor))).tobytes()
        path.write_bytes(contents.get(path.stem.replace("-", "_")) or model.SerializeToString())
    card = json.loads((folder / CARD).read_bytes())
    card |= {"name": name, "sha256": {file: checksum((folder / file).read_bytes()) for file in card["sha256"]}}
    (folder / CARD).write_text(json.dumps(card))
    return folder
