"""What a retraining found, as a page with plots, and as JSON."""

import base64
import io
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from counting.bundle import Bundle
from counting.files import write_folder
from crowdgauge.models.gate import AGREEMENT, DENSE, OVERALL, Comparison
from crowdgauge.retraining.outcome import FORMAT, PLOTS, SUMMARY, Outcome
from crowdgauge.templates import render

COLOURS = {"live": "#8a94a3", "candidate": "#1f77d0"}
MAX_BARS = 20


def write_report(
    folder: Path,
    outcome: Outcome,
    candidate: Bundle,
    live: Bundle,
    comparisons: Sequence[Comparison],
    unjudged: Sequence[str],
) -> None:
    rows: list[dict[str, Any]] = [
        asdict(each)
        | {"live_mae": each.mae(each.live), "candidate_mae": each.mae(each.candidate), "passed": each.passed}
        for each in comparisons
    ]
    models = {"candidate": f"{candidate.name} ({candidate.version})", "live": f"{live.name} ({live.version})"}
    summary = {"v": FORMAT, "result": outcome.result, **models, "comparisons": rows, "unjudged_cameras": unjudged}
    plots, steps = _plots(comparisons), candidate.card["training"]["steps"]
    page = render("retraining.html", **summary, steps=steps, plots_base64=base64.b64encode(plots).decode())
    write_folder(folder, {SUMMARY: json.dumps(summary).encode(), PLOTS: plots, "report.html": page.encode()})


def _plots(comparisons: Sequence[Comparison]) -> bytes:
    figure = Figure((13, 4.2), layout="constrained")
    *scatters, bars = figure.subplots(1, 3)
    for axes, each in zip(
        scatters, (each for each in comparisons if each.subject in (OVERALL, AGREEMENT, DENSE)), strict=False
    ):
        axes.axline((0, 0), slope=1, color="black", linewidth=0.6)
        for name, colour in COLOURS.items():
            axes.scatter(each.true, getattr(each, name), 18, colour, label=name)
        axes.set(
            title=each.subject, xlabel="the teacher's count" if each.model_labelled else "people", ylabel="counted"
        )
        axes.legend()
    shown = sorted((each for each in comparisons if each.subject != DENSE), key=lambda each: each.passed)[:MAX_BARS]
    for offset, (name, colour) in zip((-0.2, 0.2), COLOURS.items(), strict=True):
        errors = [each.mae(getattr(each, name)) for each in shown]
        bars.barh([index + offset for index in range(len(shown))], errors, 0.4, color=colour)
    bars.set_yticks(range(len(shown)), [each.subject[:32] for each in shown], parse_math=False)
    bars.set(title="mean difference, in people", yinverted=True)
    figure.savefig(file := io.BytesIO(), format="png")
    return file.getvalue()
