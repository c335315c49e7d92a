"""Draw the picture of docs/guides/levers.md: `python -m analysis.three_designs`."""

from pathlib import Path

from matplotlib.figure import Figure

import simsocial
from simsocial.report import style

DESIGNS = {
    "newest first": {},
    "Hacker News ranking": {"interface.ranking": "hacker_news"},
    "editors promote": {"interface.promotion": {"kind": "editors", "noise": 0.5}},
}


@style.styled
def draw() -> Figure:
    """The same stories and readers under three designs."""
    figure = style.Chart(9, 3.1)
    panels = figure.subplots(1, len(DESIGNS), sharex=True, sharey=True)
    for axes, (name, design) in zip(panels, DESIGNS.items(), strict=True):
        stories = simsocial.simulate(simsocial.load_scenario("digg-2006", design)).cohort
        promoted = stories["promoted_at"].notna()
        for rows, colour, label in [
            (stories[~promoted], style.GREY, "not promoted"),
            (stories[promoted], style.BLUE, "promoted"),
        ]:
            axes.loglog(rows["interest"], rows["votes"], ".", ms=2.5, color=colour, label=label)
        axes.set(title=name, xlabel="A story's interest", xlim=(0.003, 1.2))
    panels[0].set_ylabel("Its final votes")
    panels[0].legend(loc="upper left", markerscale=4)
    return figure


if __name__ == "__main__":
    draw().savefig(Path(__file__).parents[1] / "docs/three-designs.png", dpi=130)
