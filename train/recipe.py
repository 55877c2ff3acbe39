"""What a recipe may say."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

from counting.bundle import CARD, open_bundle, shipped_models
from counting.schema import LocalPath, Strict, beside_file
from counting.sizing import STANDARD_PIXELS
from train.teacher.windows import WINDOW

Fraction = Annotated[float, Field(ge=0, le=1)]
CropSide = Annotated[int, Field(ge=64, le=2048, multiple_of=32)]
FRESH_STARTS = ("imagenet", "random")
NOT_FOR_TEACHER = ("network", "start", "frozen_through", "fixed_statistics", "ranking", "imitation", "cross_validate")
PICTURE_MEMORY_GB, RANKING_WEIGHT = 8, 1000


def _name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name):
        raise ValueError('use only letters, digits, ".", "-" and "_", with no spaces')
    return name


def _start(start: str, info: ValidationInfo) -> str:
    return start if start in (*FRESH_STARTS, *shipped_models()) else str(beside_file(Path(start), info))


class Network(Strict):
    backbone: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    levels: tuple[str, str, str] = ("blocks.1", "blocks.2", "blocks.3.1")  # backbone modules, shallow to deep
    without_stride: str | None = None  # a backbone module that is to keep its input's size
    fusion: Literal["awf", "buf", "none"] = "awf"
    decoder: Literal["1x1", "3x3"] = "1x1"
    stride: Annotated[int, Field(ge=2, le=32)] = 8  # of the output: AWF's first level, or else the last
    width: PositiveInt = 48
    block_width: PositiveInt = 32
    attention_width: PositiveInt = 8
    block_relu: bool = True


class SceneFilter(Strict):
    """Keeps the frames of a GCC-like set that resemble the target. Ranges include both ends."""

    levels: tuple[int, int] = (0, 8)
    hours: tuple[int, int] = (0, 23)
    weather: tuple[int, ...] = tuple(range(7))
    people: tuple[int, int] = (0, 10**6)


class Pictures(Strict):
    path: LocalPath
    split: str | None = None  # of a labelled set, whose labels go unused; otherwise any pictures and videos
    input_pixels: PositiveInt = STANDARD_PIXELS  # the area to which pictures are scaled


class Labelled(Strict):
    path: LocalPath
    split: str = "fit"
    every: PositiveInt = 1  # 10 keeps a tenth of the pictures
    scenes: SceneFilter | None = None
    labels: Literal["own", "teacher"] = "own"  # the teacher labels any folder of pictures
    label_pixels: PositiveInt | None = None  # the area at which the teacher sees them; by default `input_pixels`
    people: tuple[int, int] | None = None  # keeps the pictures whose number of heads is in this range, ends included
    input_pixels: PositiveInt = STANDARD_PIXELS  # the area to which pictures are scaled


class Source(Labelled):
    share: PositiveFloat = 1  # of the crops
    weight: PositiveFloat = 1  # of each crop's loss
    gain: PositiveFloat = 1  # of its targets: a network that learns from crops reads whole pictures a little low
    zoom: tuple[PositiveFloat, PositiveFloat] = (0.7, 1.5)
    credit: str = ""  # authors and terms, for the model card


class Validation(Labelled):
    split: str = "val"
    limit: PositiveInt | None = None


class Crops(Strict):
    size: CropSide = 256
    sliding: bool = False  # windows that overlap by half, only flipped, instead of random warps
    # Bilinear sampling is softer than a frame, and bicubic is sharper. With only one of them, frames read high or low.
    bicubic: Fraction = 0.5
    near_head: Fraction = 0.3
    near_clutter: Fraction = 0  # of the other crops: on fine detail with nobody in it, such as foliage
    # In other light, through a poor lens, sensor and codec.
    photometric: Fraction = Field(default=0.4, validation_alias=AliasChoices("photometric", "damage"))
    grey: Fraction = 0  # as from an infrared camera, besides those that `photometric` leaves grey
    recolour: Fraction = 0  # in false colours and tones
    sharpen: Fraction = 0
    skew: Fraction = 0  # sheared and foreshortened, as from a steeper camera
    shade: Fraction = 0  # partly in deep shadow
    hair: Fraction = 0  # with patches in which dark things are pale
    scenery: Fraction = 0  # partly hidden by a crop that has no people
    stripes: Fraction = 0  # partly hidden by fine stripes
    any_angle: Fraction = 0  # rotated by any angle, and not only tilted
    tilt_degrees: NonNegativeFloat = 8
    sigma: tuple[PositiveFloat, PositiveFloat] = (4, 8)  # the limits of an adaptive Gaussian; equal for a fixed one


class Ranking(Strict):
    pictures: Annotated[tuple[Pictures, ...], Field(min_length=1)]
    schedule: Literal["joint", "alternate", "only"] = "joint"
    weight: PositiveFloat = RANKING_WEIGHT
    batch: PositiveInt = 5  # pictures, each of which gives five crops
    size: CropSide = 224
    alternate_every: PositiveInt = 300


class Schedule(Strict):
    """A run ends when its steps or its minutes are spent."""

    steps: PositiveInt | None = None
    minutes: PositiveFloat | None = None  # on the wall clock, with compiling and validation, over all resumptions
    min_steps: PositiveInt = 1  # that are taken, even if the minutes run out
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: PositiveFloat = Field(default=1e-3, validation_alias=AliasChoices("learning_rate", "rate"))
    weight_decay: NonNegativeFloat = 0.02
    clip: PositiveFloat = 100  # the gradient's largest norm
    warm_up: NonNegativeInt = 60
    decay: Fraction = 0.7  # the last part of the run, over which the learning rate falls
    floor: Fraction = 0  # the share of the learning rate to which it falls
    factor: Annotated[float, Field(gt=0, le=1)] = 1  # by which it also drops, every `factor_every` steps
    factor_every: PositiveInt = 1000
    average: Annotated[float, Field(ge=0, lt=1)] = 0.995

    @model_validator(mode="after")
    def _has_budget(self) -> Self:
        if not (self.steps or self.minutes):
            raise ValueError('give "steps", "minutes" or both')
        return self


class Run(Strict):
    """What any recipe that trains has."""

    UNCHANGEABLE: ClassVar[set[str]] = set()

    name: Annotated[str, AfterValidator(_name)]
    out: LocalPath
    seed: NonNegativeInt = 0
    schedule: Schedule
    checkpoint_every: PositiveInt = 100
    threads: PositiveInt | None = None
    picture_memory_gb: NonNegativeFloat = PICTURE_MEMORY_GB  # on the device; pictures beyond it are read each time

    @property
    def checkpoint(self) -> Path:
        return self.out / "checkpoint.safetensors"

    @property
    def digest(self) -> str:
        """Identifies what a checkpoint cannot be resumed without. The schedule and the data may change."""
        fixed = self.model_dump_json(include=self.UNCHANGEABLE, exclude_defaults=True) + self.schedule.optimizer
        return hashlib.sha256(fixed.encode()).hexdigest()


class Recipe(Run):
    UNCHANGEABLE: ClassVar[set[str]] = {"network", "frozen_through", "teacher", "imitation"}

    teacher: bool = False  # train the teacher, and not `network`
    network: Network = Network()  # by default that of `start`, if it is a model
    start: Annotated[str, AfterValidator(_start)] = "imagenet"  # or random, a model, or another run's `out`
    frozen_through: str | None = None  # the backbone does not learn up to this module
    fixed_statistics: bool = False  # batch normalisation works as it does when served
    mix_styles: Fraction = 0  # of the crops, whose features take on another's statistics where the frozen layers end
    data: tuple[Source, ...] = ()
    ranking: Ranking | None = None
    validation: Annotated[dict[str, Validation], Field(min_length=1)]
    tile: CropSide | None = None  # validate as the sum of tiles of this size, and not on whole pictures
    crops: Crops = Crops()
    loss: Literal["poisson", "weighted-poisson", "euclidean", "consistency"] = "poisson"
    imitation: NonNegativeFloat = 0  # the weight of a loss for features that are unlike the teacher's
    batch: Annotated[int, Field(ge=2)] = 16
    validate_every: PositiveInt = 2000
    cross_validate: bool = False  # five runs, in which "{fold}" in a split is 0 to 4
    compile: bool | None = None  # with torch.compile; by default only on a GPU
    export: bool = True

    @property
    def bundle(self) -> Path:
        return self.out / "bundle"

    @property
    def scores(self) -> Path:
        return self.out / "scores.json"

    @model_validator(mode="before")
    @classmethod
    def _takes_network_of_start(cls, keys: Any, info: ValidationInfo) -> Any:
        if isinstance(keys, dict) and isinstance(keys.get("start"), str) and not keys.get("teacher"):
            start = _start(keys["start"], info)
            if start in shipped_models() or Path(start, CARD).is_file():
                return {"network": open_bundle(start).card["network"]} | keys
        return keys

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if bool(self.data) == (self.ranking is not None and self.ranking.schedule == "only"):
            raise ValueError('give "data", except when the ranking schedule is "only"')
        if self.mix_styles and not self.frozen_through:
            raise ValueError('"mix_styles" needs "frozen_through"')
        if self.ranking and self.ranking.schedule == "alternate" and not self.schedule.steps:
            raise ValueError('the ranking schedule "alternate" needs "schedule.steps"')
        if self.teacher:
            if self.crops.size != WINDOW:
                raise ValueError(f'the teacher needs "crops.size" to be {WINDOW}')
            if unused := [key for key in NOT_FOR_TEACHER if getattr(self, key) != Recipe.model_fields[key].default]:
                raise ValueError(f'the teacher has no use for "{unused[0]}"')
        return self


class Translate(Strict):
    synthetic: Labelled
    real: Annotated[tuple[Pictures, ...], Field(min_length=1)]
    width: PositiveInt = 64
    residuals: PositiveInt = 9
    size: CropSide = 256
    batch: PositiveInt = 1
    cycle_weight: PositiveFloat = 10
    identity_weight: NonNegativeFloat = 5  # a picture that is already in a generator's domain must stay as it is
    ssim_weight: NonNegativeFloat = 2  # our choice: we found no published value. 0 is plain CycleGAN


class Translation(Run):
    UNCHANGEABLE: ClassVar[set[str]] = {"translate"}

    translate: Translate


class Chain(Strict):
    stages: Annotated[tuple[LocalPath, ...], Field(min_length=1)]  # each counter starts from the one before
