"""The explorer: how soon it answers, and whether its memory grows.

`simsocial explore` runs on two workers, and is sent what its page would send. Times are by the
wall clock, from a change to the arrival of the HTML that shows its effects.
"""

import contextlib
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

import psutil
from websockets.sync.client import ClientConnection, connect

from analysis.benchmarks.harness import show

CHANGES = {
    "digg-2006": ("interface.promotion.votes", [60, 30, 50, 20, 70]),
    "hacker-news": ("interface.ranking.gravity", [1.4, 2.2, 1.2, 2.0, 1.6]),
}
MANY_CHANGES = 200
MARKS = {
    "first": ("answer", 'id="effects"'),
    "pages": ("pages", "New design"),
    "pairs": ("answer", 'data-pairs="20"'),
    "done": ("status", 'data-stage="done"'),
}


@contextlib.contextmanager
def opened(site: str) -> Iterator[tuple[psutil.Popen, ClientConnection]]:
    """A fresh server, and a tab on it."""
    options = ["--no-browser", "--port", "0", "--workers", "2"]
    command = [sys.executable, "-m", "simsocial", "explore", site, *options]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with connect(f"ws://{address}/live", proxy=None, max_size=None, max_queue=None) as tab:
                yield server, tab
        finally:
            server.terminate()


def timed(tab: ClientConnection, wanted: list[str], **message: str) -> dict[str, float]:
    """Send a message, and give the seconds until each of some `MARKS`."""
    start, seconds = time.perf_counter(), {}
    tab.send(json.dumps(message))
    while "address" not in json.loads(tab.recv(300)):  # all before that is of older changes
        pass
    while not seconds.keys() >= {*wanted}:
        regions = json.loads(tab.recv(300))["regions"]
        for name, (region, text) in MARKS.items():
            if text in regions.get(region, ""):
                seconds.setdefault(name, time.perf_counter() - start)
    return seconds


def rest(server: psutil.Popen) -> None:
    """Wait until the server has nothing under way."""
    time.sleep(0.5)
    while server.children():
        time.sleep(0.1)


def latency(site: str) -> None:
    key, values = CHANGES[site]
    with opened(site) as (server, tab):
        timed(tab, [], do="open")
        rest(server)  # it runs the baseline while the page is read
        turns = []
        for value in values:
            turns.append(timed(tab, [*MARKS], do="control", name=key, text=str(value)))
            rest(server)
        ranked = timed(tab, ["first", "pairs"], do="open", text=formula(site, 0))

    def median(mark: str) -> float:
        return statistics.median(turn[mark] for turn in turns)

    show(f"{site}: first effect, median of {len(values)} changes", median("first"), "s")
    show(f"{site}: both designs' pages", median("pages"), "s")
    show(f"{site}: 20 pairs", median("pairs"), "s")
    show(f"{site}: 20 pairs, the slowest of those changes", max(t["pairs"] for t in turns), "s")
    show(f"{site}: and its other plausible settings, if any", median("done"), "s")
    show(f"{site}: first effect of a new ranking formula", ranked["first"], "s")
    show(f"{site}: 20 pairs of it", ranked["pairs"], "s")

    with opened(site) as (server, tab):
        cold = timed(tab, ["first", "pairs"], do="open", text=f"?new.{key}={values[0]}")
    show(f"{site}: first effect of a bookmark, with no baseline run yet", cold["first"], "s")
    show(f"{site}: 20 pairs of it", cold["pairs"], "s")


def formula(site: str, number: int) -> str:
    """The address of a ranking formula that no other number gives."""
    score = f"votes/(age%2B2)**{1.5 + number / 1000}"
    return f"?site={site}&new.interface.ranking.kind=formula&new.interface.ranking.score={score}"


def memory(site: str) -> None:
    """Every change is new, and every second one a formula. Each tenth is left to show its pages."""
    key, _ = CHANGES[site]
    sizes = {}
    with opened(site) as (server, tab):
        for number in range(1, MANY_CHANGES + 1):
            value = 20 + number if key.endswith("votes") else 1 + number / 250
            address = formula(site, number) if number % 2 else f"?new.{key}={value}"
            timed(tab, ["first", "pages"][: 1 + (number % 10 == 0)], do="open", text=address)
            if number in (20, MANY_CHANGES // 2, MANY_CHANGES):
                timed(tab, ["pairs"], do="control", name=key, text=str(value * 2))
                rest(server)
                sizes[number] = server.memory_info().rss / 1e6
                show(f"{site}: memory after {number} changes", sizes[number], "MB")
    show(f"{site}: the last over the first", sizes[MANY_CHANGES] / sizes[20], "times")


def main() -> None:
    for measure in (latency, memory):
        for site in CHANGES:
            measure(site)
