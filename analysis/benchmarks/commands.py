"""Whole commands, from the start of the process to its end, as a user waits for them."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from analysis.benchmarks.harness import best_time, show

_YEAR = ("run", "digg-2006", "--set", "time.duration=365d")
_MANY_RULES = (
    "time.duration=1d",
    "tastes={strength: 0.8, homophily: 0.5}",
    "users={downvote_chance: 0.02, herding: 0.3, loyalty: {expectation: 2}}",
    "interface={ranking: wilson, bury: {downvotes: 10}, recommended: {kind: similar_voters}}",
    "stories.submitters={skill: 0.3, encouragement: 0.3}",
    "attacks={fake_votes.votes: 30, ring.members: 20, brigade.votes: 9}",
    "defences={covoting: 1, newcomer_weight: 0.8}",
    "moderation={penalty.share: 0.3, second_chance.rate: 0.3}",
    "audience.visit_rate=100",
    "comments.page={order: top}",
)
_FIRST_RUNS = {
    "digg-2006": ["digg-2006"],
    "hacker-news": ["hacker-news"],
    "with a dozen more rules": ["digg-2006", *(f"--set={each}" for each in _MANY_RULES)],
}


def start(folder: str, *arguments: str, **variables: str) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-m", "simsocial", *arguments],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def finish(process: subprocess.Popen, code: int = 0) -> float:
    """Wait for a command to end with `code`, and give its peak memory in bytes."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != code:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def seconds(*arguments: str, repeats: int = 3, **variables: str) -> float:
    def command() -> None:
        with tempfile.TemporaryDirectory() as folder:
            finish(start(folder, *arguments, **variables))

    return best_time(command, repeats)


def interrupt(after: float, *arguments: str, cold: bool = False) -> float:
    """How long a command outlives Ctrl-C. It must leave no file behind."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        process = start(folder, *arguments, **({"NUMBA_CACHE_DIR": cache} if cold else {}))
        time.sleep(after)
        process.send_signal(signal.SIGINT)
        waited = best_time(lambda: finish(process, code=130), repeats=1)
        if left := [path for path in Path(folder).rglob("*") if path.is_file()]:
            raise RuntimeError(f"Ctrl-C left {left}")
    return waited


def main() -> None:
    show("simsocial --help", seconds("--help"), "s")
    show("simsocial check digg-2006", seconds("check", "digg-2006"), "s")
    for name, site in _FIRST_RUNS.items():
        with tempfile.TemporaryDirectory() as cache:
            first = seconds("run", *site, repeats=1, NUMBA_CACHE_DIR=cache)
        show(f"simsocial run {name}, from an empty cache", first, "s")
    show("simsocial run digg-2006, once compiled", seconds("run", "digg-2006"), "s")
    show("simsocial explain digg-2006", seconds("explain", "digg-2006", repeats=2), "s")

    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        peak = finish(start(folder, *_YEAR))
        show("A year of digg-2006, with its logs and report", time.perf_counter() - began, "s")
    show("  its peak memory", peak / 1e9, "GB")

    waits = [interrupt(after, *_YEAR) for after in (0.7, 3, 8)]
    show("Ctrl-C in a long run, the worst of three moments", max(waits), "s")
    waits = [interrupt(after, "run", "digg-2006", cold=True) for after in (3, 7)]
    show("Ctrl-C while compiling, the worse of two moments", max(waits), "s")


if __name__ == "__main__":
    main()
