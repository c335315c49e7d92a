"""`--help` without the Python types that typer prints, such as `<bool>` and `<list[Path]>`."""

from typing import Any

from typer.core import TyperGroup


class PlainHelp(TyperGroup):
    """A group whose flags and arguments, and those of its commands, are shown by name alone."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _tidy(self, ctx)
        return super().parse_args(ctx, args)


def _tidy(command: Any, context: Any) -> None:
    for parameter in command.get_params(context):
        if parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda ctx: None
            parameter.get_usage_pieces = lambda ctx, name=parameter.metavar: [name]
        elif parameter.is_flag:
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _tidy(inner, context)
