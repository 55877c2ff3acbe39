"""What a training recipe may say."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from counting.schema import LocalPath, Strict

Fraction = Annotated[float, Field(ge=0, le=1)]


class Network(Strict):
    backbone: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    levels: tuple[str, str, str] = ("blocks.1", "blocks.2", "blocks.3.1")  # backbone modules, shallow to deep
    stride: Literal[4, 8, 16] = 8
    width: PositiveInt = 48
    block_width: PositiveInt = 32
    attention_width: PositiveInt = 8


class Source(Strict):
    path: LocalPath
    split: str = "fit"
    share: PositiveFloat = 1  # of the crops
    weight: PositiveFloat = 1  # of each crop's loss
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.7, 1.5)
    credit: str = ""  # authors and terms, for the model card


class Validation(Strict):
    path: LocalPath
    split: str = "val"
    limit: PositiveInt | None = None


class Crops(Strict):
    size: Annotated[int, Field(ge=64, multiple_of=32)] = 256
    near_head: Fraction = 0.3
    damage: Fraction = 0.4
    tilt_degrees: Annotated[float, Field(ge=0)] = 8
    sigma: tuple[PositiveFloat, PositiveFloat] = (4, 8)


class Schedule(Strict):
    steps: PositiveInt
    optimizer: Literal["muon", "adamw"] = "muon"
    rate: PositiveFloat = 1e-3
    weight_decay: Annotated[float, Field(ge=0)] = 0.02
    clip: PositiveFloat = 100  # the gradient's largest norm
    warm_up: NonNegativeInt = 60
    decay: Fraction = 0.7  # the last part of the run, over which the rate falls to zero
    average: Annotated[float, Field(ge=0, lt=1)] = 0.995


class Recipe(Strict):
    name: Annotated[str, Field(pattern=r"^[\w.-]+$")]
    out: LocalPath
    seed: NonNegativeInt = 0
    network: Network = Network()
    start: str = "imagenet"  # imagenet | random | a model to go on from
    frozen_through: str | None = None  # the backbone does not learn up to this module
    data: Annotated[tuple[Source, ...], Field(min_length=1)]
    validation: Annotated[dict[str, Validation], Field(min_length=1)]
    crops: Crops = Crops()
    batch: Annotated[int, Field(ge=2)] = 16
    schedule: Schedule
    checkpoint_every: PositiveInt = 100
    validate_every: PositiveInt = 2000
    threads: PositiveInt | None = None
    workers: NonNegativeInt = 0  # processes that cut crops; 0 cuts them in the trainer

    @property
    def checkpoint(self) -> Path:
        return self.out / "checkpoint.safetensors"

    @property
    def digest(self) -> str:
        """Identifies what a checkpoint cannot be resumed without. The schedule and the data may change."""
        fixed = self.model_dump_json(include={"network": True, "frozen_through": True, "schedule": {"optimizer"}})
        return hashlib.sha256(fixed.encode()).hexdigest()
