"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
    typer.Argument(
        metavar="SCENARIO",
        help="A scenario file, a bundled name, or a stored result of this command to repeat.",
        show_default=False,
    ),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric",
        metavar="NAME",
        help="A metric to report, or your own as `file.py:name`. May be repeated.",
    ),
]
