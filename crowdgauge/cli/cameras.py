"""Commands that help to attach cameras."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from counting.errors import InputError
from crowdgauge.cli.options import PASSWORD_VARIABLE, Json, Model, Username

app = Typer()
camera_lists = Typer(help="Work with lists of cameras.", no_args_is_help=True)
app.add_typer(camera_lists, name="cameras")


@app.command()
def probe(url: str, username: Username = None, model: Model = "fast", as_json: Json = False) -> None:
    """Try one camera: what it sends, a count, and a block for the config."""
    from counting.counter import Counter
    from crowdgauge.onboarding.probe import config_block, probe_camera
    from ingest.address import parse_address

    try:
        address = parse_address(url, username, os.environ.get(PASSWORD_VARIABLE))
    except ValueError as error:
        raise InputError(str(error)) from None
    found = probe_camera(address, Counter(model))
    if as_json:
        print(json.dumps(asdict(found)))
        return
    gap = (
        f"every {found.keyframe_gap_s:.1f} s"
        if found.keyframe_gap_s
        else f"not within {found.watched_s:.0f} s of the first"
    )
    print(f"codec:     {found.codec}\nsize:      {found.width}x{found.height}\nkeyframes: {gap}")
    print(f"people:    {found.people:.1f}" if found.people is not None else "people:    unknown")
    print(*(f"note:      {note}\n" for note in found.notes), "\n", config_block(address, found.rotate), sep="")


@app.command()
def doctor(config: Annotated[Path | None, Argument(help="Also check this site's config and Redis.")] = None) -> None:
    """Check that this machine can run crowdgauge."""
    from crowdgauge.onboarding.doctor import examine

    healthy = True
    for subject, passed, finding in examine(config):
        print(f"{'ok  ' if passed else 'FAIL'} {subject:10} {finding}")
        healthy &= passed
    raise Exit(not healthy)


@camera_lists.command("import")
def import_cameras(
    file: Annotated[Path, Argument(help="A CSV file with name and url, or name, host and vendor.")],
    config: Annotated[Path, Option(help="The config to add to; it is created if need be.")] = Path("crowdgauge.yaml"),
) -> None:
    """Add a spreadsheet's cameras to a config."""
    from crowdgauge.config.camera_list import read_camera_list
    from crowdgauge.config.editing import add_cameras

    cameras = read_camera_list(file)
    add_cameras(config, cameras)
    print(f"added to {config}: {', '.join(cameras)}")
