"""Redraw both papers: `python -m analysis [FOLDER]`. SIMSOCIAL_DATA names the real data, if any."""

import sys
from pathlib import Path

from analysis import thread_paper, vote_paper

out = Path(sys.argv[1] if len(sys.argv) > 1 else "results/papers")
vote_paper.main(out / "votes")
thread_paper.main(out / "threads")
