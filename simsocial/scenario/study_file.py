"""What the files of all studies share: some keys, and a base to load."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from simsocial.errors import InputError
from simsocial.scenario import catalog, mistakes
from simsocial.scenario.keys import Key, Where, under
from simsocial.scenario.loading import load_scenario, with_layers
from simsocial.scenario.schema import Scenario
from simsocial.scenario.settings import Layer
from simsocial.scenario.units import Conflict, Count, Options, Section


def or_empty(value: Any) -> Any:
    """A heading with nothing under it is an empty mapping."""
    return {} if value is None else value


Changes = Annotated[Options, BeforeValidator(or_empty)]
Listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class StudyFile(Section):
    """The keys that every study's file has."""

    description: str = ""
    """The question that the study answers. It titles the report."""
    base: Any
    """The baseline's scenario: a bundled name, or a path from this file."""
    set: Changes = Field(default_factory=dict)
    """Scenario keys and values for every run, the baseline's included."""
    seed: Count | None = Field(None, ge=0, lt=2**63)
    """The seed from which each replication's comes. By default, the base's."""
    lengthen: tuple[Literal["time.warmup", "stories.lifetime"], ...] | None = None
    """Which of `time.warmup` and `stories.lifetime` may be lengthened if they decide the answer."""

    @model_validator(mode="after")
    def _has_a_base(self) -> Self:
        if not isinstance(self.base, str | Path | Mapping | Section):
            raise Conflict("write the name or the path of a scenario, such as digg-2006.", "base")
        return self

    def load_site(
        self,
        source: Any,
        key: Key,
        folder: Path | None,
        where: Where,
        overrides: Mapping[str, Any] | None,
    ) -> Scenario:
        """The scenario that is named under `key`, with `set` and then `overrides` laid over it."""
        try:
            named = isinstance(source, str | Path)
            site = load_scenario(catalog.find(source, folder) if named else source)
        except InputError as error:
            raise mistakes.refusal(where(key), key[0], error) from None
        return load_scenario(with_layers(site, [Layer(self.set, under(where, "set"))]), overrides)


File = TypeVar("File", bound=StudyFile)


def read_keys(
    model: type[File], data: Mapping[str, Any], written: Where, keys: Mapping[str, Any]
) -> tuple[File, Where]:
    """A file's `data` as a `model`, and where its keys stand. `keys` replace them, unless None."""
    given = {key: value for key, value in keys.items() if value is not None}

    def where(key: Key) -> str:
        return "" if key and key[0] in given else written(key)

    return mistakes.validate(model, {**data, **given}, lambda keys: where(keys[0])), where
