"""Timing and printing, shared by the benchmarks."""

import time
from collections.abc import Callable


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of some timings of `work` by the wall clock, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def show(
    what: str, value: float, unit: str, *, least: float | None = None, most: float | None = None
) -> None:
    """Print one figure, beside its target if it has one."""
    verdict = ""
    if least is not None:
        verdict = f"at least {least:g}: {'met' if value >= least else 'MISSED'}"
    if most is not None:
        verdict = f"at most {most:g}: {'met' if value <= most else 'MISSED'}"
    print(f"  {what:<68} {value:>10.4g} {unit:<10} {verdict}", flush=True)
