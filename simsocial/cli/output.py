"""Printing. Results go to standard output, and all else to standard error.

Text is never read as markup, and its control characters are spelled out.
"""

import contextlib
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

from simsocial import words
from simsocial.errors import Notice
from simsocial.progress import Progress

if TYPE_CHECKING:
    from simsocial.results import Result

Column = tuple[str, list[str], bool]

_WIDEST = 100  # longer lines of prose are hard to read
_GAP = 3  # between two columns


def _console(stderr: bool = False, width: int | None = None) -> Console:
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(text: object = "", style: str | None = None) -> None:
    """Print a line of the result as it is, so that a path or a command in it can be copied."""
    _console().print(words.printable(text), style=style, soft_wrap=True)


def heading(text: str) -> None:
    """Print a title."""
    say(text, "bold")


def sentences(items: Iterable[str], mark: str = "•", style: str | None = None) -> None:
    """Print findings as a list. Lines are broken for a terminal, and left whole for a pipe."""
    console = _console()
    width = min(console.width, _WIDEST) if console.is_terminal else sys.maxsize
    for item in items:
        line = f"{mark} {words.printable(item)}"
        say(textwrap.fill(line, width, subsequent_indent="  ", break_on_hyphens=False), style)


def cautions(items: Iterable[str]) -> None:
    """Print what limits the trust that a result deserves."""
    sentences(items, "!", "yellow")


def table(frame: Any, formats: dict[str, Any] | None = None) -> None:
    """Print a DataFrame, as `words.columns` formats it: in parts, if the terminal is too narrow."""
    from rich import box
    from rich.table import Table

    console = _console(width=None if _console().is_terminal else 1000)
    for number, columns in enumerate(_parts(words.columns(frame, formats), console.width)):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name, _, numeric in columns:
            grid.add_column(name, justify="right" if numeric else "left", overflow="fold")
        for row in zip(*(cells for _, cells, _ in columns), strict=True):
            grid.add_row(*row)
        console.print(*[""] * bool(number), grid)


def _parts(columns: list[Column], width: int) -> Iterator[list[Column]]:
    """Groups of columns that fit a width. Each repeats those that tell the rows apart."""
    rows = list(zip(*(cells for _, cells, _ in columns), strict=True))
    labels = columns[: 1 if len({row[0] for row in rows}) == len(rows) else 2]
    part = labels
    for column in columns[len(labels) :]:
        needed = sum(max(map(len, [name, *cells])) + _GAP for name, cells, _ in [*part, column])
        if needed - _GAP > width and part is not labels:
            yield part
            part = labels
        part = [*part, column]
    yield part


def json(data: Any) -> None:
    """Print the result of a command that was given --json."""
    from simsocial.results import to_json

    print(to_json(data, ascii_only=True))


def result(result: "Result", as_json: bool = False) -> None:
    """Print any study's result."""
    from simsocial.results.result import MOST_SUMMARY_ROWS

    if as_json:
        return json(result.to_data())
    heading(result.title)
    say(f"{result.subtitle}\n" if result.subtitle else "")
    sentences(result.findings)
    cautions(result.cautions)
    if 0 < len(summary := result.summary) <= MOST_SUMMARY_ROWS:
        say()
        table(summary)
    return saved(result.path) if result.path else None


def saved(folder: Path) -> None:
    """Say where a result is."""
    report = folder / "report.html"
    say(f"\nSaved in {folder}" + (f"\nReport:  {report}" if report.exists() else ""))


def note(text: str) -> None:
    """Say something that is not part of the result."""
    _console(stderr=True).print(words.printable(text), style="dim", soft_wrap=True)


def error(text: str) -> None:
    """Say why a command failed."""
    _console(stderr=True).print(f"Error: {words.printable(text)}", style="red", soft_wrap=True)


@contextlib.contextmanager
def notices() -> Iterator[None]:
    """Print each `Notice` once, as a note. Other warnings show as they always do."""
    usual, said = warnings.showwarning, set()

    def show(message: Warning | str, *details: Any, **more: Any) -> None:
        if not isinstance(message, Notice):
            usual(message, *details, **more)
        elif str(message) not in said:
            said.add(str(message))
            note(str(message))

    with warnings.catch_warnings(action="always", category=Notice):
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def progress() -> Iterator[Progress]:
    """A `progress` to hand to long work: a bar on a terminal, and a line when numba compiles.

    It imports numba, so check the command's input first.
    """
    from simsocial.cli.bar import Bar

    with Bar(_console(stderr=True)).showing() as bar:
        yield bar
