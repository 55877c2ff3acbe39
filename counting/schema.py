"""The base of everything that users write in YAML."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Strict(BaseModel):
    """Unknown keys and non-finite numbers are errors, and values never show in them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


def beside_file(path: Path, info: ValidationInfo) -> Path:
    """Resolve a path against the folder of the file in which it is written."""
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


LocalPath = Annotated[Path, AfterValidator(beside_file)]
