"""The `crowdgauge` command."""

import logging
import os
import sys

import typer

from counting.errors import InputError
from crowdgauge.cli import cameras, counting, models, monitor, monitoring
from ingest.errors import SourceError

OUR_PACKAGES = ("crowdgauge", "counting", "ingest", "train", "dashboards")

app = typer.Typer(
    help="Count people on station and mall cameras, and warn before a place gets dangerously full.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, passwords among them
)
for commands in (monitor, counting, cameras, monitoring, models):
    app.add_typer(commands.app)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its idle threads spin
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]  # a converter that takes 70 ms to load
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app(prog_name="crowdgauge")
    except (InputError, SourceError) as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)
