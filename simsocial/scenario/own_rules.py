"""Where a scenario holds rules of its author's, and whether their names mean something."""

import keyword
import re
from typing import Any

from simsocial.scenario.facts import Fact, Scope, facts_of
from simsocial.scenario.formulas import FUNCTIONS, Use, parse
from simsocial.scenario.interface import STOCK_PAGES, FormulaPromotion, FormulaRanking
from simsocial.scenario.keys import value_at
from simsocial.scenario.mistakes import suggest
from simsocial.scenario.pages import FormulaFeed
from simsocial.scenario.units import Conflict
from simsocial.scenario.users import NO_DOWNVOTES, STOCK_COMMENT, STOCK_VOTE
from simsocial.scenario.variables import EVENTS

_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


def list_rules(scenario: Any) -> dict[str, Any]:
    """The promotion rule and each list's ranking, by key."""
    interface = scenario.interface
    stock = ("promotion", "ranking", "upcoming_ranking")
    in_test = scenario.split.rankings if scenario.split else {}
    return {
        **{f"interface.{name}": getattr(interface, name) for name in stock},
        **{f"interface.pages.{name}.ranking": it.ranking for name, it in interface.pages.items()},
        **{f"split.rankings.{name}": ranking for name, ranking in in_test.items()},
    }


def formulas(scenario: Any) -> dict[str, Use]:
    """The formulas in force at the start, the stock ones aside, by the key of each."""
    users, comments, uses = scenario.users, scenario.comments, []
    if (rule := users.vote_chance) != STOCK_VOTE:
        uses.append(Use("users.vote_chance", rule.formula, rule.options, Scope.SIGHT))
    if (rule := users.comment_chance) != STOCK_COMMENT:
        given = {"voter_chance": comments.voter_chance, "reader_chance": comments.reader_chance}
        uses.append(Use("users.comment_chance", rule.formula, given | rule.options, Scope.REACTION))
    if (rule := users.downvote_chance) != NO_DOWNVOTES:
        uses.append(Use("users.downvote_chance", rule.formula, rule.options, Scope.SIGHT))
    if isinstance(rule := scenario.interface.recommended, FormulaFeed):
        uses.append(
            Use("interface.recommended.score", rule.score, rule.options, Scope.SIGHT, False)
        )
    for key, rule in list_rules(scenario).items():
        if isinstance(rule, FormulaRanking):
            uses.append(Use(f"{key}.score", rule.score, rule.options, Scope.RANKING))
        elif isinstance(rule, FormulaPromotion):
            uses.append(Use(f"{key}.when", rule.when, rule.options, Scope.PROMOTION))
    for name, variable in scenario.variables.items():
        for event in EVENTS:
            if (source := getattr(variable, event)) is not None:
                scope = Scope.SIGHT if event == "on_view" else Scope.REACTION
                uses.append(Use(f"variables.{name}.{event}", source, variable.options, scope))
    return {use.key: use for use in uses}


def site_facts(scenario: Any) -> dict[str, Fact]:
    """Every fact that some rule of this scenario could name."""
    holders = {name: variable.of for name, variable in scenario.variables.items()}
    return facts_of(scenario.interface.page_names()[1:], holders)


def check(scenario: Any) -> None:
    """Refuse names that clash or mean nothing, and options that would have no effect."""
    _check_names(scenario)
    if uses := formulas(scenario):
        facts, in_bulk = site_facts(scenario), scenario.audience.visit_rate > 0
        for use in uses.values():
            use.check(facts, scenario.interface.page_names(), in_bulk)
        _check_options(scenario, list(uses.values()))
    for name, variable in scenario.variables.items():
        if scenario.audience.visit_rate and (variable.on_view or variable.of == "reader"):
            raise Conflict(
                "this needs readers played one by one, and the audience is played in bulk. "
                "Leave it out, or move audience.visit_rate to users.visit_rate.",
                f"variables.{name}.{'on_view' if variable.on_view else 'of'}",
                "audience.visit_rate",
            )


def _check_names(scenario: Any) -> None:
    pages, holders = [*STOCK_PAGES, "recommended", "attack"], dict[str, str]()
    for name in scenario.interface.pages:
        before = facts_of(pages, {})
        pages.append(name)
        _check_name(f"interface.pages.{name}", name, len(facts_of(pages, {})) - len(before) == 2)
    for name, variable in scenario.variables.items():
        before = facts_of(pages, holders)
        holders[name] = variable.of
        added = len(facts_of(pages, holders)) - len(before)
        free = added == (2 if variable.of == "story" else 4) and name not in FUNCTIONS
        _check_name(f"variables.{name}", name, free)


def _check_name(key: str, name: str, free: bool) -> None:
    if not _NAME.fullmatch(name) or keyword.iskeyword(name) or len(name) > 40:
        raise Conflict("this cannot be a name. Use small letters, digits and _.", key)
    if not free:
        raise Conflict("this name is taken by a fact, a function or a page. Choose another.", key)


def _check_options(scenario: Any, uses: list[Use]) -> None:
    """A sweep over an option that nothing names would find no effect, and say so."""
    sections: dict[str, list[Use]] = {}
    for use in uses:
        sections.setdefault(_section_of(use), []).append(use)
    for key, within in sections.items():
        if not any(use.is_python for use in within):
            named = [name for use in within for name in parse(str(use.source)).names]
            for option in value_at(scenario, key).options:
                if option not in named:
                    fix = suggest(option, named, "names in it") if named else "Remove it."
                    cause = f"the formula does not name this option. {fix}"
                    raise Conflict(cause, f"{key}.options.{option}")


def own_options(scenario: Any, use: Use) -> dict[str, float]:
    """The options that were written for this formula alone."""
    if use.key.startswith("variables."):
        return {}  # its section's formulas share them
    return value_at(scenario, _section_of(use)).options


def _section_of(use: Use) -> str:
    return use.key if use.key.startswith("users.") else use.key.rpartition(".")[0]
