"""Run the benchmarks: `python -m analysis.benchmarks [AREA ...]`, on a quiet machine.

Each area gets a process of its own, so that none inherits another's memory or warm caches.
SIMSOCIAL_DATA names the folder of real data. What needs it is left out without it.
"""

import subprocess
import sys

AREAS = (
    "site",
    "rules",
    "full_size",
    "commands",
    "sizes",
    "inputs",
    "studies",
    "explorer",
    "threads",
    "thread_page",
    "voting",
)

areas = sys.argv[1:] or AREAS
if unknown := set(areas) - set(AREAS):
    sys.exit(f"There is no area {min(unknown)}. The areas are {', '.join(AREAS)}.")
for area in areas:
    print(area, flush=True)
    script = f"from analysis.benchmarks.{area} import main; main()"
    subprocess.run([sys.executable, "-c", script], check=True)
