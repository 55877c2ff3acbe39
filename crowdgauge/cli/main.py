"""The `crowdgauge` command."""

import sys
from typing import Annotated

import typer

from counting.errors import InputError
from crowdgauge.cli import (
    cameras,
    check,
    cluster,
    counting,
    history,
    models,
    monitor,
    monitoring,
    replay,
    retraining,
    users,
)
from crowdgauge.cli.sections import Sections
from crowdgauge.process import set_up_process
from ingest.errors import SourceError

app = typer.Typer(
    help="Count people on station and mall cameras, and warn before a place gets dangerously full.",
    cls=Sections,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, passwords among them
)
for commands in (monitor, check, history, replay, counting, cameras, monitoring, models, retraining, users, cluster):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"crowdgauge {version('crowdgauge')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    pass


def main() -> None:
    set_up_process()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="crowdgauge")
    except (InputError, SourceError) as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)
