"""The tables of docs/background/validation-votes.md, but for estimates and the paper's figures.

The methods were tuned on runs with seeds 101 to 110. Those scored here are others.
"""

import os
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from simsocial import studies, voting
from simsocial.voting.forecasting import features

SITES = ("digg-2006", "well-mixed")


def theories() -> pd.DataFrame:
    """The random process beside the rate equation and the master equation."""
    rows = []
    for interest, fans in [(0.51, 5), (0.32, 40), (0.19, 160), (0.11, 5), (0.09, 40), (0.045, 400)]:
        runs = 20_000 if interest > 0.15 else 200_000
        equation, played = (
            voting.solve(interest, fans),
            voting.sample(interest, fans, replications=runs),
        )
        chance = voting.promotion_odds(interest, fans).chance
        error = np.sqrt(chance * (1 - chance) / runs)
        votes = equation.promoted_at, equation.votes, played.votes.mean()
        rows.append((interest, fans, *votes, played.promoted_share, error, chance))
    names = ["r", "S", "promoted at", "equation", "process", "share", "its error", "master"]
    return pd.DataFrame(rows, columns=names)


def forecasts(site: str) -> pd.DataFrame:
    """Scores on five runs, of forecasts learned from three others."""
    past, scored = studies.simulated_past(site, seed=1), studies.simulated_past(site, 5, seed=2)
    cuts = {f"{h} h": {"hours": h} for h in (1, 4, 12)} | {"10 votes": {"votes": 10}}
    return side_by_side({name: voting.predict(scored, past, **cut) for name, cut in cuts.items()})


def hacker_news(path: Path) -> pd.DataFrame:
    """Scores on April to June 2021, of forecasts learned from January to March."""
    history = voting.read_votes(path)
    april = pd.Timestamp("2021-04-01").timestamp() / 3600
    later, past = voting.split(history, np.mean(history.stories.submitted_at < april))
    found = {f"{h} h": voting.predict(later, past, hours=h) for h in (1, 4, 12)}
    with mock.patch.object(features, "_extrapolate", lambda early, *_: early.votes):
        for h in (1, 4, 12):
            found[f"{h} h, without the equation"] = voting.predict(later, past, hours=h)
    return side_by_side(found)


def side_by_side(predictions: dict[str, voting.Prediction]) -> pd.DataFrame:
    scores = pd.concat(
        {name: p.scores.set_index(["group", "method"]) for name, p in predictions.items()}
    )
    model, baseline = (scores.xs(method, level="method") for method in ("model", "baseline"))
    table = model.join(baseline.drop(columns="stories").add_suffix(" (baseline)"))
    return table.assign(lower_by=1 - model.error / baseline.error)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(4).to_string()}", flush=True)


def main() -> None:
    show("The three theories", theories())
    for site in SITES:
        show(f"Forecasts on {site}", forecasts(site))
    if not (folder := os.environ.get("SIMSOCIAL_DATA")):
        print("\nSet SIMSOCIAL_DATA to the folder of real data for the rest.")
        return
    snapshots = Path(folder, "hn-front-page-2021h1.csv.gz")
    show("Forecasts on Hacker News", hacker_news(snapshots))
    show("Visibility on Hacker News", voting.fit(voting.read_votes(snapshots)).ranks.visibility)
    digg = voting.fit(voting.read_votes(sorted(Path(folder).glob("digg2009-story-*.csv"))))
    show(f"Three Digg stories: {digg.verdict}", digg.stories)
    show("Their site", digg.site)


if __name__ == "__main__":
    main()
