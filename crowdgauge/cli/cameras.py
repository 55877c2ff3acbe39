"""Commands that help to attach cameras."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option, Typer

from counting.errors import InputError
from crowdgauge.cli.options import PASSWORD_VARIABLE, Json, Model, Username
from ingest.aspect import parse_aspect

if TYPE_CHECKING:
    from crowdgauge.config.pins import PinFolder

app = Typer()
camera_commands = Typer(help="Import cameras, and accept their certificates.", no_args_is_help=True)
app.add_typer(camera_commands, name="cameras")


def _aspect(text: str) -> float:
    try:
        return parse_aspect(text)
    except ValueError as error:
        raise BadParameter(str(error)) from None


Aspect = Annotated[
    float | None,
    Option(
        parser=_aspect, metavar="W:H", help="The scene's true shape, if the picture is squeezed and does not say so."
    ),
]
SiteConfig = Annotated[Path | None, Option(help="The config of the site whose pinned certificates apply.")]


@app.command()
def probe(
    url: Annotated[str, Argument(help="A stream's URL, a file, or a host to ask over ONVIF.")],
    username: Username = None,
    aspect: Aspect = None,
    ca_file: Annotated[Path | None, Option(help="The CA that signed the camera's certificate.")] = None,
    config: SiteConfig = None,
    model: Model = "fast",
    as_json: Json = False,
) -> None:
    """Try one camera: what it sends, a count, and a block for the config."""
    from counting.counter import Counter
    from crowdgauge.onboarding.probe import config_block, probe_camera
    from crowdgauge.onboarding.streams import masked_url, resolve, with_login_of
    from crowdgauge.onboarding.substreams import compare_streams, usual_substreams
    from ingest.net.tls import Trust
    from ingest.source import Source

    trust = Trust(_pins(config), ca_file=ca_file)
    try:
        address, streams = resolve(url, username, os.environ.get(PASSWORD_VARIABLE), trust)
    except ValueError as error:
        raise InputError(str(error)) from None
    offered = [asdict(stream) | {"url": masked_url(address, stream.url)} for stream in streams]
    for each in () if as_json else offered:
        print("stream:    channel {channel}, {width}x{height}, {name}: {url}".format(**each), flush=True)
    counter = Counter(model)
    found = probe_camera(address, counter, trust, aspect)
    others = [with_login_of(address, each.url) for each in streams[1:] if each.channel == streams[0].channel]
    compared = compare_streams(
        Source(address, trust, found.rotate, aspect), others or usual_substreams(address), counter
    )
    if as_json:
        facts = {key: value for key, value in asdict(found).items() if key != "rgb"}
        extras = {"streams": offered, "smaller_streams": compared and compared.to_json()}
        print(json.dumps(facts | {key: value for key, value in extras.items() if value}))
        return
    gap = (
        f"every {found.keyframe_gap_s:.1f} s"
        if found.keyframe_gap_s
        else f"not within {found.watched_s:.0f} s of the first"
    )
    print(f"codec:     {found.codec}\nsize:      {found.width}x{found.height}\nkeyframes: {gap}")
    print(f"people:    {found.people:.1f}" if found.people is not None else "people:    unknown")
    if compared:
        print(*(f"compared:  {line}" for line in compared.lines()), sep="\n")
        address = compared.best.address if compared.best else address
    shape = f"{found.width}:{found.height}" if aspect else None
    block = config_block(address, found.rotate, aspect=shape, ca_file=str(ca_file.absolute()) if ca_file else None)
    print(*(f"note:      {note}\n" for note in found.notes), "\n", block, sep="")


@app.command()
def doctor(config: Annotated[Path | None, Argument(help="Also check this site's config and Redis.")] = None) -> None:
    """Check that this machine can run crowdgauge."""
    from crowdgauge.onboarding.doctor import examine

    healthy = True
    for subject, passed, finding in examine(config):
        print(f"{'ok  ' if passed else 'FAIL'} {subject:10} {finding}")
        healthy &= passed
    raise Exit(not healthy)


@camera_commands.command("import")
def import_cameras(
    file: Annotated[Path, Argument(help="A CSV file with a name, and a url or a host, for each camera.")],
    config: Annotated[Path, Option(help="The config to add to; it is created if need be.")] = Path("crowdgauge.yaml"),
) -> None:
    """Add a spreadsheet's new cameras to a config."""
    from crowdgauge.config.camera_list import Remark
    from crowdgauge.onboarding.importing import import_list

    remarks: list[Remark] = []
    added = import_list(file, config, remarks.append)
    print(f"added to {config}: {', '.join(added)}" if added else f"nothing new to add to {config}")
    for remark in remarks:
        print(remark.text, file=sys.stderr)
    raise Exit(2 if any(remark.missed for remark in remarks) else 0)


@camera_commands.command("trust")
def trust_certificate(
    camera: Annotated[str, Argument(metavar="HOST:PORT", help="As the camera's error names it.")],
    fingerprint: Annotated[str, Argument(help="The new certificate's SHA-256 fingerprint.")],
    config: SiteConfig = None,
) -> None:
    """Accept a camera's changed certificate."""
    from ingest.net.tls import PUBLIC_CA, parse_fingerprint

    pins = _pins(config)
    if pins.get(camera := camera.lower()) is None:
        advice = "give HOST:PORT as the camera's error does, and the site's config as --config"
        raise InputError(f"{pins.data_dir} has no certificate pinned for that address; {advice}")
    try:
        pins.accept(camera, PUBLIC_CA if fingerprint == PUBLIC_CA else parse_fingerprint(fingerprint))
    except ValueError as error:
        raise InputError(str(error)) from None
    print(f"{camera}: accepted; its cameras connect again within seconds")


def _pins(config: Path | None) -> PinFolder:
    from crowdgauge.config.pins import PinFolder
    from crowdgauge.config.site import HeadConfig, load_head_config

    return PinFolder((load_head_config(config) if config else HeadConfig()).data_dir)
