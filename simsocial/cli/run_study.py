"""What every study's command does once it has read its options."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from simsocial import words
from simsocial.cli import output

if TYPE_CHECKING:
    from simsocial.results import Result

Answer = TypeVar("Answer", bound="Result")


def run_study(
    study: Callable[..., Answer], page: Callable[[Answer], Any], as_json: bool, **arguments: Any
) -> Answer:
    """Call a study's function, save its result with the report that `page` makes, and print it.

    The command exits with 1 if any run failed.
    """
    with output.progress() as progress:
        out = arguments.pop("out", None) or True
        result = study(**arguments, out=out, report=page, progress=progress)
    if result.reused:
        reused = words.count(result.reused, "saved run")
        output.note(f"Reused {reused}, and computed {result.computed:,}.")
    output.result(result, as_json)
    if result.failed:
        output.note(result.trace)
        output.error(f"{words.count(result.failed, 'run')} failed. The same command tries again.")
        raise typer.Exit(1)
    return result
