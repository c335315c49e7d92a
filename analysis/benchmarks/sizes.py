"""Each command at its usual size and at ten times that, from its start to its end, on all cores.

Most studies run on a small site, a few milliseconds a run, where what a command adds to its runs
would show. Each line is run once, so run the area twice if the code has yet to be compiled.
"""

import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import simsocial
from analysis import twin_recovery
from analysis.benchmarks.commands import finish, start
from analysis.benchmarks.harness import best_time, show
from simsocial.scenario import dump_yaml

SMALL = {
    "extends": "digg-2006",
    "users": {"count": 2000, "visit_rate": 15},
    "stories": {"rate": 3, "lifetime": 24, "interest": {"mu": -3.5, "sigma": 1}},
    "time": {"warmup": 24, "duration": 48},
    "interface": {"promotion.votes": 5, "upcoming_window": 12},
}
_CHANGE = "small.yaml --change interface.promotion.votes=8"
_VARY = "small.yaml --vary stories.rate=2..4 --vary interface.promotion.votes=3..9"
_TUNE = "--tune users.upcoming_share --tune stories.rate --target promoted_share=0.2"

# What grows, the command with {} for that, and its usual value. Later lines read earlier results.
GROWING = [
    ("days", "run digg-2006 --set time.duration={0}d --out digg-{0}", 7),
    ("days", "run hacker-news --set time.duration={}d", 7),
    ("days", "show digg-{}", 7),
    ("days", "fit votes digg-{}", 7),
    ("days", "predict digg-{} --votes 10", 7),
    ("days", "fit site page-{}.csv --like design.yaml", 8),
    ("days", "fit site votes-{}.csv --like design.yaml --time-unit hours", 8),
    ("replications", "solve --interest 0.2 --replications {}", 10_000),
    ("replications", f"experiment {_CHANGE} --replications {{}}", 20),
    (
        "replications",
        f"experiment {_CHANGE} --uncertain users.visit_rate=10..20 --replications {{}}",
        20,
    ),
    ("worlds and blocks", "variance small.yaml --worlds {0} --blocks {0}", 30),
    ("replications", f"calibrate small.yaml {_TUNE} --target stories=200 --replications {{}}", 2),
    ("replications", "explain small.yaml --replications {}", 8),
    ("trials", f"search {_VARY} --maximize mean_votes --trials {{}}", 60),
    ("samples", f"sensitivity {_VARY} --samples {{}}", 64),
    ("replications", f"plan-test {_CHANGE} --replications {{}}", 20),
]
USUAL = [
    "scenarios",
    "run reddit",
    "experiment digg-2006 --change interface.promotion.votes=60",
    "experiment hacker-news --change interface.ranking.gravity=1.2",
]
_REOPEN = """
import sys, simsocial
from simsocial import report
report.run_page(simsocial.compare(simsocial.open_run(sys.argv[1]))).save("again.html")
"""


def write_inputs(folder: Path) -> None:
    """The small site, and 8 and 80 days of another one's snapshots and votes."""
    (folder / "small.yaml").write_text(dump_yaml(SMALL), encoding="utf-8")
    design = dump_yaml(twin_recovery.design("hacker_news"))
    (folder / "design.yaml").write_text(design, encoding="utf-8")
    for days in (8, 80):
        values = {"time.duration": 24 * days, "record": {"snapshots": 1, "top": 15}}
        run = simsocial.simulate(twin_recovery.true_site("hacker_news", 0).with_values(values))
        page = run.snapshots.query("page == 'front' and time > 48")
        page.to_csv(folder / f"page-{days}.csv", index=False)
        run.votes[["time", "user", "story"]].to_csv(folder / f"votes-{days}.csv", index=False)


def seconds(folder: str, line: str) -> float:
    return best_time(lambda: finish(start(folder, *shlex.split(line))), repeats=1)


def show_both(what: str, grows: str, usual: float, larger: float, times: int = 10) -> None:
    show(what, usual, "s")
    show(f"  with {times} times the {grows}", larger, "s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for line in USUAL:
            show(line, seconds(folder, line), "s")
        for grows, line, size in GROWING:
            times = 8 if grows == "samples" else 10  # which must be a power of 2
            usual, larger = (seconds(folder, line.format(n)) for n in (size, times * size))
            name = line.format(size).replace(_CHANGE, "small.yaml").replace(_VARY, "small.yaml")
            show_both(name.replace(f" {_TUNE}", ""), grows, usual, larger, times)

        reopen = partial(subprocess.run, cwd=folder, check=True)
        usual, larger = (
            best_time(partial(reopen, [sys.executable, "-c", _REOPEN, run]), repeats=1)
            for run in ("digg-7", "digg-70")
        )
        show_both("Reopening digg-7 in Python, and writing its report", "days", usual, larger)
