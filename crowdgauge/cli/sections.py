"""The commands in `--help`, grouped by who uses them."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Watching a site": ("demo", "run", "status", "alerts"),
    "Looking back": ("history", "report", "replay", "count"),
    "Setting up and maintaining": (
        *("probe", "cameras", "check", "users", "monitoring"),
        *("backup", "restore", "doctor", "bench", "cluster"),
    ),
    "Models and training": ("models", "labels", "retrain", "adapt", "evaluate", "train", "simulate", "compile"),
}
NAME_WIDTH = max(len(name) for names in SECTIONS.values() for name in names)


class Sections(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                summaries = (self.commands[name].get_short_help_str(limit=120) for name in names)
                formatter.write_dl(list(zip((name.ljust(NAME_WIDTH) for name in names), summaries, strict=True)))
