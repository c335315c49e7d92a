"""Running many: cores, memory, small runs here and on Dask, and the bundled experiments."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import psutil

from analysis.benchmarks.harness import best_time, show
from analysis.benchmarks.loopback import loopback_cluster
from simsocial import simulate
from simsocial.running import Study
from simsocial.running.runner import open_executor
from simsocial.scenario import load_scenario
from simsocial.scenario.experiment import bundled_experiments
from simsocial.studies import Metric, replicate, run_experiment

STRICTER = {"base": "digg-2006", "arms": {"stricter": {"interface.promotion.votes": 60}}}
TINY = {
    "users.count": 1000,
    "users.visit_rate": 600 / 70,
    "stories.rate": 54 / 70,
    "time": {"warmup": 0, "duration": "1d"},
    "stories.lifetime": "1d",
}


def study_time(replications: int, overrides: dict | None = None, **where: object) -> float:
    """Seconds for a whole experiment of two arms, saved as it goes."""

    def study() -> None:
        with tempfile.TemporaryDirectory() as folder:
            out = f"{folder}/out"
            run_experiment(STRICTER, overrides, replications=replications, out=out, **where)

    return best_time(study, repeats=1)


def cores() -> None:
    one, two = (min(study_time(50, workers=count) for _ in range(2)) for count in (1, 2))
    show("digg-2006 in a study, one worker", 1000 * one / 100, "ms a run")
    show("two workers against one, 100 runs", one / two, "times")


def small_runs() -> None:
    few, many = (study_time(count, TINY, workers=1) for count in (250, 2500))
    show("a tiny replication in a study, one worker", 1000 * many / 5000, "ms")
    show("ten times the replications", many / few, "times")


def _histogram(run: Any) -> dict[str, Any]:
    return {"votes": np.bincount(run.cohort["votes"].clip(upper=999), minlength=1000)}


def rounds() -> None:
    """As a fit by simulation asks: 50 rounds of 8 new settings on 2 seeds, each giving an array."""
    tiny = load_scenario("digg-2006", TINY)
    settings = [tiny.with_values({"users.visit_rate": 8 + n / 1000}) for n in range(400)]

    def loop() -> None:
        for each, seed in itertools.product(settings, range(2)):
            _histogram(simulate(each, seed, logs=False))

    def study(workers: int) -> None:
        with (
            tempfile.TemporaryDirectory() as folder,
            Study("rounds", out=f"{folder}/out", workers=workers).asked({}) as runner,
        ):
            for first in range(0, len(settings), 8):
                some = dict(enumerate(settings[first : first + 8]))
                runner.run(some, range(2), observe=_histogram, logs=False)

    def spent(work: Callable[[], None]) -> float:
        before = sum(os.times()[:4])
        work()
        return 1000 * (sum(os.times()[:4]) - before) / (2 * len(settings))

    works = [loop, partial(study, 1), partial(study, 2)]
    bare, one, two = np.min([list(map(spent, works)) for _ in range(3)], axis=0)
    show("CPU time that rounds of 16 tiny runs add, one worker", one - bare, "ms a run")
    show("the same, two workers", two - bare, "ms a run")


def _resident(run: object) -> float:
    return psutil.Process().memory_info().rss / 1e6


def memory() -> None:
    day = load_scenario("digg-2006", {"time": {"warmup": 0, "duration": 6}, "stories.lifetime": 12})
    with open_executor(1) as executor:
        runs = replicate({"": day}, range(1000), [Metric("rss", _resident)], executor=executor)
    early, late = np.median(runs["rss"][100:200]), np.median(runs["rss"][900:])
    show("memory at runs 100 to 200, with 70,000 users and logs", early, "MB")
    show("memory at runs 900 to 1,000, against that", late / early, "times")


def dask() -> None:
    with loopback_cluster(workers=2) as address:
        study_time(20, TINY, cluster=address)  # the workers load the compiled code
        before = time.process_time()
        seconds = study_time(2500, TINY, cluster=address)
        show("a tiny replication on Dask, two workers", 1000 * 2 * seconds / 5000, "ms a core")
        show("of which the client's own work", (time.process_time() - before) / 5, "ms a run")
        with open_executor(cluster=address) as cluster:
            cluster.prepare({}, 2)
            tasks = [list] * 500
            spent = best_time(lambda: [each.result() for each in list(map(cluster.submit, tasks))])
        show("an empty task on Dask, of 500 sent at once", 1000 * spent / 500, "ms")


def bundled() -> None:
    command = [sys.executable, "-c", "from simsocial.cli import main; main()", "experiment"]
    for name in bundled_experiments():
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            arguments = [name, "--workers", "2", "--out", f"{folder}{os.sep}out"]
            subprocess.run([*command, *arguments], check=True, stdout=subprocess.DEVNULL)
            show(f"simsocial experiment {name}", time.perf_counter() - start, "s")


def main() -> None:
    study_time(2, TINY, workers=1)  # compile and import
    for benchmark in (cores, small_runs, rounds, memory, dask, bundled):
        benchmark()


if __name__ == "__main__":
    main()
