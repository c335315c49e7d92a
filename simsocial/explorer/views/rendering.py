"""Filling in a template."""

import base64
import functools
import re
import textwrap
from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from simsocial import words
from simsocial.report import style
from simsocial.report.page import prose, templates_of


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(**values)


def problem(error: str) -> str:
    """A region that shows only what went wrong."""
    return render("problem", error=error)


def load_templates() -> None:
    """Compile them all now."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def _message(error: str) -> Markup:
    """An error. Its indented lines point at a place in a formula, and so need a fixed width."""
    parts = re.split(r"((?:\n    .*)+)", error)
    return Markup().join(
        Markup("<samp>{}</samp>").format(textwrap.dedent(part).strip("\n"))
        if place % 2
        else prose(part)
        for place, part in enumerate(parts)
    )


def _image(figure: Figure) -> str:
    """A figure as the source of an image, which can run no script."""
    return "data:image/svg+xml;base64," + base64.b64encode(style.svg(figure).encode()).decode()


@functools.cache
def _environment() -> jinja2.Environment:
    environment = templates_of("simsocial.explorer.views")
    environment.filters.update(
        message=_message, image=_image, counted=words.count, number=words.number
    )
    return environment
