"""Every option of every command is run at least once, and so is every value that one can choose.

When you add an option or a command, add it to a line of `LINES`.
"""

import contextlib
import enum
import json
import runpy
import shlex
import typing
from pathlib import Path

import pytest
import typer

import simsocial
from simsocial.cli import invoke
from simsocial.cli.app import app

ROOT = Path(__file__).parents[2]
FILES = {
    "site.yaml": """
users: {count: 400, visit_rate: 30}
time: {warmup: 0, duration: 72}
network: {kind: file, path: fans.csv}
stories: {rate: 3, lifetime: 12, interest: {mu: -3, sigma: 1}}
interface: {promotion: {votes: 6}, upcoming_window: 12}
""",
    "what-if.yaml": "{base: site.yaml, arms: {strict: {interface.promotion.votes: 9}}}",
    "best.yaml": "{base: site.yaml, vary: {stories.rate: 1 to 5}, maximize: mean_votes}",
    "mine.py": "def most(run):\n    return run.cohort['votes'].max()\n",
    "days-of.csv": "day,value\n" + "".join(f"{day},{40 + day**2 % 11}\n" for day in range(28)),
    "month.csv": "when,user,story\n"
    + "".join(f"{vote + vote**2 % 9},{vote},{vote // 5}\n" for vote in range(700)),
    "fans.csv": "fan,friend\n" + "".join(f"{fan},{fan % 7}\n" for fan in range(7, 400)),
}
PER_HOUR = {"ms": 3.6e6, "seconds": 3600, "minutes": 60, "hours": 1, "days": 1 / 24}

SHORT = "--set time.duration=12h --seed 3"
MINE = "--metric mine.py:most --allow-code"
TUNE = "--tune stories.rate=1..9 --target stories=20..50"
PLAN = "--change interface.ranking=random --replications 5 --days 14"
EQUATION = "--scenario site.yaml --set users.visit_rate=31 --parameter front_speed=0.2 --seed 3"
READING = (
    "--column user=who --upvote yes --stories stories.csv --end 90 --time-unit hours "
    "--network fans.csv --network-columns friend fan --direction fan_second --encoding cp1252"
)
LINES = [
    "--version",
    f"run site.yaml {SHORT} --engine agents --logs keep --allow-code --out OUT --json",
    f"run site.yaml {SHORT} --engine compiled --logs none",
    "run stored --logs stream",
    "show stored --json",
    "check site.yaml --set users.count=500 --show",
    "check what-if.yaml --json",
    "scenarios --json",
    "scenarios --schema",
    "scenarios digg-2006",
    f"experiment what-if.yaml {SHORT} {MINE} --replications 2 --workers 2 --out OUT --json",
    "experiment what-if.yaml --metric mean_votes --replications 2 --cluster CLUSTER",
    "experiment what-if.yaml --uncertain stories.rate=[2,3] --no-alternatives --replications 2",
    "experiment site.yaml --change interface.promotion.votes=9 --replications 2",
    "experiment what-if.yaml --replay strict:1",
    f"variance site.yaml {SHORT} {MINE} --worlds 2 --blocks 0 --workers 1 --out OUT --json",
    f"variance site.yaml {SHORT} --worlds 2 --blocks 0",
    f"variance site.yaml {SHORT} {MINE} --worlds 0 --blocks 4 --precision 0.1 --cluster CLUSTER",
    "variance site.yaml --replay world:1",
    f"plan-test site.yaml {PLAN} --share 0.3 --power 0.9 --alpha 0.1 --set users.count=450 "
    "--data month.csv --column time=when --time-unit hours --seed 3 --workers 2 --out OUT --json",
    f"plan-test site.yaml {PLAN} {MINE} --design alternating --period 2 --daily days-of.csv "
    "--encoding cp1252 --cluster CLUSTER",
    f"calibrate site.yaml {SHORT} {TUNE} --replications 1 --rounds 2 --workers 2 --out OUT --json",
    f"calibrate site.yaml {SHORT} {TUNE} --target mine.py:most=1.. --allow-code --cluster CLUSTER",
    f"explain site.yaml {SHORT} {MINE} --replications 2 --workers 2 --out OUT --json",
    f"explain site.yaml {SHORT} --replications 2 --cluster CLUSTER",
    f"search best.yaml {SHORT} {MINE} --trials 4 --replications 1 --fresh 2 --out OUT --json",
    "search site.yaml --vary stories.rate=1..5 --maximize mean_votes --minimize time_to_promotion "
    "--constraint thread_size.may_fall=50% --trials 4 --replications 1 --fresh 2 --workers 2",
    "search best.yaml --trials 4 --replications 1 --fresh 2 --no-alternatives --cluster CLUSTER",
    f"sensitivity site.yaml {SHORT} {MINE} --vary stories.rate=1..5 --method sobol --samples 8 "
    "--workers 2 --out OUT --json",
    f"sensitivity site.yaml {SHORT} --vary stories.rate=1..5 --effect interface.promotion.votes=3 "
    "--method screening --samples 8 --cluster CLUSTER",
    "check best.yaml",
    "explore site.yaml --set users.count=500 --port 0 --no-browser --workers 1 --allow-code",
    "grow slashdot --threads 9 --size 5 --csv --set seed=2 --seed 3 --out OUT --json",
    "grow slashdot --like comments.csv --column author=who --parentless comments --encoding cp1252",
    f"solve --interest 0.2 --fans 3 --hours 6 --fan-interest 0.3 --submitted-at 2 {EQUATION} "
    "--replications 50 --out OUT --json",
    f"predict hours.csv --hours 2 --backtest 0.7 --horizon 10 --level 0.8 {EQUATION} {READING} "
    "--out OUT --json",
    "predict stored --votes 2 --one-interest --history stored --allow-code",
    "predict stored --hours 2 --backtest 0.7 --digg-time",
    f"fit votes hours.csv --sample --known-traffic {EQUATION} {READING} --out OUT --json",
    "fit votes stored --digg-time",
    "fit votes ms.csv --time-unit ms --network fans.csv --direction both --column user=who",
    "fit votes days.csv --time-unit days --direction fan_first --column user=who",
    "fit votes seconds.csv --time-unit seconds --scenario site.yaml --column user=who",
    "fit votes minutes.csv --time-unit minutes --scenario site.yaml --column user=who",
    "fit threads comments.csv --model biased --column author=who --anonymous 0 --held-out 0.3 "
    "--parentless comments --bootstrap 20 --least-threads 5 --export --seed 3 --out OUT --json",
    "fit site hours.csv --like site.yaml --set users.friends_rate=0.12 --tune stories.rate=1..9 "
    "--hold-back 0 --comments comments.csv --column user=who --upvote yes --stories stories.csv "
    "--network fans.csv --direction fan_first --time-unit hours --rounds 2 --seed 3 "
    "--network-columns 1 2 --encoding cp1252 --allow-code --cluster CLUSTER --out OUT --json",
    "fit site hours.csv --like site.yaml --hold-back 0 --column user=who --rounds 2 --workers 1",
    "fit threads posts.csv --model novelty --parentless stories --baselines --encoding cp1252",
]


def commands():
    reference = runpy.run_path(str(ROOT / "docs/reference/generate_commands.py"))
    top = typer.main.get_command(app)
    return {"simsocial": top, **dict(reference["commands"](top))}


def choices(kind):
    if isinstance(kind, enum.EnumType):
        return [each.value for each in kind]
    if typing.get_origin(kind) is typing.Literal:
        return list(typing.get_args(kind))
    return [choice for part in typing.get_args(kind) for choice in choices(part)]


def never_run(lines):
    missing = set()
    for name, command in commands().items():
        own = [line for line in lines if f"simsocial {line} ".startswith(f"{name} ")]
        words, kinds = " ".join(own).split(), typing.get_type_hints(command.callback)
        missing |= set() if own else {name}
        for option in command.params:
            flags = [flag for flag in [option.opts[0], *option.secondary_opts] if flag[0] == "-"]
            missing |= {f"{name} {flag}" for flag in flags if flag not in words}
            chosen = (f"{flag} {each}" for flag in flags for each in choices(kinds[option.name]))
            missing |= {each for each in chosen if each not in " ".join(lines)}
    return missing


def test_no_option_is_left_out():
    assert not never_run(LINES), "add these to LINES"


def test_the_check_sees_a_command_an_option_or_a_choice_that_is_left_out():
    lines = [line.replace("--logs none", "").replace("--csv", "") for line in LINES]
    missing = never_run([line for line in lines if not line.startswith("show")])
    assert {"simsocial show", "simsocial grow --csv", "--logs none"} <= missing - never_run(LINES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A folder with every file that the lines name."""
    with contextlib.chdir(folder := tmp_path_factory.mktemp("options")):
        for name, text in FILES.items():
            Path(name).write_text(text)
        run = simsocial.simulate("site.yaml")
        simsocial.save_run(run, "stored")
        run.stories[["story", "submitted_at", "promoted_at"]].to_csv("stories.csv", index=False)
        votes = run.votes[["time", "story", "user"]].rename(columns={"user": "who"})
        for unit, scale in PER_HOUR.items():
            table = votes.assign(time=votes["time"] * scale)
            table = table.assign(direction="yes") if unit == "hours" else table
            table.to_csv(f"{unit}.csv", index=False)
        comments = run.comments.rename(columns={"story": "thread_id", "user": "who"})
        comments = comments[["thread_id", "comment", "parent", "who"]]
        comments = comments.rename(columns={"comment": "comment_id", "parent": "parent_id"})
        comments.replace({"parent_id": {0: None}}).to_csv("comments.csv", index=False)
        posts = comments.drop_duplicates("thread_id").assign(comment_id=0, parent_id=None)
        Path("posts.csv").write_text(
            posts.to_csv(index=False) + comments.to_csv(index=False, header=False)
        )
    return folder


@pytest.fixture(scope="module")
def cluster():
    pytest.importorskip("distributed")
    from analysis.benchmarks.loopback import loopback_cluster

    with loopback_cluster(workers=1) as address:
        yield address


@pytest.mark.slow
@pytest.mark.parametrize("line", LINES, ids=lambda line: line[:50])
def test_a_line_runs(line, folder, tmp_path, monkeypatch, capsys, request):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("simsocial.explorer.launch.Explorer.wait", lambda self: None)
    words = [tmp_path / "out" if word == "OUT" else word for word in shlex.split(line)]
    words = [request.getfixturevalue("cluster") if word == "CLUSTER" else word for word in words]
    code, printed = invoke(words), capsys.readouterr()
    assert code == 0, printed.err
    assert json.loads(printed.out, parse_constant=pytest.fail) if "--json" in words else printed.out
    if "--out" in words:
        assert any(len(table) for table in simsocial.open_result(tmp_path / "out").tables.values())
