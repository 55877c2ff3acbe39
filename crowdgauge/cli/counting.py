"""Commands that count files, or prepare and measure the counter."""

import contextlib
import csv
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from counting.errors import InputError
from crowdgauge.cli.cameras import Aspect
from crowdgauge.cli.options import STANDARD_PIXELS, AnyModel, InputPixels, Json, Model, Precision, Runtime, progress_bar

app = Typer()


@app.command()
def count(
    paths: Annotated[list[Path], Argument(help="Pictures, videos and folders.")],
    as_json: Json = False,
    csv_file: Annotated[Path | None, Option("--csv", help="Also write the counts to this file.")] = None,
    heatmap: Annotated[Path | None, Option(help="Write a heat map of each frame to this folder.")] = None,
    fps: Annotated[float | None, Option(min=0.001, help="Count this many frames a second, and not all.")] = None,
    aspect: Aspect = None,
    model: AnyModel = "fast",
    runtime: Runtime = "auto",
    precision: Precision = "auto",
    input_pixels: InputPixels = STANDARD_PIXELS,
) -> None:
    """Count the people in pictures and videos."""
    from crowdgauge.batch import count_files, expected_frames, find_files, is_video
    from crowdgauge.counter import Counter
    from crowdgauge.history.sheets import FORMULA_STARTS

    files = find_files(paths)
    many = len(files) > 1 or is_video(files[0])
    if csv_file and csv_file.exists() and any(map(csv_file.samefile, files)):
        raise InputError(f"--csv {csv_file}: that is one of the files to count")
    counter = Counter(model, runtime, precision=precision, input_pixels=input_pixels, parallel=many)
    if heatmap:
        heatmap.mkdir(parents=True, exist_ok=True)
    failed = False
    with contextlib.ExitStack() as stack:
        sheet = csv_file and csv.writer(
            stack.enter_context(csv_file.open("w", newline="", encoding="utf-8", errors="replace"))
        )
        if sheet:
            sheet.writerow(["source", "frame", "time", "people"])
        rows = count_files(counter, files, fps, heatmap, aspect)
        if many and sys.stderr.isatty():
            bar = stack.enter_context(progress_bar(stdout_above=sys.stdout.isatty()))
            rows = iter(bar.track(rows, expected_frames(files, fps), description="counting"))
        for row in rows:
            if isinstance(row, InputError):
                print(row, file=sys.stderr)
                failed = True
                continue
            when = "" if row.time is None else f" frame {row.frame} at {row.time:.2f} s"
            shown = os.fsencode(row.source).decode(errors="replace")
            found = f"unusable ({row.unusable})" if row.people is None else f"{row.people:.1f} people"
            fields = {key: value for key, value in asdict(row).items() if key != "unusable" or value}
            print(json.dumps(fields) if as_json else f"{shown}{when}: {found}", flush=True)
            if sheet:  # "./" keeps a path a path, and keeps a spreadsheet from running it
                sheet.writerow(
                    [("./" if shown.startswith(FORMULA_STARTS) else "") + shown, row.frame, row.time, row.people]
                )
    raise Exit(2 * failed)


@app.command("compile")
def compile_engines(
    size: Annotated[list[str] | None, Option(metavar="WxH", help="A camera's picture size; may be repeated.")] = None,
    model: Model = "fast",
    precision: Precision = "auto",
    input_pixels: InputPixels = STANDARD_PIXELS,
) -> None:
    """Build and check TensorRT engines ahead of time. By default, for 16:9 and 4:3 pictures."""
    from counting.counter import Counter
    from counting.sizing import input_size, parse_size

    sizes = [parse_size(text) for text in size or ("1920x1080", "1024x768")]
    counter = Counter(model, "tensorrt", precision=precision, input_pixels=input_pixels)
    for width, height in sizes:
        counter.runtime.prepare(input_size(width, height, input_pixels))
        print(f"{width}x{height}: the {counter.runtime.precision} engine is ready, and counts as the CPU does")


@app.command()
def bench(
    video: Annotated[Path | None, Argument(help="A recording from your camera, instead of a simulated one.")] = None,
    size: Annotated[str, Option(metavar="WxH")] = "1920x1080",
    codec: Annotated[str, Option(help="h264 or hevc.")] = "h264",
    gop: Annotated[float, Option(min=0.04, max=30, help="Seconds between keyframes.")] = 2,
    mbps: Annotated[float, Option(min=0.05, max=100, help="The bit rate.")] = 4,
    model: Model = "fast",
    runtime: Runtime = "auto",
    as_json: Json = False,
) -> None:
    """Estimate how many cameras of one kind this machine holds."""
    from counting.counter import Counter
    from counting.sizing import parse_size
    from crowdgauge.onboarding.capacity import RUSH, capacity
    from crowdgauge.simulator.clip import CameraKind

    counter = Counter(model, runtime, threads=1)
    estimates = capacity(counter, video or CameraKind(parse_size(size), codec, gop, mbps))
    if as_json:
        print(json.dumps({name: asdict(estimate) for name, estimate in estimates.items()}))
        return
    print(f"Counting on {counter.runtime.name} in {counter.runtime.precision}. Cameras are for 70% load.")
    print(f"{'':22}{'readings/s':>11}{'decode ms/s':>13}{'count ms/s':>12}{'cameras':>9}")
    for name, each in estimates.items():
        print(
            f"{name:22}{each.readings_per_s:11.1f}{each.decode_ms_per_s:13.1f}{each.count_ms_per_s:12.1f}{each.cameras:9}"
        )
    print(f"Plan for {estimates[RUSH].cameras} such cameras on this machine, which leaves room for all to be in alert.")
