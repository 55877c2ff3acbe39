"""Commands that run the monitor on a Ray cluster."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from counting.errors import InputError, needs_extra
from crowdgauge.cli.options import Config, Json, endpoint

if TYPE_CHECKING:
    from crowdgauge.config.site import HeadConfig
    from crowdgauge.config.values import Endpoint

app = Typer()
cluster = Typer(help="Run the monitor on several machines, with Ray.", no_args_is_help=True)
app.add_typer(cluster, name="cluster")

Cpus = Annotated[int | None, Option(min=0, help="The cores that workers may have here. By default, all.")]


@cluster.callback()
def _needs_ray() -> None:
    if not find_spec("ray"):  # importing it must wait until its settings are made
        with needs_extra("cluster"):
            import_module("ray")


@cluster.command()
def up(config: Config, wait: Annotated[float, Option(min=0, help="Seconds to wait for the workers.")] = 120) -> None:
    """Start the workers, or apply a changed config. If Ray is not running, start it on this machine."""
    from crowdgauge.cluster import node
    from crowdgauge.config.following import ConfigFile
    from crowdgauge.models.choice import live_bundle

    site = (file := ConfigFile(config)).site
    live_bundle(site)
    if "RAY_ADDRESS" not in os.environ and node.is_here(site.cluster.head) and not node.answers(site.cluster.head):
        node.start_head_in_background(site, config)
    with _control(site) as control:
        _show(control.up(file, wait), as_json=False)


@cluster.command()
def status(config: Config, as_json: Json = False) -> None:
    """Show where each worker runs. Exits with 1 unless all do."""
    with _control(_head_config(config)) as control:
        _show(control.status(), as_json)


@cluster.command()
def down(config: Config) -> None:
    """Stop the workers, and Ray if `up` started it. Alerts stand."""
    from crowdgauge.cluster import node

    site, stopped = _head_config(config), 0
    if node.answers(_head(site)) or not node.is_here(_head(site)):
        with _control(site) as control:
            stopped = control.down(site)
    node.stop_background_head(site)
    print(f"{stopped} stopped")


@cluster.command()
def head(config: Config, cpus: Cpus = None) -> None:
    """Run Ray's head on this machine, until stopped."""
    from crowdgauge.cluster.node import run_head
    from crowdgauge.process import stop_on_signals

    run_head(_head_config(config), cpus, stop_on_signals())


@cluster.command()
def join(
    address: Annotated[str, Argument(metavar="HOST:PORT", help="The config's cluster.head.")], cpus: Cpus = None
) -> None:
    """Lend this machine to a cluster, until stopped."""
    from crowdgauge.cluster.node import run_node
    from crowdgauge.process import stop_on_signals

    run_node(endpoint("HOST:PORT", address), cpus, stop_on_signals())


def _head_config(config: Path) -> HeadConfig:
    from crowdgauge.config.site import load_head_config

    return load_head_config(config)


def _head(site: HeadConfig) -> Endpoint:
    return endpoint("RAY_ADDRESS", given) if (given := os.environ.get("RAY_ADDRESS")) else site.cluster.head


@contextmanager
def _control(site: HeadConfig) -> Iterator[ModuleType]:
    from crowdgauge.cluster import node

    if not node.answers(address := _head(site)):
        raise InputError(f"Ray does not answer at {address}; on that machine, run: crowdgauge cluster head CONFIG")
    node.configure_ray(address)
    from crowdgauge.cluster import control

    with control.connected(site, address):
        yield control


def _show(actors: dict[str, dict[str, Any]], as_json: bool) -> None:
    for actor in actors.values():
        actor.pop("applied", None)
    lines = [
        f"{name}: {actor['problem'] or 'running on {address} with {cameras} cameras'.format(**actor)}"
        for name, actor in actors.items()
    ]
    print(json.dumps({"members": actors}) if as_json else "\n".join(lines) or "nothing is running")
    raise Exit(0 if actors and not any(actor["problem"] for actor in actors.values()) else 1)
