"""From a formula or a plain function to compiled code that the kernel calls by its address.

Each becomes a small function that gathers the facts which it names. Options are read from an
array, so formulas that differ only in their options share one compiled function.
"""

import hashlib
from collections.abc import Hashable
from numbers import Real
from typing import Any

import numba
import numpy as np

from simsocial.errors import InputError
from simsocial.jit import address_of, jit_generated
from simsocial.scenario import Scenario, own_rules
from simsocial.scenario.code import resolve
from simsocial.scenario.facts import Scope
from simsocial.scenario.formulas import Use, parse
from simsocial.scenario.mistakes import suggest
from simsocial.site import ranking
from simsocial.site.engine.formula import Formula
from simsocial.site.own_rules import facts, functions
from simsocial.site.rules.rule import Phases
from simsocial.site.stories import RANDOM, StoryBook

_WHOLE = ("story", "reader", "submitter", "topic")  # which a function may use as indices
_TRUTHS = ("promoted", "is_fan", "voted", "hidden", "match")
_ARRAYS = {"voters": numba.int32, "vote_times": numba.float64}

_compiled: dict[Hashable, Any] = {}


class Compiler:
    """Compiles one site's formulas: every phase's at once, so that a bad one costs little."""

    def __init__(self, book: StoryBook, phases: Phases, allow_code: bool) -> None:
        self._book, self._phases, self._allow_code = book, phases, allow_code
        self._formulas = [
            {key: self._compile(use, it) for key, use in own_rules.formulas(it).items()}
            for _, it in phases
        ]

    def formula(self, phase: int, which: str | Use) -> Formula:
        """The formula at a key of a phase's scenario, or another."""
        if isinstance(which, Use):
            return self._compile(which, self._phases[phase][1])
        return self._formulas[phase].get(which) or Formula()

    def _compile(self, use: Use, scenario: Scenario) -> Formula:
        holders = {name: variable.of for name, variable in scenario.variables.items()}
        known = facts.expressions(use.scope, self._book.pages, holders)
        if use.is_python:
            function, names, options = self._of_function(use, scenario, known)
        else:
            function, names, options = _of_text(use, known)
        rule = use.key.removesuffix(".score").removesuffix(".when")
        formula = Formula(
            use.key,
            "true or false" if use.scope == Scope.PROMOTION else "a number",
            address=address_of(function, self._book.state, Formula, int, int, int),
            options=np.array(options, float),
            key=RANDOM.key(self._book.seeds, rule, ""),
            follows_votes=facts.STEADY_BETWEEN_VOTES.issuperset(names),
            follows_reader=not facts.READERS_TALLIES.keys().isdisjoint(names),
        )
        if "error" in names:
            formula.errors = self._book.errors()
        return formula

    def _of_function(
        self, use: Use, scenario: Scenario, known: dict[str, str]
    ) -> tuple[Any, list[str], list[float]]:
        """The compiled rule, the facts that it names, and the values of its options."""
        function, names, given = functions.unwrapped(resolve(use.source, self._allow_code), use.key)
        site_facts = own_rules.site_facts(scenario)
        for option in own_rules.own_options(scenario, use).keys() - set(names):
            raise InputError(
                f"{use.key}: {function.__name__} does not take the option {option}. "
                + (suggest(option, names, "arguments") if names else "Remove it.")
            )
        given = {name: given[name] for name in given.keys() - site_facts.keys()} | {**use.options}
        arguments, kinds, options, constants = [], [], list[float](), {}
        for name in names:
            if name not in given:
                if fault := use.fault(name, site_facts, scenario.audience.visit_rate > 0):
                    raise InputError(f"{use.key}: {function.__name__} takes {name}, but {fault}")
                argument, kind = _argument(name, known[name], site_facts[name].array)
            elif isinstance(given[name], Real):
                argument, kind = f"formula.options[{len(options)}]", numba.float64
                options.append(float(given[name]))
            else:
                argument, kind = f"constant_{name}", _type_of(given[name], name, use.key)
                constants[argument] = given[name]
            arguments.append(argument)
            kinds.append(kind)
        constants["PAGES"] = tuple(self._book.pages) if "page" in names else ()
        body = f"return 1.0 * own({', '.join(arguments)})"
        key = (body, functions.identity((function, *constants.values())))
        if key not in _compiled:
            own = functions.compile_function(function, kinds, use.key)
            _compiled[key] = _generate([body], {**constants, "own": own}, cached=False)
        return _compiled[key], [name for name in names if name not in given], options


def _argument(name: str, expression: str, is_array: bool) -> tuple[str, Any]:
    """How a function is given a fact. Counts are floats, whose powers cannot overflow."""
    if name in _ARRAYS:
        return expression, numba.types.Array(_ARRAYS[name], 1, "A", readonly=True)
    if is_array:
        return expression, numba.float64[:]
    if name == "page":
        return "PAGES[site.page]", numba.types.unicode_type
    if name in _WHOLE or name in _TRUTHS:
        return expression, numba.int64 if name in _WHOLE else numba.boolean
    return f"1.0 * ({expression})", numba.float64


def _type_of(value: Any, name: str, key: str) -> Any:
    if not isinstance(value, str | tuple | np.ndarray | None):
        raise InputError(f"{key}: the default of {name} must be a number, text, tuple or array.")
    return (
        numba.typeof(value).copy(readonly=True) if hasattr(value, "flags") else numba.typeof(value)
    )


def _of_text(use: Use, known: dict[str, str]) -> tuple[Any, list[str], list[float]]:
    """The same for a formula. What is compiled is made of the parser's words alone."""
    parsed = parse(str(use.source))
    options = [name for name in parsed.names if name in use.options]
    names = [name for name in parsed.names if name not in use.options]
    values = {name: f"formula.options[{place}]" for place, name in enumerate(options)}
    values |= {name: f"1.0 * ({known[name]})" for name in names}
    values |= {f"page__{name}": known[f"page__{name}"] for name in parsed.pages}
    if "{recent_votes}" in parsed.expression:
        names.append("recent_votes")
        values["recent_votes"] = known["recent_votes"]
    blanks = {name: f"value_{place}" for place, name in enumerate(values)}
    lines = [f"{blanks[name]} = {value}" for name, value in values.items()]
    lines.append(f"return {parsed.expression.format_map(blanks)}")
    if (key := tuple(lines)) not in _compiled:
        _compiled[key] = _generate(lines, {}, cached=use.source in ranking.FORMULAS.values())
    return _compiled[key], names, [use.options[name] for name in options]


def _generate(lines: list[str], constants: dict[str, Any], cached: bool) -> Any:
    """The function with this body. It counts as part of `facts`, whose imports key its cache."""
    body = "".join(f"\n    {line}" for line in ["story = site.stories[number]", *lines])
    name = f"rule_{hashlib.sha256(body.encode()).hexdigest()[:16]}"
    scope = {"__name__": facts.__name__, **facts.NAMESPACE, **constants}
    exec(compile(f"def {name}({facts.ARGUMENTS}):{body}", facts.__file__, "exec"), scope)
    return jit_generated(scope[name], cached, allocates=bool(constants))
