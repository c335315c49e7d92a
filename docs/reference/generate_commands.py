"""Write commands.md from the commands themselves.

Run this file after changing a command's options or help. A test fails until you do.
"""

import inspect
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

import typer

from simsocial.cli.app import app

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """\
# Commands

<!-- Written by generate_commands.py. Edit the commands' help, not this page. -->

Results go to standard output, and progress to standard error. With `--json`, standard output is one
JSON value, in which an undefined number is `null`. [Results](../guides/results.md#where-results-go)
says how `--out` folders are named and protected. `python -m simsocial` is the same as `simsocial`.

| Exit code | Meaning |
|---|---|
| 0 | The command finished. A missed calibration target is a finding, not a failure. |
| 1 | The machine failed it, as with a full disk, or some of a study's runs failed. |
| 2 | Bad input. One message names the file, line or key, the cause and the fix. |
| 130 | Ctrl-C. |
"""


def commands(group: Any, path: str = "simsocial") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    if parameter.is_flag:
        return " / ".join([parameter.opts[0], *parameter.secondary_opts])
    return f"{parameter.opts[0]} {parameter.metavar or parameter.name.upper()}"


def default(parameter: Any) -> str:
    value = parameter.default.value if isinstance(parameter.default, Enum) else parameter.default
    if isinstance(getattr(parameter, "show_default", None), str):
        value = parameter.show_default
    if parameter.required:
        return "required"
    return "" if value is None or value is False else f"`{value}`"


def row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def page() -> str:
    every = list(commands(typer.main.get_command(app)))
    lines = [INTRODUCTION, row("Command", "What it does"), "|---|---|"]
    for name, command in every:
        summary = inspect.cleandoc(command.help).partition("\n\n")[0]
        lines.append(row(f"[`{name}`](#{name.replace(' ', '-')})", summary))
    for name, command in every:
        lines += ["", f"## {name}", "", inspect.cleandoc(command.help), ""]
        lines += [row("Argument or option", "Default", "Meaning"), "|---|---|---|"]
        lines += [row(f"`{spelling(p)}`", default(p), p.help or "") for p in command.params]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
