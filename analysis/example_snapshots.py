"""Remake the README's example data: `python -m analysis.example_snapshots`.

The snapshots are simulated, since the real ones state no licence. They hold only what a scraper
would see of `hacker-news`: its top 30, every hour for two weeks.
"""

from pathlib import Path

import pandas as pd

import simsocial

FILE = Path(__file__).parents[1] / "examples/front-page.csv"
DAYS = 14
FIRST_MONDAY = pd.Timestamp("2024-01-01")


def snapshots():
    record = {"time.duration": f"{DAYS}d", "record": {"snapshots": "1h", "pages": ["front"]}}
    run = simsocial.simulate(simsocial.load_scenario("hacker-news", record), seed=2024)
    table = run.snapshots[run.snapshots["time"].between(48, 48 + 24 * DAYS, inclusive="left")]
    table = table.assign(time=FIRST_MONDAY + pd.to_timedelta(table["time"], unit="h"))
    return table.rename(columns={"votes": "score"})[["time", "rank", "story", "score", "comments"]]


if __name__ == "__main__":
    snapshots().to_csv(FILE, index=False, date_format="%Y-%m-%d %H:%M")
