"""Digg at full size: 3 million users, and a cohort of 7 days."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import simsocial
from analysis.benchmarks.commands import finish, start
from analysis.benchmarks.harness import Turns, best_time, runs, show
from analysis.benchmarks.site import MONTH
from simsocial.studies.diagnosis import runaways


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        finish(start(folder, "run", "digg-2006"))  # compiles
        began = time.perf_counter()
        peak = finish(start(folder, "run", "digg-full-size"))
        show("simsocial run digg-full-size", time.perf_counter() - began, "s")
        show("  its peak memory", peak / 1e9, "GB")

        began = time.perf_counter()
        run = simsocial.simulate("digg-full-size")
        show("simulate(), with the network's generation", time.perf_counter() - began, "s")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        show("  its peak memory", peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024), "GB")
        seconds = best_time(lambda: simsocial.save_run(run, Path(folder) / "saved"), 1)
        show("Its comparison, report and tables", seconds, "s")

    cohort = run.cohort
    show("Links", run.network.links / 1e6, "million")
    show("First views", run.stories["views"].sum() / 1e6, "million")
    show("Submissions", len(cohort) / 7, "a day")
    show("Promotions", cohort["promoted_at"].count() / 7, "a day")
    show("Stories whose cascades ran away", len(runaways(run)), "stories")
    views = runs("digg-full-size", {}, "view"), runs("digg-2006", MONTH, "view")
    show("A view against one of digg-2006", Turns(*views, 3, time.perf_counter).ratio, "times")
