"""Fit a site to one of MusicLab's experiments, and score it on another.

docs/background/validation.md gives the commands and what they found.
"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

from analysis.musiclab import figures, fitting, scoring
from analysis.musiclab.worlds import read_worlds
from simsocial import InputError, load_scenario
from simsocial.scenario.documents import dump_yaml

BOOTSTRAPS = 16

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)

Downloads = Annotated[
    Path,
    typer.Argument(
        exists=True,
        help="A row for each download: experiment, world, time, user and song (from 1). "
        "An experiment's last world is the independent one.",
    ),
]
Experiment = Annotated[int, typer.Argument(help="The only experiment whose rows are used.")]
Participants = Annotated[
    list[int],
    typer.Argument(
        help="Participants, with or without a download: a number for each world, or one for all "
        "social worlds and one for the independent world."
    ),
]
Starts = Annotated[
    Path | None,
    typer.Option(exists=True, help="Starting counts, in the columns song, world_1 and so on."),
]
Sorted = Annotated[
    bool,
    typer.Option(
        "--sorted/--unsorted", help="Whether social worlds listed songs by their downloads."
    ),
]
Out = Annotated[Path, typer.Option(help="The folder to write to.")]


@app.command()
def fit(
    downloads: Downloads,
    experiment: Experiment,
    participants: Participants,
    starts: Starts = None,
    is_sorted: Sorted = True,
    out: Out = Path("results/musiclab"),
) -> None:
    """Choose a form, fit it, and write the first world as it ended, with alternatives."""
    worlds = read_worlds(downloads, experiment, participants, starts, is_sorted)
    forms = fitting.compare_forms(worlds)
    form = forms["chosen"].idxmax()
    model = fitting.fit(worlds, form)
    _show(forms, out / "forms.csv")
    for term in fitting.FORMS[form]:
        print(f"{term} = {getattr(model, term):.3f}")

    counts = worlds[0].start + worlds[0].downloads
    site: dict[str, Any] = {
        "extends": "musiclab",
        "description": f"MusicLab, fitted to experiment {experiment}.",
        "stories.catalogue": [{"interest": 0, "votes": int(count)} for count in counts],
    }
    if not is_sorted:
        site["interface.ranking"] = {"kind": "random", "refresh": "3min"}
    scenario = load_scenario(site).with_values(model.settings())
    (out / "scenario.yaml").write_text(dump_yaml(scenario), encoding="utf-8")
    rng = np.random.default_rng(1)
    others = [fitting.fit(worlds, form, rng).settings() for _ in range(BOOTSTRAPS)]
    (out / "alternatives.yaml").write_text(dump_yaml({"alternatives": others}), encoding="utf-8")


@app.command()
def score(
    downloads: Downloads,
    experiment: Experiment,
    participants: Participants,
    starts: Starts = None,
    is_sorted: Sorted = True,
    scenario: Annotated[str, typer.Option(help="The site, such as `fit` wrote.")] = "musiclab",
    replications: Annotated[int, typer.Option(min=2, help="Runs of each world.")] = 200,
    out: Out = Path("results/musiclab"),
) -> None:
    """Simulate every world of an experiment, and set the real one beside it."""
    worlds = read_worlds(downloads, experiment, participants, starts, is_sorted)
    result = scoring.Score(worlds, scoring.play(load_scenario(scenario), worlds, replications))
    _show(result.table, out / "score.csv")
    _show(result.baselines(), out / "baselines.csv")
    result.songs.to_csv(out / "songs.csv")
    figures.draw(result).savefig(out / "songs.png", dpi=130)


def _show(table: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path)
    print(table.round(3).to_string(na_rep=""), end="\n\n")


if __name__ == "__main__":
    try:
        app()
    except InputError as error:
        raise SystemExit(str(error)) from None
