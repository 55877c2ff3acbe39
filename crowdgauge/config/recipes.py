"""A recipe file as the stages that it stands for."""

from pathlib import Path

from counting.errors import InputError
from crowdgauge.config.document import parse_document, read_bytes
from crowdgauge.config.loading import validate
from train.recipe import Chain, Recipe, Translation


def load_stages(path: Path, in_chain: bool = False) -> list[Recipe | Translation]:
    document = parse_document(read_bytes(path), path)
    keys = document.data if isinstance(document.data, dict) else {}
    if "stages" not in keys:
        return [validate(document, Translation) if "translate" in keys else validate(document, Recipe)]
    if in_chain:
        raise InputError(f"{path}: a stage of a chain cannot be a chain")
    stages = [stage for file in validate(document, Chain).stages for stage in load_stages(file, in_chain=True)]
    if len({stage.out.resolve() for stage in stages}) < len(stages):
        raise InputError(f'{path}: two stages have the same "out"')
    if len({stage.network for stage in stages if isinstance(stage, Recipe)}) > 1:
        raise InputError(f"{path}: each counter starts from the one before, so all must have the same network")
    return stages
