"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def argument(metavar: str, meaning: str) -> Any:
    """A command's argument."""
    return typer.Argument(metavar=metavar, help=meaning, show_default=False)


def option(metavar: str, meaning: str, default: str, *names: str, **limits: Any) -> Any:
    """An option that is None unless given, so that a repeat keeps the stored value."""
    return typer.Option(*names, metavar=metavar, help=meaning, show_default=default, **limits)


Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key of the scenario, as in `time.duration=30d`. May be repeated.",
    ),
]
Change = Annotated[
    list[str] | None,
    typer.Option(
        "--change",
        metavar="KEY=VALUE",
        help="The change to test, as in `interface.ranking=newest`. Repeat it for more keys.",
    ),
]
Seed = Annotated[
    int | None,
    typer.Option("--seed", metavar="N", help="The seed of all randomness.", min=0),
]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="FOLDER", help="Where to write. By default, a folder under `results/`."
    ),
]
AllowCode = Annotated[
    bool,
    typer.Option("--allow-code", help="Run the Python code that the scenario names."),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of the text files, such as `cp1252` or `utf-16`. By default, UTF-8.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", help="Processes to use. By default, all cores.", min=1),
]
Cluster = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Run on the Dask scheduler at this address."),
]
StudyScenario = Annotated[
    str,
    argument(
        "SCENARIO", "A scenario file, a bundled name, or a stored result of this command to repeat."
    ),
]
NoAlternatives = Annotated[
    bool, typer.Option("--no-alternatives", help="Leave out a fitted site's other settings.")
]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric",
        metavar="NAME",
        help="A metric to report, or your own as `file.py:name`. May be repeated.",
    ),
]
