"""The model bundle: a folder in which training and serving meet."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from counting.errors import InputError
from counting.registry import ModelRegistry

FORMAT = 1
SHIPPED = Path(__file__).with_name("bundles")
CARD, WEIGHTS = "card.json", "weights.safetensors"
FP16_GRAPH, INT8_GPU_GRAPH, INT8_CPU_GRAPH = "fp16.onnx", "int8-gpu.onnx", "int8-cpu.onnx"
SITE, DATA_DIR, DATA_DIR_VARIABLE = "site", "crowdgauge-data", "CROWDGAUGE_DATA_DIR"
INPUT, OUTPUT = "rgb", "density"


@dataclass(frozen=True, slots=True)
class Bundle:
    folder: Path
    name: str
    stride: int
    checksums: dict[str, str]
    card: dict[str, Any]

    @property
    def version(self) -> str:
        """Changes whenever any graph or weight does."""
        return checksum(json.dumps(self.checksums, sort_keys=True).encode())[:12]

    def read(self, file: str) -> bytes:
        path = self.folder / file
        if not path.is_file() or checksum(content := path.read_bytes()) != self.checksums.get(file):
            raise InputError(f"{path}: missing, or not the file that {CARD} describes; copy the bundle again")
        return content


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def shipped_models() -> list[str]:
    return sorted(card.parent.name for card in SHIPPED.glob(f"*/{CARD}"))


def open_bundle(model: str | Path) -> Bundle:
    """A shipped model by name, the one that a site has promoted, or a bundle folder."""
    if model == SITE:
        registry = ModelRegistry(Path(os.environ.get(DATA_DIR_VARIABLE) or DATA_DIR))
        if not (version := registry.promotions().live):
            raise InputError(f'nothing is promoted in {registry.folder}; set {DATA_DIR_VARIABLE} to a "data_dir"')
        model = registry.folder / version
    folder = SHIPPED / model if model in shipped_models() else Path(model)
    if not (folder / CARD).is_file():
        raise InputError(f'no model "{model}": name {", ".join(shipped_models())}, or a folder with a {CARD}')
    try:
        card = json.loads((folder / CARD).read_bytes())
        if card["format"] <= FORMAT:
            return Bundle(folder, str(card["name"]), int(card["network"]["stride"]), dict(card["sha256"]), card)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / CARD}: not a model card ({type(error).__name__}: {error})") from error
    raise InputError(f"{folder}: bundle format {card['format']} needs a newer crowdgauge; this one reads {FORMAT}")
