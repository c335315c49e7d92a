"""A fit of votes, told in sentences."""

from typing import TYPE_CHECKING

from simsocial.voting.scale import MISFIT, TELLING
from simsocial.words import count, listing, number, percent

if TYPE_CHECKING:
    from simsocial.voting.estimation import VoteFit

SYMBOLS = {
    "visit_rate": "ν",
    "upcoming_share": "c",
    "friends_rate": "ω",
    "depth_mean": "µ",
    "depth_shape": "λ",
    "fan_scale": "a",
    "fan_decay": "b",
    "threshold": "h",
    "upcoming_speed": "k_u",
    "front_speed": "k_f",
}
"""The vote paper's letter for each parameter."""


def findings(fit: "VoteFit") -> list[str]:
    """What a fit found, the verdict first."""
    found = [_verdict(fit), f"Read {fit.history.summary}", *_interest(fit)]
    if measured := _values(fit, "measured"):
        found.append(f"Measured on this site: {measured}.")
    if "by_fan" in (counts := fit.history.counts):
        promoted = fit.stories.promoted_at.notna().to_numpy()[counts["row"]]
        if promoted.any():
            share = percent(counts.by_fan[promoted].mean())
            found.append(f"Marked fans cast {share} of the votes on promoted stories.")
    if fit.ranks is not None:
        first, last = fit.ranks.visibility.iloc[[0, -1]].itertuples()
        found.append(
            f"At rank {last.rank} a story gains {percent(last.visibility)} of the votes that it "
            f"would at rank {first.rank}, at the same age and hour. The raw rates, which also "
            f"compare different stories, say {percent(last.raw)}."
        )
    return found


def _verdict(fit: "VoteFit") -> str:
    telling = fit.stories.fits[fit.history.total(fit.history.gained) >= TELLING]
    astray = f"{(~telling).sum():,} of the {len(telling):,} with over {TELLING} votes"
    fitted = _values(fit, "fitted") or _values(fit, "not fixed")
    return {
        "alike": "The model fits, and the timing of the votes agrees with the scenario's rates. "
        f"Stories that do not fit, and get no interval: {astray}.",
        "rescaled": f"This site is unlike the scenario, so its own rates were fitted: {fitted}. "
        f"With those the model fits. Stories that do not, and get no interval: {astray}.",
        "relative": "These data cannot separate the site's traffic from r, so the values of r are "
        "relative: compare them with one another only. They get no intervals."
        + (f" The site is unlike the scenario; its votes are timed as if {fitted}." * bool(fitted)),
        "unchecked": f"No story has over {TELLING} votes, too few to check the site against the "
        "scenario. The values of r hold only if it is as the scenario says, and get no intervals.",
        "misfit": "The model does not fit these votes, so do not trust its values of r, which get "
        f"no intervals. Stories with over {percent(MISFIT)} of their votes too early or too late, "
        f"or more votes than views: {astray}.",
    }[fit.verdict]


def _values(fit: "VoteFit", source: str) -> str:
    rows = fit.site[fit.site.source == source].itertuples()
    return listing(
        [f"{r.symbol} = {number(r.value)} (scenario {number(r.scenario)})" for r in rows]
    )


def _interest(fit: "VoteFit") -> list[str]:
    found: list[str] = []
    if fit.verdict == "misfit":
        return found
    relative = "" if fit.verdict in ("alike", "rescaled") else ", on that assumed scale,"
    if (curve := fit.lognormal) is not None:
        found.append(
            f"Over {count(len(curve.quantiles), 'promoted story', 'promoted stories')}, log r"
            f"{relative} has mean {curve.mu:.2f} and deviation {curve.sigma:.2f}. A lognormal is "
            f"{'rejected' if curve.p_value < 0.05 else 'not rejected'} by a Kolmogorov-Smirnov "
            f"test that allows for the fitted parameters (p = {number(curve.p_value, 2)})."
        )
    if (everyone := fit.population) is not None:
        found.append(
            f"Over all submissions, log r{relative} has mean {everyone.mu:.2f} and deviation "
            f"{everyone.sigma:.2f}, as a scenario's `stories.interest` takes them."
        )
    return found


def cautions(fit: "VoteFit") -> list[str]:
    """What the data cannot separate, and what reading and fitting assumed."""
    sources = dict(zip(fit.site.parameter, fit.site.source, strict=True))
    said = [
        "Votes from the lists fix only the product of r and the visits ν, and their fading only "
        "the ratio of the depth µ to the lists' speeds. "
        + (
            "Votes by fans set the scale of r, if fans are as interested as anyone else."
            if "new_fans" in fit.history.counts
            else "With no fan network, a and b are assumed too: more visits, more fans and less "
            "interest would give the same votes."
        )
    ]
    if unfixed := [SYMBOLS[name] for name, source in sources.items() if source == "not fixed"]:
        said.append(f"These votes do not fix {listing(unfixed)}: other values fit about as well.")
    if lists := [name for name in ("upcoming", "front") if sources[f"{name}_speed"] == "measured"]:
        said.append(
            f"The record was taken to hold every story that entered the {listing(lists)} "
            f"list{'s' * (len(lists) - 1)}. If it holds only some, give --sample."
        )
    return [*said, *fit.history.notes]
