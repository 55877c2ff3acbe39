"""A recipe file as the stages that it stands for."""

from pathlib import Path
from typing import Any

from counting.errors import InputError
from crowdgauge.config.document import parse_document, read_bytes
from crowdgauge.config.loading import validate
from train.recipe import Chain, Recipe, Translation

MERGED_KEYS = ("network", "crops", "schedule", "ranking", "translate")  # of a recipe that `extends` another


def load_stages(path: Path, named_by: tuple[Path, ...] = ()) -> list[Recipe | Translation]:
    """`named_by` holds the files through which this one was reached."""
    if path.resolve() in named_by:
        raise InputError(f'{path}: it names itself, through "extends" or "stages"')
    document = parse_document(read_bytes(path), path)
    keys = document.data if isinstance(document.data, dict) else {}
    way_here = (*named_by, path.resolve())
    if "stages" in keys:
        if named_by:
            raise InputError(f"{path}: a chain cannot be a stage of another, and cannot be extended")
        stages = [stage for file in validate(document, Chain).stages for stage in load_stages(file, way_here)]
        _check_chain(path, stages)
        return stages
    if "extends" in keys:
        if not isinstance(name := keys.pop("extends"), str):
            raise InputError(f"{path}:{document.lines['extends',]}: extends: expected the name of one recipe file")
        [base] = load_stages(path.parent / name, way_here)
        document.data = keys = _extended(base.model_dump(exclude_unset=True), keys)
    return [validate(document, Translation) if "translate" in keys else validate(document, Recipe)]


def _extended(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = base | changes
    for key in MERGED_KEYS:
        if isinstance(base.get(key), dict) and isinstance(changes.get(key), dict):
            merged[key] = base[key] | changes[key]
    return merged


def _check_chain(path: Path, stages: list[Recipe | Translation]) -> None:
    if len({stage.out.resolve() for stage in stages}) < len(stages):
        raise InputError(f'{path}: two stages have the same "out"')
    counters = [stage for stage in stages if isinstance(stage, Recipe)]
    if any("network" in stage.model_fields_set and stage.network != counters[0].network for stage in counters):
        raise InputError(f"{path}: each counter starts from the one before, so all must have the same network")
    if any(stage.teacher for stage in counters):
        raise InputError(f"{path}: the teacher cannot be a stage of a chain")
