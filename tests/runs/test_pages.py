"""Numbers read well, and users' text stays text on pages, in figures and in the terminal."""

import math
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest

from simsocial import words
from simsocial.cli import output
from simsocial.report import style
from simsocial.report.page import Page

NAME = '<script>"[red]x[/red] $a^$ :smile: \x1b[2J'


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.012345, "0.0123"), (12345.6, "12,346"), (0.5, "0.500"), (-0.0, "0"), (40.0, "40"),
     (1e-9, "1e-09"), (70000, "70,000"), (math.nan, "–"), (math.inf, "inf")],
)  # fmt: skip
def test_numbers(value, text):
    assert words.number(value) == text


def test_only_the_whole_is_called_a_hundred_percent():
    assert [words.percent(share) for share in (1, 0.9996, 0.053)] == ["100%", "99.96%", "5.3%"]


@style.styled
def labels_of(draw):
    figure, axes = style.canvas()
    draw(axes)
    return {text.strip() for text in ElementTree.fromstring(style.svg(figure)).itertext()}


def test_a_name_stays_text_in_a_figure():
    def draw(axes):
        axes.plot([1, 2], label=style.label("_" + NAME, 100))
        axes.legend()

    assert "_" + words.printable(NAME) in labels_of(draw)


def test_log_axes_have_plain_labels_and_the_users_settings_are_left_alone():
    before = dict(matplotlib.rcParams)
    assert {"0.01", "1", "10,000"} <= labels_of(lambda axes: axes.semilogy([0.01, 1e4]))
    assert dict(matplotlib.rcParams) == before


def test_a_name_stays_text_on_a_page():
    page = Page(NAME, NAME, [f"`{NAME}`"], [NAME])
    page.numbers({NAME: NAME})
    page.section(NAME, NAME)
    page.figure(style.Chart(), NAME)
    page.table(pd.DataFrame({NAME: [NAME]}), NAME)
    page.details(NAME, NAME)
    assert page.html().count("&lt;script&gt;&#34;[red]") == 16
    assert "<script" not in page.html() and "\x1b" not in page.html()


def test_a_name_stays_text_in_the_terminal(capsys):
    output.say(NAME)
    output.sentences([NAME])
    output.table(pd.DataFrame({NAME: [NAME]}))
    output.error(NAME)
    printed = "".join(capsys.readouterr())
    assert printed.count(words.printable(NAME)) == 5
    assert "\x1b" not in printed
