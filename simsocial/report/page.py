"""A report: one HTML file that opens offline and leads with its findings.

    page = Page("A run of digg-2006", "Seed 1", findings=["..."], cautions=["..."])
    page.numbers({"stories": "9,072", "promoted": "5.1%"})
    page.section("Votes", "A paragraph.")
    page.figure(vote_curves(comparison), "What the figure shows.")
    page.table(frame, "What the table holds.", formats={"share": words.percent})
    page.save(folder / "report.html")

Every string is text, never HTML. Only `backticks` mean something: they mark code.
"""

import base64
import functools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import jinja2
from markupsafe import Markup, escape
from matplotlib.figure import Figure

import simsocial
from simsocial import words
from simsocial.report import style

if TYPE_CHECKING:
    from simsocial.results import Result

_MOST_ROWS = 200


class Page:
    """A report, built from top to bottom."""

    def __init__(
        self,
        title: str,
        subtitle: str = "",
        findings: Iterable[str] = (),
        cautions: Iterable[str] = (),
    ) -> None:
        self.title = title
        self.subtitle = subtitle
        self.findings = list(findings)
        self.cautions = list(cautions)
        self.blocks: list[dict[str, Any]] = []

    @classmethod
    def of(cls, result: "Result") -> Self:
        """A page that starts with a result's title and sentences."""
        return cls(result.title, result.subtitle, result.findings, result.cautions)

    def numbers(self, values: Mapping[str, Any]) -> None:
        """A row of headline numbers, each above its label."""
        self._add("numbers", cells={label: words.cell(value) for label, value in values.items()})

    def section(self, title: str, *paragraphs: str) -> None:
        """A heading, and the text under it."""
        self._add("section", title=title)
        self.text(*paragraphs)

    def text(self, *paragraphs: str) -> None:
        """Paragraphs. Empty ones are left out."""
        for paragraph in filter(None, paragraphs):
            self._add("text", text=paragraph)

    def figure(self, figure: Figure | None, caption: str) -> None:
        """A figure. Those that follow one another stand side by side where there is room.

        None, for a figure with nothing to show, is left out.
        """
        if figure is None:
            return
        # As an image, a figure cannot run scripts, nor clash with another's ids.
        image = base64.b64encode(style.svg(figure).encode()).decode()
        wide = figure.get_figwidth() > 1.4 * style.WIDTH
        self._add_to_grid("figure", image=image, caption=caption, wide=wide)

    def table(
        self,
        table: Any,
        caption: str = "",
        formats: dict[str, Any] | None = None,
        half: bool = False,
    ) -> None:
        """The first rows of a DataFrame, as `words.columns` formats it, if it has any.

        A `half` table takes the room of a figure, and can stand beside one.
        """
        if len(table) > _MOST_ROWS:
            caption += f" The first {_MOST_ROWS} of {len(table):,} rows."
        if len(table):
            columns = words.columns(table.head(_MOST_ROWS), formats)
            add = self._add_to_grid if half else self._add
            add("table", columns=columns, rows=len(columns[0][1]), caption=caption)

    def details(self, title: str, code: str) -> None:
        """Text to copy, such as a scenario, folded away under a title."""
        self._add("details", title=title, code=code)

    def html(self) -> str:
        """The whole page."""
        return _template().render(page=self, version=simsocial.__version__)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the page to a file, and return its path."""
        Path(path).write_text(self.html(), encoding="utf-8")
        return Path(path)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        frame = (
            '<iframe srcdoc="{}" title="Report" style="width:100%;height:80vh;border:0"></iframe>'
        )
        return str(Markup(frame).format(self.html()))

    def _add(self, kind: str, **content: Any) -> None:
        self.blocks.append({"kind": kind, **content})

    def _add_to_grid(self, kind: str, **content: Any) -> None:
        if not self.blocks or self.blocks[-1]["kind"] != "figures":
            self._add("figures", figures=[])
        self.blocks[-1]["figures"].append({"kind": kind, **content})


def prose(text: str) -> Markup:
    """Text as HTML, in which only `backticks` mean something."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(words.printable(text)))))


def _breakable(text: str) -> Markup:
    """A name that a narrow column breaks after an underscore, and not within a word."""
    return Markup("_<wbr>").join(text.split("_"))


def templates_of(package: str) -> jinja2.Environment:
    """A package's templates. They escape all text, and have the filter `prose`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prose=prose, breakable=_breakable, printable=words.printable)
    return environment


@functools.cache
def _template() -> jinja2.Template:
    return templates_of("simsocial.report").get_template("page.html")
