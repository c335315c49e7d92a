"""What the commands on votes share: the site's parameters, and the options for reading votes."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from simsocial.errors import InputError

if TYPE_CHECKING:
    from simsocial.scenario import Scenario
    from simsocial.voting import History, Parameters


def _reading(help: str, metavar: str | None = None, name: str | None = None) -> Any:
    names = [name] if name else []
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="Reading votes")


Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Logs of votes (time, user, story), snapshots (time, story, score), or a stored run.",
        show_default=False,
    ),
]
Site = Annotated[
    str | None,
    typer.Option(
        "--scenario",
        metavar="SCENARIO",
        help="The site: a file or a bundled name. By default digg-2006, or a run's own.",
    ),
]
Parameter = Annotated[
    list[str] | None,
    typer.Option(
        "--parameter",
        metavar="NAME=VALUE",
        help="Set a parameter of the equations, as in `front_speed=0.2`. May be repeated.",
    ),
]
Stories = Annotated[
    Path | None,
    _reading("A table of stories with `submitted_at`, `promoted_at` or `submitter_fans`.", "FILE"),
]
Network = Annotated[
    Path | None, _reading("An edge list or a graph's file, to mark the votes of fans.", "FILE")
]
Direction = Annotated[
    Literal["fan_first", "fan_second", "both"], _reading("Which user of a link is the fan.")
]
NetworkColumns = Annotated[
    tuple[str, str] | None,
    _reading("The link's two columns, by header or position, if the file has more.", "ONE OTHER"),
]
Columns = Annotated[
    list[str] | None,
    _reading(
        "Say which column is `time`, `story`, `user`, `score` and so on. May be repeated.",
        "NAME=HEADER",
        "--column",
    ),
]
TimeUnit = Annotated[
    Literal["ms", "seconds", "minutes", "hours", "days"] | None,
    _reading("The unit of times. Dates and Unix times are recognised; other numbers are hours."),
]
End = Annotated[
    float | None, _reading("When the record stops, in that unit, if after its last row.", "TIME")
]
Upvotes = Annotated[
    list[str] | None,
    _reading(
        "A direction that means an upvote. Others are left out. May be repeated.",
        "VALUE",
        "--upvote",
    ),
]
DiggTime = Annotated[
    bool, _reading("Count time in votes on the front list, as the paper does.", "", "--digg-time")
]


def link_columns(given: tuple[str, str] | None) -> list[int | str] | None:
    """A link's two columns, as names or positions."""
    return [int(column) if column.isdecimal() else column for column in given] if given else None


def parameters_of(scenario: "Scenario", given: list[str] | None) -> "Parameters":
    """A scenario's parameters, with those `given` as NAME=VALUE put in."""
    from simsocial.scenario import parse_settings
    from simsocial.scenario.mistakes import suggest
    from simsocial.voting import Parameters

    parameters, changes = Parameters.from_scenario(scenario), parse_settings(given, "--parameter")
    for name, value in changes.items():
        if name not in vars(parameters):
            fix = suggest(name, [*vars(parameters)])
            raise InputError(f"--parameter {name}: the equations have no such parameter. {fix}")
        if not isinstance(value, int | float):
            raise InputError(f"--parameter {name}: {value!r:.60} is not a number. Give one.")
    return parameters.replace(**changes)


@dataclasses.dataclass(frozen=True)
class Source:
    """Files of votes, and how to read them."""

    files: list[Path]
    stories: Path | None
    network: Path | None
    direction: Literal["fan_first", "fan_second", "both"]
    network_columns: tuple[str, str] | None
    columns: list[str] | None
    time_unit: str | None
    end: float | None
    digg_time: bool
    upvotes: list[str] | None = None
    encoding: str | None = None

    @property
    def name(self) -> str:
        more = f" and {len(self.files) - 1} more" if self.files[1:] else ""
        return self.files[0].resolve().name + more

    @property
    def is_run(self) -> bool:
        if len(self.files) > 1 and (folders := [file for file in self.files if file.is_dir()]):
            raise InputError(f"{folders[0]} is a folder. Give one run's folder alone, or files.")
        return self.files[0].is_dir()

    def inputs(self) -> list[Path]:
        """The files on which the result depends."""
        files = [self.files[0] / "manifest.json"] if self.is_run else self.files
        return [*files, *filter(None, [self.stories, self.network])]

    def settings(self) -> dict[str, Any]:
        """The options on which it depends."""
        return {k: v for k, v in vars(self).items() if k not in ("files", "stories", "network")}

    def scenario(self, name: str | None, settings: list[str] | None) -> "Scenario":
        """The scenario that is named, or else the run's own, or else digg-2006."""
        from simsocial.results.stored_runs import Recipe, read_run_manifest
        from simsocial.scenario import load_scenario, parse_settings

        base: Any = name or "digg-2006"
        if self.is_run and name is None:
            base = Recipe.from_manifest(read_run_manifest(self.files[0])).scenario
        return load_scenario(base, parse_settings(settings))

    def read(self, scenario: "Scenario", given: list[str] | None) -> tuple["History", "Parameters"]:
        """The votes, and the site's parameters on their clock."""
        from simsocial.voting import to_digg_time

        history, parameters = self._history(), parameters_of(scenario, given)
        if self.digg_time or not self.is_run:  # only a run keeps the scenario's clock
            parameters = parameters.steady(0, scenario.end)
        if self.digg_time:
            history = to_digg_time(history, parameters)
        return history, parameters

    def _history(self) -> "History":
        from simsocial import networks, tables, voting
        from simsocial.results.stored_runs import open_run
        from simsocial.studies.votes import votes_of

        if self.is_run:
            return votes_of(open_run(self.files[0]))
        network = None
        if self.network is not None:
            pair = link_columns(self.network_columns)
            network = networks.read(
                self.network, self.direction, columns=pair, encoding=self.encoding
            )
        history = voting.read_votes(
            self.files,
            stories=self.stories,
            network=network,
            columns=tables.parse_names(self.columns or []),
            time_unit=self.time_unit,
            end=self.end,
            upvotes=self.upvotes or None,
            encoding=self.encoding,
        )
        return history.replace(notes=(network.summary, *history.notes)) if network else history
