"""The result of a variance study, and its answer in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simsocial import site, words
from simsocial.errors import InputError
from simsocial.streams import Seeds, key_for
from simsocial.studies.effects import critical_t
from simsocial.studies.metrics import Metric, choose
from simsocial.studies.running.designs import Design
from simsocial.studies.variance import sources
from simsocial.studies.wording import (
    amount,
    as_html,
    as_text,
    capital,
    failure_cautions,
    some,
    step,
    step_unit,
)

WORLD, CROSSED = "world", "crossed"
FEW_BLOCKS = 20
LEADING_METRICS = 6
_SOURCE_NAMES = {
    "network": "the network",
    "stories": "which stories arrive",
    "audience": "the audience",
    "interaction": "the interaction of network, stories and audience",
}


def seeds_of(seed: int, part: str, run: int) -> Seeds:
    """The three seeds of one run of a variance study. World 0 is the plain run of `seed`."""
    if part not in (WORLD, CROSSED) or run < 0:
        raise InputError(f"There is no run {part}:{run}. Name one like {WORLD}:0 or {CROSSED}:12.")
    if part == WORLD:
        plain = Seeds.of(seed)
        return plain._replace(audience=key_for(seed, WORLD, run)) if run else plain
    block, corner = divmod(run, len(sources.CORNERS))
    sides = zip(sources.SOURCES, sources.CORNERS[corner], strict=True)
    return Seeds(*(key_for(seed, CROSSED, source, block, side) for source, side in sides))


@dataclass(frozen=True, eq=False, repr=False)
class VarianceResult:
    """What a variance study found. The tables of a part that was left out are empty."""

    name: str
    design: Design
    metrics: tuple[Metric, ...]
    precision: float
    runs: pd.DataFrame
    """A row for each run: part, run, its three seeds, a column for each metric, and error."""
    stories: pd.DataFrame
    """A row for each replayed story: its chance of promotion and the spread of its votes."""
    votes: pd.DataFrame
    """Final votes, with a row for each story and a column for each world."""
    luck: pd.DataFrame
    """Inequality, unpredictability and more, on the `site` and among `independent` voters."""
    spread: pd.DataFrame
    """For each metric: its mean, its deviation between runs, and the replications needed."""
    shares: pd.DataFrame
    """For each metric and source: the first-order and the total share of variance, with ends."""
    computed: int
    reused: int
    """How many runs were found saved, and so were not computed."""
    trace: str
    """The traceback of a failed run, if there is one."""
    path: Path | None = None
    """The folder that holds the result, if it was saved."""

    @property
    def title(self) -> str:
        return f"Luck and variance in {self.name}"

    @property
    def failures(self) -> pd.DataFrame:
        """The part, number, seeds and error of each run that failed."""
        seeds = [f"{name}_seed" for name in Seeds._fields]
        return self.runs.loc[self.runs["error"].notna(), ["part", "run", *seeds, "error"]]

    def replications_for(self, metric: str, within: float) -> float:
        """How many independent runs give a metric's mean to ± `within`, in its own unit."""
        if not within > 0:
            raise InputError(f"within is {within}. Give a half-width above 0.")
        whole, _ = sources.block_variances(self._blocks(metric))
        return sources.replications_needed(np.sqrt(whole.mean()), within)

    def convergence(self, metric: str) -> pd.DataFrame:
        """A metric's mean and its 95% interval, as independent runs are added one by one."""
        blocks = self._blocks(metric)
        # Opposite corners of a block share no seed.
        so_far = pd.Series(np.ravel([blocks[:, 0, 0, 0], blocks[:, 1, 1, 1]], "F")).expanding()
        count, mean = so_far.count(), so_far.mean()
        margin = critical_t(count - 1) * so_far.std() / np.sqrt(count)
        columns = {"mean": mean, "low": mean - margin, "high": mean + margin}
        return pd.DataFrame({"replications": count.astype(int), **columns})

    def _blocks(self, metric: str) -> np.ndarray:
        crossed = self.runs[self.runs["part"] == CROSSED]
        if crossed.empty or metric not in [each.name for each in self.design.metrics]:
            name = choose(metric)[0].name
            raise InputError(f"No blocks measured {name}. Run the study with blocks and with it.")
        return sources.whole_blocks(crossed[metric].to_numpy())

    def replay(self, part: str, run: int, **options: Any) -> "site.Run":
        """One run again, in full. `part` is "world" or "crossed"; `options` are `simulate`'s."""
        return self.design.simulate(seeds_of(self.design.scenario.seed, part, run), **options)

    @property
    def findings(self) -> list[str]:
        """The answer."""
        leading = self.metrics[:LEADING_METRICS] if len(self.spread) else ()
        return [*_on_worlds(self), *(_on_sources(self, metric) for metric in leading)]

    @property
    def cautions(self) -> list[str]:
        """What limits the trust that the findings deserve."""
        failed = (
            (f"{part}:{run} (seeds {network}/{stories}/{audience})", error)
            for part, run, network, stories, audience, error in self.failures.to_numpy()
        )
        left_out = "those worlds and their whole blocks are left out"
        return [*failure_cautions(failed, len(self.runs), left_out), *_on_blocks(self)]

    def to_data(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = (
            "computed",
            "reused",
            "findings",
            "cautions",
            "luck",
            "spread",
            "shares",
            "failures",
        )
        return {
            "scenario": self.name,
            "seed": self.design.scenario.seed,
            "worlds": self.votes.shape[1],
            "precision": self.precision,
            **{name: getattr(self, name) for name in names},
            "out": self.path,
        }

    def __repr__(self) -> str:
        return as_text([*self.findings, *self.cautions])

    def _repr_html_(self) -> str:
        table = self.spread if len(self.spread) else self.luck.reset_index()
        return as_html([*self.findings, *self.cautions], table)


def _on_worlds(result: VarianceResult) -> Iterator[str]:
    if result.luck.empty:
        return
    stories, worlds = result.stories, result.votes.shape[1]
    if stories.empty:
        yield "No story was submitted during `time.duration`, so there was nothing to replay."
        return
    chance = stories["promotion_chance"]
    always, never = int((chance == 1).sum()), int((chance == 0).sum())
    yield (
        f"In {worlds:,} worlds with the same {words.count(len(stories), 'story', 'stories')} and "
        f"different audiences, {always:,} always reached the front page and {never:,} never did. "
        f"Luck decided for the other {len(stories) - always - never:,}."
    )
    if (stories["least_votes"] == stories["most_votes"]).all():
        yield "Every story ended on the same votes in every world."
        return
    widest = stories.loc[[(stories["most_votes"] - stories["least_votes"]).idxmax()]]
    for story in widest.itertuples():
        yield (
            f"The widest range is story {story.story}'s, of interest "
            f"{words.number(story.interest, 2)}: "
            f"from {story.least_votes:,} to {words.count(story.most_votes, 'vote')}."
        )
    here, control = result.luck["site"], result.luck["independent"]
    yield (
        f"Inequality (the Gini of votes) is {words.number(here['inequality'])}. Were every story "
        f"seen equally often, it would be {words.number(control['inequality'])}."
    )
    yield (
        f"Unpredictability: between two worlds, {words.percent(here['votes_moved'])} of votes go "
        f"to different stories, against {words.percent(control['votes_moved'])} were every story "
        f"seen equally often. Luck makes up {words.percent(here['luck_share'])} of the variance "
        "in stories' votes."
    )


def _on_sources(result: VarianceResult, metric: Metric) -> str:
    spread, name = result.spread.set_index("metric").loc[metric.name], capital(metric.label)
    if spread["blocks"] < 2:
        return f"{name} is defined in too few whole blocks of runs to split its variance."
    if not spread["deviation"]:
        return f"{name} is the same within each block: {amount(metric, spread['mean'])}."
    shares = result.shares
    shares = shares[(shares["metric"] == metric.name) & (shares["kind"] == "first_order")]
    largest = shares.loc[shares["share"].idxmax()]
    share, low, high = (f"{min(largest[end], 1):.0%}" for end in ("share", "low", "high"))
    needed = (
        f" An interval of ±{100 * result.precision:g}% of the mean takes "
        f"{words.number(spread['replications'])} replications."
    )
    return (
        f"{name} is {amount(metric, spread['mean'])}, with a deviation between runs of "
        f"{step(metric, spread['deviation'])}{step_unit(metric)}. The largest part of its variance "
        f"comes from {_SOURCE_NAMES[largest['source']]}: {share} (95% interval {low} to {high})."
    ) + (needed if np.isfinite(spread["replications"]) else "")


def _on_blocks(result: VarianceResult) -> Iterator[str]:
    blocks = (result.runs["part"] == CROSSED).sum() // len(sources.CORNERS)
    if 0 < blocks < FEW_BLOCKS:
        yield f"With only {blocks} blocks, the shares and their intervals are rough."
    short = result.spread[result.spread["blocks"] < blocks]
    if len(short):
        counts = [f"{row.metric} ({blocks - row.blocks:,})" for row in short.itertuples()]
        yield f"Blocks in which a run lacks a metric are left out: {some(counts)}, of {blocks:,}."
