"""The examples in the docs run, their links lead somewhere, and generated pages are current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import simsocial
from tests.project import examples

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
QUICK = {"scenarios.md"}
SAME_FIT = {"README.md", "tutorial.md"}  # in one folder, the second reuses the runs of the first


def name(page):
    return page.relative_to(ROOT).as_posix()


def run_examples(page, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [sys.executable, examples.__file__, page],
        cwd=folder,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=name(page), marks=[] if page.name in QUICK else pytest.mark.slow)
        for page in PAGES
        if any(block.runs for block in examples.blocks(page))
    ],
)
def test_examples_run(page, tmp_path):
    folder = tmp_path.parent / "same-fit" if page.name in SAME_FIT else tmp_path
    shutil.copytree(ROOT / "examples", folder / "examples", dirs_exist_ok=True)
    result = run_examples(page, folder)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("```python\nassert text == 'other'\n```", 'page.md", line 9'),
        ("- A list:\n  ```sh\n  grep other a.txt | cat\n  true\n  ```", "line 10: this block"),
    ],
)
def test_a_wrong_example_fails_at_its_line(ending, message, tmp_path):
    page = tmp_path / "page.md"
    start = (
        "<!-- file: a.txt -->\n```text\nsome\n```\n```python\ntext = open('a.txt').read()\n```\n"
    )
    page.write_text(start + ending)
    result = run_examples(page, tmp_path)
    assert result.returncode != 0
    assert message in result.stderr


def test_no_example_escapes_being_run():
    unrun = [
        f"{name(page)}, line {block.line}"
        for page in PAGES
        for block in examples.blocks(page)
        if not (block.runs or block.file or block.language in ("text", "math"))
    ]
    assert not unrun, "make these python, sh, text or a file"


def prose(page):
    return examples.BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name(page)}: {link}")
    assert not broken


def test_the_reference_of_commands_is_current():
    written = runpy.run_path(str(ROOT / "docs/reference/generate_commands.py"))["page"]()
    stored = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    assert stored == written, "run `python docs/reference/generate_commands.py`"


EVERY_TABLE = {
    "record.snapshots": 1,
    "interface.pages.x.chance": 0.1,
    "interface.recommended": "similar_voters",
    "variables.x.start": 1,
    "moderation.penalty.share": 0.1,
    "tastes.topics": 2,
    "users": {"downvote_chance": 0.1, "loyalty.expectation": 1},
    "attacks.brigade.votes": 1,
    "defences.covoting": 1,
    "comments.page.trial.upvoted": 0.1,
    "split.share": 0.5,
}


def test_the_reference_of_tables_names_every_column_and_no_other(tmp_path):
    run = simsocial.simulate(simsocial.load_scenario("digg-2006", {"time.duration": 1}))
    comparison = simsocial.compare(run)
    shop = {"time.warmup": 0, "stories": {"rate": 0, "catalogue": [{"interest": 0.1}]}}
    full = simsocial.simulate(run.scenario.with_values(shop).with_values(EVERY_TABLE))
    names = {name: getattr(full, name) for name in ("stories", *full.logs)} | {
        "comparison": comparison.votes.stories,
        "scores": comparison.votes.scores,
        "manifest": simsocial.results.read_manifest(
            simsocial.save_run(comparison, tmp_path / "run")
        ),
    }
    documented = {
        section.split()[0]: set(
            re.findall(r"\w+", " ".join(re.findall(r"(?m)^\| (`.*?) \|", section)))
        )
        for section in prose(ROOT / "docs/reference/tables.md").split("\n## ")[1:]
    }
    named = {name: {re.sub("_x$", "_NAME", it) for it in table} for name, table in names.items()}
    assert documented == named
