"""Commands for Prometheus, Alertmanager and Grafana."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from counting.errors import InputError, needs_extra
from crowdgauge.cli.options import Config, load_site
from dashboards.addresses import Addresses, SetupError, host_and_port, plain_url

app = Typer()
monitoring = Typer(help="Set up Prometheus, Alertmanager and Grafana.", no_args_is_help=True)
alerts = Typer(help="Check the alert path.", no_args_is_help=True)
app.add_typer(monitoring, name="monitoring")
app.add_typer(alerts, name="alerts")

RECEIVER, HEARTBEAT, SCRAPE_TOKEN = "CROWDGAUGE_RECEIVER_URL", "CROWDGAUGE_HEARTBEAT_URL", "CROWDGAUGE_SCRAPE_TOKEN"
LOCAL = Addresses()
ConsoleUrl = Annotated[str, Option(help="The console as people reach it, for links.")]
NoReceiver = Annotated[bool, Option("--no-receiver", help="You will route the alerts to people yourself.")]


@monitoring.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR")],
    console_url: ConsoleUrl = LOCAL.console_url,
    worker: Annotated[
        list[str] | None, Option(metavar="HOST:PORT", help="A worker to scrape; may be repeated.")
    ] = None,
    discover: Annotated[
        str | None, Option(metavar="URL", help="A console as Prometheus reaches it, which lists workers that move.")
    ] = None,
    alertmanager: Annotated[str, Option(metavar="HOST:PORT", help="As Prometheus reaches it.")] = LOCAL.alertmanager,
    prometheus_url: Annotated[str, Option(help="As Grafana reaches it.")] = LOCAL.prometheus_url,
    force: Annotated[bool, Option("--force", help="Also replace files that were edited.")] = False,
    no_receiver: NoReceiver = False,
    grafana_rules: Annotated[bool, Option(help="Leave Grafana's rules out if Prometheus evaluates them.")] = True,
) -> None:
    """Write the dashboards, the rules and the three servers' configs.

    Alertmanager's webhooks are read from CROWDGAUGE_RECEIVER_URL and CROWDGAUGE_HEARTBEAT_URL, and the config's
    console.scrape_token from CROWDGAUGE_SCRAPE_TOKEN.
    """
    from counting.files import write_atomically
    from dashboards.alertmanager import Receivers
    from dashboards.export import export as write_files
    from dashboards.export import is_edited
    from dashboards.files import ALERTMANAGER, site_files
    from dashboards.grafana.provisioning import Alerting

    if worker and discover:
        raise InputError("give --worker or --discover, and not both")
    with _as_input_error():
        addresses = Addresses(
            plain_url("--console-url", console_url),
            tuple(dict.fromkeys(host_and_port("--worker", each) for each in worker or LOCAL.workers)),
            host_and_port("--alertmanager", alertmanager),
            plain_url("--prometheus-url", prometheus_url),
            plain_url("--discover", discover) if discover else None,
        )
    receivers = Receivers(_secret_url(RECEIVER), _secret_url(HEARTBEAT))
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    if not (receivers.alerts or no_receiver or (is_edited(folder, ALERTMANAGER) and not force)):
        raise InputError(f"Alertmanager would notify nobody: set {RECEIVER}, or give --no-receiver")
    alerting: Alerting = "rules" if no_receiver else "rules and contact point"
    scrape_token = os.environ.get(SCRAPE_TOKEN, "").strip()
    files = site_files(folder.resolve(), addresses, receivers, scrape_token, alerting if grafana_rules else "none")
    outcomes = write_files(folder, files, force, write_atomically)
    for name, outcome in outcomes.items():
        print(f"{outcome:10}{folder / name}")
        if outcome == "kept":
            _warn(f"{folder / name} has your settings, so the new one is beside it as .new; --force replaces it")
    if not receivers.alerts and outcomes[ALERTMANAGER] != "kept":
        _warn(f"Alertmanager will notify nobody: add your receivers to {ALERTMANAGER}")


@monitoring.command()
def push(
    url: Annotated[str, Option(envvar="GRAFANA_URL", help="Grafana's address.")],
    console_url: ConsoleUrl = LOCAL.console_url,
    datasource: Annotated[str | None, Option(metavar="UID", help="Needed if Grafana has several Prometheuses.")] = None,
    rules: Annotated[bool, Option(help="Leave the rules out if Prometheus evaluates them.")] = True,
    no_receiver: NoReceiver = False,
) -> None:
    """Send the dashboards and rules to a Grafana.

    A service account's token is read from GRAFANA_TOKEN, and the crowd alerts' webhook from CROWDGAUGE_RECEIVER_URL.
    """
    token = os.environ.get("GRAFANA_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError("set GRAFANA_TOKEN to the token of a Grafana service account")
    with needs_extra("grafana"):
        from dashboards.grafana.push import push as send

    with _as_input_error():
        grafana_url, console_url = plain_url("--url", url), plain_url("--console-url", console_url)
        receiver_url = None if no_receiver else _secret_url(RECEIVER)
        if rules and not (receiver_url or no_receiver):
            raise InputError(f"the crowd alerts would have no contact point: set {RECEIVER}, or give --no-receiver")
        for outcome, subject in send(f"{grafana_url}/", token, console_url, datasource, rules, receiver_url):
            print(f"{outcome:10}{subject}", flush=True)


@alerts.command("test")
def drill(
    config: Config,
    seconds: Annotated[int, Option(min=15, max=3600, help="How long the drill lasts.")] = 30,
) -> None:
    """Send a marked drill down a running site's alert path. Exits with 1 unless every destination takes it."""
    from crowdgauge.alerts.drill import await_answers, start_drill
    from crowdgauge.store import keys
    from crowdgauge.store.connection import visit

    with visit(load_site(config)) as redis:
        if not (raised := start_drill(redis, seconds)):
            print("No drill was sent: Redis answers, but the coordinator does not. Is it running?", file=sys.stderr)
            raise Exit(1)
        print(f"Drill {raised.id} is raised, and ends in {seconds} s. It is in the Redis stream {keys.ALERTS}.")
        answers = {name: answer or (False, "no answer yet") for name, answer in await_answers(redis, raised.id).items()}
    for name, (taken, said) in answers.items():
        print(f"{'took it' if taken else 'FAILED':9}{name}: {said}")
    print("Check that a message marked DRILL reaches your people; from Alertmanager or Grafana it is CrowdDrill.")
    raise Exit(0 if all(taken for taken, _ in answers.values()) else 1)


def _secret_url(variable: str) -> str | None:
    from crowdgauge.config.values import check_url

    try:
        if url := os.environ.get(variable):
            check_url(url, "https", "http")
    except ValueError as error:
        raise InputError(f"{variable}: {error}") from None
    return url or None


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise InputError(str(error)) from None


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
