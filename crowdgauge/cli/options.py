"""What several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from counting.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress

    from crowdgauge.config.site import Site
    from crowdgauge.config.values import Endpoint

Config = Annotated[Path, Argument(help="The site's YAML file.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Model = Annotated[str, Option(help="`fast`, `site` (the promoted one), or a bundle folder.")]
AnyModel = Annotated[str, Option(help="`fast`, `teacher`, `site` (the promoted one), or a bundle folder.")]
Runtime = Annotated[Literal["auto", "cpu", "tensorrt"], Option(help="What runs the model.")]
Precision = Annotated[Literal["auto", "int8", "float"], Option(help="auto: the fastest that is right on this machine.")]
InputPixels = Annotated[int, Option(help="The area to which pictures are scaled. More finds smaller heads.")]
Username = Annotated[str | None, Option(help="The camera's user name. The password is read from CROWDGAUGE_PASSWORD.")]
STANDARD_PIXELS = 1024 * 768  # counting.sizing has it too, but importing that would load OpenCV for --help
PASSWORD_VARIABLE = "CROWDGAUGE_PASSWORD"


def load_site(path: Path, with_geometry: bool = False) -> Site:
    from crowdgauge.config import site

    return site.load_site(path, geometry_of=set if with_geometry else site.no_cameras)


def endpoint(name: str, text: str) -> Endpoint:
    from crowdgauge.config.values import parse_endpoint

    try:
        return parse_endpoint(text)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from error


def progress_bar(stdout_above: bool = False) -> Progress:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=console, transient=True, redirect_stdout=stdout_above, disable=not console.is_terminal
    )
