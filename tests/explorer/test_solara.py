"""Mesa's SolaraViz drives a site, by the buttons of the example."""

import runpy
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples/solara_site.py"


def test_its_buttons_step_the_site_and_make_a_new_one(monkeypatch):
    import ipyvuetify as widgets
    import solara

    monkeypatch.setenv("MPLBACKEND", "agg")
    example = runpy.run_path(str(EXAMPLE))
    site, made = example["site"], []
    _, page = solara.render(solara.AppLayout(children=[example["page"]]), handle_error=False)

    def press(label):
        page.find(widgets.Btn, children=[label]).widgets[-1].click()

    for _ in range(3):
        press("Step")
    assert site.env.now == 3
    assert site.datacollector.model_vars["Votes"][-1] == site.vote_count > 0
    page.find(widgets.Html, children=["The front page at hour 3"]).assert_not_empty()

    start = example["Digg"].__init__

    def recorded(self, threshold=40, seed=1):
        start(self, threshold, seed)
        made.append(self)

    monkeypatch.setattr(example["Digg"], "__init__", recorded)
    page.find(widgets.Slider, label="Votes needed for the front page").widget.v_model = 60
    press("Reset")
    press("Step")
    assert (made[-1].config.interface.promotion.votes, made[-1].env.now) == (60, 1)
    assert site.env.now == 3
    page.close()
