"""What a search says. Every effect in a sentence comes from seeds that played no part in it."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import pandas as pd

from simsocial import words
from simsocial.errors import InputError
from simsocial.metrics import Metric, spoken
from simsocial.scenario.labels import short_keys
from simsocial.scenario.search import Constraint, Search
from simsocial.studies.search.goal import BROKEN, KEPT, UNSURE
from simsocial.studies.variation import text_of
from simsocial.studies.wording import amount, capital, change, failure_cautions, named, some

EDGE = 0.02  # of a range


class Result(Protocol):
    @property
    def search(self) -> Search: ...
    @property
    def metrics(self) -> tuple[Metric, ...]: ...
    @property
    def winners(self) -> Mapping[str, Any]: ...
    @property
    def trials(self) -> pd.DataFrame: ...
    @property
    def effects(self) -> pd.DataFrame: ...
    @property
    def settings(self) -> pd.DataFrame: ...
    @property
    def site_cautions(self) -> list[str]: ...
    @property
    def failures(self) -> list[tuple[str, str]]: ...
    @property
    def computed(self) -> int: ...
    @property
    def reused(self) -> int: ...


def findings(result: Result) -> list[str]:
    """At most five sentences. If the answer depends on the site's settings, that comes first."""
    several = len(result.winners) > 1
    sentences = _trade_off(result) if several else _one_winner(result)
    depends, elsewhere = _elsewhere(result)
    return [*filter(None, [elsewhere, *sentences] if depends else [*sentences, elsewhere])]


def cautions(result: Result) -> list[str]:
    """What limits the trust that the findings deserve."""
    sentences = []
    if len(result.winners) > 1:
        for design in result.winners:
            if costs := _costs(result, design):
                sentences.append(f"The price of {design} is that it {costs}.")
    if edges := _at_an_edge(result):
        sentences.append(f"A wider range may hold a better design: {some(edges)}.")
    if len(errors := result.trials["error"][1:].loc[lambda errors: errors != ""]):
        sentences.append(
            f"{len(errors):,} of {len(result.trials) - 1:,} trials could not be run, and were "
            f"passed over. The first: {errors.iloc[0]:.300}"
        )
    asked = [metric for metric in result.metrics if metric.name in _asked(result)]
    if selected := [metric.label for metric in asked if metric.selected]:
        sentences.append(
            f"† The design decides which stories count towards {some(selected)}, so a search can "
            "move it just by selecting others."
        )
    short = {*result.effects.loc[result.effects["pairs"] < result.search.plan.fresh, "metric"]}
    if undefined := [metric.label for metric in asked if metric.name in short]:
        sentences.append(f"Some fresh seeds gave no value for {some(undefined)}, and are left out.")
    runs = result.computed + result.reused
    failures = failure_cautions(result.failures, runs, "are left out")
    return [*sentences, *result.site_cautions, *failures]


def rule(metric: Metric, constraint: Constraint) -> str:
    """A constraint in a few words."""
    parts = [
        f"{text} {amount(metric, bound)}"
        for text, bound in [("at least", constraint.at_least), ("at most", constraint.at_most)]
        if bound is not None
    ]
    parts += [
        f"at most {words.percent(share)} {way}" if share else f"no {way}"
        for way, share in [("lower", constraint.may_fall), ("higher", constraint.may_rise)]
        if share is not None
    ]
    return " and ".join(parts)


def interval(metric: Metric, row: Any) -> str:
    return " to ".join(change(metric, end, row.baseline) for end in (row.low, row.high))


def gain(rows: pd.DataFrame) -> pd.Series:
    """For rows of aims: 1 if clearly better than the baseline, -1 if clearly worse, else 0."""
    way = (rows["low"] > 0).astype(int) - (rows["high"] < 0).astype(int)
    return way * rows["aim"].map({"maximize": 1, "minimize": -1}).astype(int)


def _one_winner(result: Result) -> list[str]:
    (design,) = result.winners
    rows = result.effects
    gains, verdicts = gain(rows[rows["aim"] != ""]), set(rows["constraint"])
    if BROKEN in verdicts:
        verdict = "The best design found breaks a constraint:"
    elif (gains > 0).all():
        doubt = ", but may break a constraint" * (UNSURE in verdicts)
        verdict = f"The best design found beats the baseline{doubt}:"
    elif (gains < 0).all():
        verdict = "The best design found does worse than the baseline:"
    else:
        every = " on every aim" * (len(gains) > 1)
        verdict = f"The best design found does not clearly beat the baseline{every}:"
    costs = _costs(result, design)
    return [
        f"{verdict} on fresh seeds it {_aims(result, design)}.",
        f"It has {_values(result, design)}.",
        _constraints(result),
        costs and f"The price is that it {costs}.",
    ]


def _trade_off(result: Result) -> list[str]:
    """The designs that beat the baseline outright, and then the one that leads on each aim."""
    rows, aims = result.effects, result.search.plan.aims
    outright = _outright(rows)
    kept = " within the constraints" * bool(result.search.plan.constraints)
    sentences = [
        f"Of the {len(result.winners)} designs along the trade-off, {some(outright) or 'none'} "
        f"clearly beat{'s' * (len(outright) < 2)} the baseline on every aim{kept}."
    ]
    leads: dict[str, list[str]] = {}
    for name, sign in aims.items():
        levels = (sign * rows[rows["metric"] == name].set_index("design")["level"]).dropna()
        if len(levels):
            leads.setdefault(levels.idxmax(), []).append(_metric(result, name).label)
    for design, labels in leads.items():
        verdicts = set(rows.loc[rows["design"] == design, "constraint"])
        flaw = "breaks" if BROKEN in verdicts else "may break" if UNSURE in verdicts else ""
        sentences.append(
            f"{design} ({_values(result, design)}) does best on {some(labels)}"
            + f", but {flaw} a constraint" * bool(flaw)
            + f": it {_aims(result, design)}."
        )
    return sentences


def _outright(rows: pd.DataFrame) -> list[str]:
    return [
        str(design)
        for design, own in rows.groupby("design", sort=False)
        if (gain(own[own["aim"] != ""]) > 0).all() and {*own["constraint"]} <= {"", KEPT}
    ]


def _aims(result: Result, design: str) -> str:
    rows = result.effects[(result.effects["design"] == design) & (result.effects["aim"] != "")]
    return words.listing([_move(result, row, with_interval=True) for row in rows.itertuples()])


def _move(result: Result, row: Any, with_interval: bool = False) -> str:
    metric = _metric(result, row.metric)
    if math.isnan(row.difference):  # as it is where the baseline has no value
        known = not math.isnan(row.level)
        return f"leaves {named(metric)} " + (
            f"at {amount(metric, row.level)}" if known else "undefined"
        )
    ends = f" ({interval(metric, row)})" if with_interval and row.pairs > 1 else ""
    return f"changes {named(metric)} by {change(metric, row.difference, row.baseline)}{ends}"


def _values(result: Result, design: str) -> str:
    short = short_keys(result.search.ranges)
    values = result.winners[design].values
    return some([f"`{short[key]}` = {text_of(value)}" for key, value in values.items()], most=8)


def _constraints(result: Result) -> str:
    parts = []
    for verdict, verb in [(BROKEN, "breaks"), (UNSURE, "may break"), (KEPT, "keeps")]:
        items = []
        for row in result.effects[result.effects["constraint"] == verdict].itertuples():
            metric, bounds = _metric(result, row.metric), result.search.plan.constraints[row.metric]
            if bounds.may_fall is None and bounds.may_rise is None:
                found = amount(metric, row.level)
            else:
                found = change(metric, row.difference, row.baseline)
            items.append(f"{named(metric)} ({found}; wanted: {rule(metric, bounds)})")
        if items:
            parts.append(f"it {verb} the limit{'s' * (len(items) > 1)} on {some(items)}")
    return capital("; ".join(parts)) + "." if parts else ""


def _costs(result: Result, design: str) -> str:
    """The clear losses on metrics that the search was not asked about, the largest first."""
    sites = [result.search.base, result.winners[design].scenario]
    signs = {metric.name: metric.sign for metric in spoken(result.metrics, sites)}
    rows = result.effects[result.effects["design"] == design]
    rows = rows[~rows["metric"].isin(_asked(result)) & rows["clear"]]
    rows = rows[rows["difference"] * rows["metric"].map(signs).astype(float) < 0]
    rows = rows.sort_values("relative", key=abs, ascending=False)
    return some([_move(result, row) for row in rows.itertuples()], most=3)


def _elsewhere(result: Result) -> tuple[bool, str]:
    """Whether another setting clearly overturns the answer, and a sentence on those settings."""
    if result.settings.empty:
        return False, ""
    total = result.settings["setting"].nunique()
    settings = f"the site's {words.count(total, 'other plausible setting')}"
    columns = ["design", "metric"]
    both = pd.concat([result.effects.assign(setting=0), result.settings], ignore_index=True)
    aims = both[both["aim"] != ""].assign(gain=gain)
    flips = aims.groupby(columns)["gain"].agg(lambda gains: {1, -1} <= {*gains})
    turns = both.groupby(columns)["constraint"].agg(lambda each: {KEPT, BROKEN} <= {*each})
    depends = bool(flips.any() or turns.any())
    what = "The answer depends" if flips.any() else "Whether the constraints are kept depends"
    start = f"{what} on what is assumed: over {settings}," if depends else f"Over {settings},"
    if len(result.winners) > 1:
        wins = [name for _, rows in result.settings.groupby("setting") for name in _outright(rows)]
        counts = [f"{name} in {wins.count(name)}" for name in result.winners if name in wins]
        kept = " within the constraints" * bool(result.search.plan.constraints)
        if not counts:
            return depends, f"{start} no design clearly beats the baseline on every aim{kept}."
        beaten = f"the baseline is clearly beaten on every aim{kept} by {some(counts)}"
        return depends, f"{start} {beaten}."
    parts = []
    for name, rows in aims[aims["setting"] > 0].groupby("metric", sort=False):
        metric = _metric(result, str(name))
        rows = rows.dropna(subset="difference").sort_values(["relative", "difference"])
        if len(rows):
            ends = [change(metric, it.difference, it.baseline) for it in rows.itertuples()]
            parts.append(
                f"the effect on {named(metric)} runs from {ends[0]} to {ends[-1]} (clearly better "
                f"in {(rows['gain'] > 0).sum()}, clearly worse in {(rows['gain'] < 0).sum()})"
            )
    if result.search.plan.constraints:
        verdicts = result.settings.groupby("setting")["constraint"]
        broken = verdicts.agg(lambda each: BROKEN in {*each}).sum()
        kept_in = verdicts.agg(lambda each: {*each} <= {"", KEPT}).sum()
        parts.append(f"the constraints are clearly kept in {kept_in} and broken in {broken}")
    return depends, f"{start} {', and '.join(parts) or 'the effects are undefined'}."


def _at_an_edge(result: Result) -> list[str]:
    """The winner's keys at an end of their range. Along a trade-off, some always are."""
    if len(result.winners) > 1:
        return []
    (winner,) = result.winners.values()
    return [
        f"`{key}` is at the {end} of its range"
        for key, each in result.search.ranges.items()
        if not each.choices
        for end, near in [
            ("bottom", winner.values[key] <= each.at(EDGE)),
            ("top", winner.values[key] >= each.at(1 - EDGE)),
        ]
        if near and _allows_more(result.search, winner.values, key, end == "top")
    ]


def _allows_more(search: Search, values: Mapping[str, Any], key: str, upwards: bool) -> bool:
    each = search.ranges[key]
    step = 1 if each.whole else (each.at(0.51) - each.at(0.5))
    beyond = each.at(1) + step if upwards else each.at(0) - step
    try:
        search.scenario({**values, key: beyond})
    except InputError:
        return False
    return True


def _asked(result: Result) -> list[str]:
    return [*result.search.plan.aims, *result.search.plan.constraints]


def _metric(result: Result, name: str) -> Metric:
    return next(metric for metric in result.metrics if metric.name == name)
