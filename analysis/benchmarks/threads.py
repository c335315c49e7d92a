"""Threads: growth against igraph, the fit against Nelder-Mead, and reading large dumps."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.optimize import minimize

from analysis.benchmarks.harness import best_time, show
from simsocial import threads
from simsocial.threads.growth import draw_sizes


def growth() -> None:
    import igraph

    def barabasi(sizes):
        for size in sizes:
            igraph.Graph.Barabasi(
                size, m=1, power=0.7, outpref=True, zero_appeal=0, implementation="psumtree"
            )

    cases = [("10,000 threads of 200", [200] * 10_000), ("one thread of a million", [10**6])]
    for name, sizes in cases:
        ours = best_time(lambda sizes=sizes: threads.grow(sizes, "slashdot"), 9)
        show(f"grow {name}", sum(sizes) / ours / 1e6, "million/s")
        show("  against igraph", best_time(lambda s=sizes: barabasi(s)) / ours, "times")


def nelder_mead(forest: threads.Forest) -> np.ndarray:
    """The paper's method, vectorised: all that does not depend on the parameters is done once."""
    numbers, degrees = forest.numbers, forest.parent_degrees.astype(np.int64)
    starts, direct = np.repeat(forest.first[:-1], forest.sizes), forest.parents == 0
    choices = np.flatnonzero(numbers > 1)
    starts, earlier = starts[choices], numbers[choices] - 1.0
    so_far = np.cumsum(direct) - direct
    root_degrees = so_far[choices] - so_far[starts]
    logs = np.log(np.maximum(np.arange(forest.sizes.max() + 2), 1))
    chose_root = direct[choices]
    chosen = [logs[root_degrees[chose_root]].sum(), logs[degrees].sum(), chose_root.sum()]

    def loss(point):
        alpha_root, alpha_comment, ln_beta = point
        gains = np.append(0, np.diff(np.exp(alpha_comment * logs))[1:])
        gained = np.cumsum(gains[degrees])
        root = np.exp(alpha_root * (logs + ln_beta))[root_degrees]
        totals = root + earlier + gained[choices - 1] - gained[starts]
        return np.log(totals).sum() - np.dot(
            chosen, [alpha_root, alpha_comment, alpha_root * ln_beta]
        )

    return minimize(loss, [1, 0.5, 1], method="Nelder-Mead").x


def fit() -> None:
    path = Path(os.environ.get("SIMSOCIAL_DATA", "."), "meneame.mat")
    name = "Meneame" if path.exists() else "simulated Meneame"
    forest = (
        threads.read(path) if path.exists() else threads.grow(draw_sizes(58_613, 37.9), "meneame")
    )
    # A new forest each time, so that nothing is cached from the last.
    ours = best_time(lambda: threads.fit(threads.Forest(forest.sizes, forest.parents)), 5)
    start = time.perf_counter()
    point = nelder_mead(forest)
    theirs = time.perf_counter() - start
    assert np.allclose(point, threads.fit(forest).table["estimate"].drop("beta"), atol=1e-3)
    show(f"fit the paper's model to {name}", ours, "s")
    show("  against Nelder-Mead in NumPy", theirs / ours, "times")
    show(f"compare eight models on {name}", best_time(lambda: threads.compare(forest), 2), "s")


def maturing() -> None:
    tree = dict(alpha=0.17, beta=0.73, tau=0.71, rho=1.33, eta=1.08, delta=1.76, epsilon=-0.63)
    tree = {"kind": "maturing", "gamma": -0.23, **tree}  # Meneame's
    sizes = [200] * 10_000
    speed = sum(sizes) / best_time(lambda: threads.grow(sizes, tree)) / 1e6
    show("grow 10,000 threads of 200 under maturing", speed, "million/s")
    forest = threads.grow(sizes, tree)
    show("  fit it to them", best_time(lambda: threads.fit(forest, "maturing"), 2), "s")
    show("  compare the baselines", best_time(lambda: threads.compare_baselines(forest), 2), "s")


def write_dump(path: Path, comments: int) -> None:
    """A dump as Reddit's are: text ids with prefixes, authors, and rows in no order."""
    random = np.random.default_rng(1)
    sizes = np.ceil(random.lognormal(1.2, 1.5, comments // 8)).astype(np.int64)
    sizes = sizes[: np.searchsorted(np.cumsum(sizes), comments) + 1]
    forest = threads.grow(sizes, "wikipedia")
    story, ids = np.repeat(np.arange(len(sizes)), sizes), np.arange(forest.comments)
    order = random.permutation(forest.comments)
    direct, above = forest.parents == 0, ids - forest.numbers + forest.parents

    def text(prefix, numbers):
        return pc.binary_join_element_wise(prefix, pa.array(numbers[order]).cast(pa.string()), "")

    columns = {
        "id": text("c", ids % 10**7),
        "parent_id": pc.if_else(direct[order], text("t3_s", story), text("t1_c", above % 10**7)),
        "link_id": text("t3_s", story),
        "author": text("user", random.zipf(1.1, len(ids)) % 350_000),
        "created_utc": (1_200_000_000 + 200 * story + 60 * (forest.numbers * 9 // 10))[order],
    }
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def write_nested(folder: Path, comments: int) -> None:
    """The same threads as a table, and nested. They have no texts, which would hide the walk."""
    forest = threads.grow(draw_sizes(comments // 40, 40), "slashdot")
    rows, algolia, reddit = ["id,parent_id,thread_id,time,author"], [], []

    def listing(things):
        return {"kind": "Listing", "data": {"children": things}}

    for story, parents in zip(forest.first[:-1] + np.arange(len(forest)), forest, strict=True):
        story = int(story) + 1
        items = [{"id": story, "type": "story", "created_at_i": story, "children": []}]
        things = [{"id": f"{story:x}", "name": f"t3_{story:x}"}]
        for own, parent in enumerate(parents.tolist(), story + 1):
            author, above = f"user{own % 50_021}", things[parent]
            rows.append(f"{own},{story + parent},{story},{own},{author}")
            items.append({"id": own, "author": author, "created_at_i": own, "children": []})
            items[parent]["children"].append(items[-1])
            ids = {"id": f"{own:x}", "name": f"t1_{own:x}", "parent_id": above["name"]}
            things.append(ids | {"author": author, "created_utc": own, "replies": ""})
            above["replies"] = above.get("replies") or listing([])
            above["replies"]["data"]["children"].append({"kind": "t1", "data": things[-1]})
            things[-1]["link_id"] = things[0]["name"]
        algolia.append(items[0])
        tops = things[0].pop("replies", listing([]))
        reddit.append([listing([{"kind": "t3", "data": things[0]}]), tops])
    (folder / "table.csv").write_text("\n".join(rows))
    (folder / "Hacker News.json").write_text(json.dumps(algolia))
    (folder / "Reddit.json").write_text(json.dumps(reddit))


def nested(turns: int = 5) -> None:
    def seconds(work, *arguments):
        start = time.process_time()
        work(*arguments)
        return time.process_time() - start

    def load(path):
        with path.open() as file:
            json.load(file)

    with tempfile.TemporaryDirectory() as name:
        write_nested(folder := Path(name), 10**6)
        flat = threads.read(table := folder / "table.csv")
        for path in sorted(folder.glob("*.json")):
            assert np.array_equal(threads.read(path).parents, flat.parents)
            works = (threads.read, path), (load, path), (threads.read, table)
            ours, loading, as_table = np.array(
                [[seconds(*w) for w in works] for _ in range(turns)]
            ).T
            show(f"read a million comments nested as on {path.stem}", np.median(ours), "s")
            show("  json.load alone", np.median(loading), "s")
            ratio = np.median(ours / (2 * loading + as_table))
            show("  against twice that, plus reading them as a table", ratio, "times")


def command(path: Path, *options: str) -> tuple[float, float]:
    """The seconds and peak gigabytes of `simsocial fit threads`, held to one core if possible."""
    with tempfile.TemporaryDirectory() as out:
        words = [sys.executable, "-m", "simsocial", "fit", "threads", path, *options, "--out", out]
        start, peak = time.perf_counter(), 0
        child = psutil.Popen(words, stdout=subprocess.DEVNULL)
        if hasattr(child, "cpu_affinity"):
            child.cpu_affinity(child.cpu_affinity()[-1:])
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        assert child.returncode == 0
        return time.perf_counter() - start, peak / 1e9


def large_dump() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        write_dump(small, 10**6)
        write_dump(large, 10**7)
        tenth = min(command(small)[0] for _ in range(2))
        for name, options in ("the paper's model", ["--model", "biased"]), ("all ten", []):
            seconds, gigabytes = command(large, *options)
            show(f"read 10 million comments from CSV, fit and judge: {name}", seconds, "s")
            show("  peak memory", gigabytes, "GB")
        show("  against a tenth of the comments", seconds / tenth, "times")


def main() -> None:
    growth()
    fit()
    maturing()
    nested()
    large_dump()


if __name__ == "__main__":
    main()
