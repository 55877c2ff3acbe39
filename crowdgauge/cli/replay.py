"""The command that plays recordings through a site's config."""

import contextlib
import json
import logging
import sys
import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from counting.errors import InputError
from crowdgauge.cli.options import Config, Json, load_site, progress_bar

app = Typer()


@app.command()
def replay(
    config: Config,
    videos: Annotated[
        list[str], Argument(metavar="CAMERA=VIDEO...", help="Several videos of one camera play one after another.")
    ],
    start: Annotated[str | None, Option(metavar="TIME", help='When they begin, such as "2027-03-12 18:00".')] = None,
    as_json: Json = False,
    csv_file: Annotated[Path | None, Option("--csv", help="Also write the readings and events to this file.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a printable report.")] = None,
) -> None:
    """Run recordings through the config's zones, areas and limits, apart from any live site."""
    import cv2

    from counting.counter import Counter
    from crowdgauge.alerts.events import AlertEvent
    from crowdgauge.alerts.wording import describe
    from crowdgauge.history import sheets, times
    from crowdgauge.models.choice import models_by_preference
    from crowdgauge.replay.figures import ReplayHistory
    from crowdgauge.replay.recordings import duration_s, parse_recordings
    from crowdgauge.replay.rows import COLUMNS, rows_of
    from crowdgauge.replay.run import Replay

    site = load_site(config, with_geometry=True)
    recordings = parse_recordings(videos, site.cameras)
    refuse_to_overwrite([config, *(path for paths in recordings.values() for path in paths)], csv_file, report)
    began = time.time() // 60 * 60 if start is None else times.parse_time("--start", start, site.timezone, time.time())
    if start is None and site.has_schedules:
        print("Some limits follow a schedule. Without --start, the recordings are taken to begin now.", file=sys.stderr)
    cv2.setNumThreads(0)
    logging.getLogger("crowdgauge.alerts").setLevel(logging.ERROR)  # events are printed with the video's time instead
    counter = Counter(models_by_preference(site)[0], site.runtime, precision=site.precision)
    played, readings, alerts = Replay(site, recordings, counter, began), 0, 0

    with contextlib.ExitStack() as stack:
        file = csv_file and stack.enter_context(csv_file.open("w", newline="", encoding=sheets.ENCODING))
        sheet = sheets.Sheet(file, COLUMNS) if file else None
        report_file = report and stack.enter_context(report.open("w", encoding="utf-8"))
        history = stack.enter_context(contextlib.closing(ReplayHistory(site, recordings, began))) if report else None
        bar = stack.enter_context(progress_bar(stdout_above=sys.stdout.isatty()))
        task = bar.add_task("seconds of video", total=duration_s(recordings) or None)
        for record in played.records(lambda seconds: bar.update(task, completed=seconds)):
            if history:
                history.add(record)
            if start is None:
                record = record | {
                    key: round(record[key] - began, 3) for key in ("time", "counted_at") if record.get(key)
                }
            when = record["time"] if start is None else times.iso(record["time"], site.timezone)
            readings += record["type"] == "reading"
            alerts += record["type"] == "event" and record["id"] == record["incident_id"]
            if as_json:
                print(json.dumps(record))
            elif record["type"] == "event":
                print(
                    when if start else timedelta(seconds=round(record["time"])), describe(AlertEvent.from_json(record))
                )
            if sheet:
                for row in rows_of(record | {"time": when}):
                    sheet.add(row)
        if history and report_file:
            report_file.write(history.report(played.clock.time(), from_zero=start is None).html)
    if not as_json:
        print(f"Played {timedelta(seconds=round(played.clock.seconds))}. Readings: {readings}. Alerts: {alerts}.")
    for flaw in played.flaws:
        print(flaw, file=sys.stderr)
    raise Exit(2 if played.flaws else 0)


def refuse_to_overwrite(inputs: Iterable[Path], *outputs: Path | None) -> None:
    for path in inputs:
        if any(output and output.exists() and output.samefile(path) for output in outputs):
            raise InputError(f"{path}: it is read by this command, so write to another file")
