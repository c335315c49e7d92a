"""Scenarios, networks and tables: how fast input becomes something to simulate."""

import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.benchmarks.harness import best_time, show
from simsocial import load_scenario, networks, tables
from simsocial.scenario.network import Core

ROWS = 10_000_000
LARGE_CORE = Core(density=10.5, fame_exponent=0.84, fame_offset=60, follow_offset=300)
VOTES = {"time": tables.Column("time"), "user": tables.Column("id"), "story": tables.Column("id")}


def write(path: Path, columns: dict, **options) -> Path:
    options = {"quoting_style": "none", "quoting_header": "none"} | options
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(**options))
    return path


def links(rows: int) -> dict:
    """Links among 0.3 users a link, in no order, with a few users followed by many."""
    rng, users = np.random.default_rng(1), rows * 3 // 10
    return {
        "fan": rng.integers(0, users, rows),
        "followed": (users * rng.random(rows) ** 3).astype(int),
    }


def named(ids: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise("user", pa.array(ids).cast(pa.string()), "_")


def large_core(_: object) -> None:
    assert networks.core(3_000_000, 1, LARGE_CORE).links > ROWS


def read_votes(path: Path) -> None:
    tables.read(path, VOTES)


def read_votes_with_pandas(path: Path) -> None:
    pd.read_csv(path, dtype={"user": str}, parse_dates=["time"])


def read_with_networkx(path: Path) -> None:
    nx.read_edgelist(path, nodetype=int, create_using=nx.DiGraph)


def _measure(work: Callable, path: Path | None) -> tuple[float, float]:
    networks.read(pd.DataFrame({"fan": [1], "followed": [2]}))  # imports are not timed
    start = time.perf_counter()
    work(path)
    seconds, status = time.perf_counter() - start, Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss starts from the parent's
        return seconds, int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e6
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def alone(work: Callable, path: Path | None = None) -> tuple[float, float]:
    """The seconds that `work` takes in a new process, and that process's peak memory in GB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, work, path).result()


def show_alone(what: str, work: Callable, path: Path | None = None) -> float:
    seconds, memory = alone(work, path)
    show(what, seconds, "s")
    show("  its peak memory", memory, "GB")
    return seconds


def small_jobs() -> None:
    command = Path(sys.executable).with_name("simsocial")
    for arguments in (["check", "digg-2006"], ["check", "promotion-threshold"], ["scenarios"]):
        line = [command, *arguments]
        seconds = best_time(lambda: subprocess.run(line, check=True, capture_output=True))  # noqa: B023
        show(f"simsocial {' '.join(arguments)}", seconds, "s")
    scenario = load_scenario("digg-2006")
    seconds = best_time(lambda: scenario.with_values({"interface.promotion.votes": 60}), 100)
    show("a scenario with one key changed", 1e3 * seconds, "ms")
    show("core network, 70,000 users", 1e3 * best_time(lambda: networks.core(70_000, 1), 20), "ms")


def edge_lists(folder: Path) -> None:
    path, pairs = folder / "links.txt", links(ROWS)
    large = show_alone("edge list, 10 million links, CSV", networks.read, write(path, pairs))
    write(path, pairs, delimiter=" ", include_header=False)
    show_alone("the same, with spaces and no header", networks.read, path)
    write(path, {key: named(ids) for key, ids in pairs.items()})
    show_alone("the same, with 3 million names for ids", networks.read, path)
    small, _ = alone(networks.read, write(path, links(ROWS // 10)))
    show("10 million links against 1 million", large / small, "times")
    write(path, links(ROWS // 10), delimiter=" ", include_header=False)
    ratio = alone(read_with_networkx, path)[0] / alone(networks.read, path)[0]
    show("1 million links: speed against networkx.read_edgelist", ratio, "times")


def graph_files(folder: Path) -> None:
    graph, path = nx.gnm_random_graph(20_000, 200_000, seed=1, directed=True), folder / "graph"
    for name, save in ("GraphML", nx.write_graphml), ("GEXF", nx.write_gexf), ("GML", nx.write_gml):
        save(graph, path)
        show_alone(f"200,000 links in {name}", networks.read, path)


def vote_log(folder: Path) -> None:
    rng = np.random.default_rng(2)
    times = rng.integers(1_246_000_000, 1_249_000_000, ROWS).astype("datetime64[s]")
    users, stories = named(rng.integers(0, 140_000, ROWS)), rng.integers(0, 3500, ROWS)
    path = write(folder / "votes.csv", {"time": times, "user": users, "story": stories})
    ours = show_alone("10 million rows of dates, names and numbers", read_votes, path)
    show("  speed against pandas.read_csv", alone(read_votes_with_pandas, path)[0] / ours, "times")


def main() -> None:
    small_jobs()
    show_alone("core network, 3 million users and 10 million links", large_core)
    with tempfile.TemporaryDirectory() as folder:
        edge_lists(Path(folder))
        graph_files(Path(folder))
        vote_log(Path(folder))


if __name__ == "__main__":
    main()
