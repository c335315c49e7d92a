"""What is measured, what is assumed, and what is left to the search, with where it starts."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from simsocial.errors import InputError
from simsocial.scenario import Scenario
from simsocial.scenario.keys import related, split
from simsocial.scenario.own_rules import list_rules
from simsocial.studies.twin.parameters import (
    ASSUMED,
    LEVEL,
    MEASURED,
    NOVELTY,
    Parameter,
    Space,
    recorded_attention,
    rounded,
)
from simsocial.studies.twin.samples import DAY, WEEK, Floats, Profile

_VIEWS_A_VOTE = 400  # in bulk, where they cost nothing
_LEAST_VIEWS_A_VOTE = 5  # one by one
_FAN_KEYS = ("network", "users.friends_rate", "interface.friends_page")
_WITHOUT_VOTES = ("newest", "random")


def space_for(
    like: Scenario,
    stated: Collection[str],
    held: Collection[str],
    profile: Profile,
    cycle: Floats,
    hours: float,
) -> Space:
    """The space in which to fit a record.

    `like` gives the design, and `stated` are the keys that it sets itself. Those that are `held`
    keep their values. `cycle` is the record's own, as `samples.rhythm` gives it, over `hours`.
    """
    made = _Priors(like, stated, held, profile, cycle, hours)
    return Space(made.base, profile, made.parameters, made.settled, made.warnings, made.weekly)


def _positive(key: str, centre: float, deviation: float, low: float, high: float) -> Parameter:
    """A parameter that moves by factors. `deviation` is that of its log."""
    centre = min(max(centre, low), high)
    return Parameter(key, math.log(centre), deviation, math.log(low), math.log(high), math.exp)


class _Priors:
    """Goes through the parts of a site in turn, since each one's priors depend on those before."""

    def __init__(
        self,
        like: Scenario,
        stated: Collection[str],
        held: Collection[str],
        profile: Profile,
        cycle: Floats,
        hours: float,
    ) -> None:
        if like.changes or like.stories.catalogue:
            key = "changes" if like.changes else "stories.catalogue"
            raise InputError(
                f"{key}: a fit needs a site whose stories keep arriving under one design. "
                "Remove this key, and fit a record in which the design did not change."
            )
        self.base, self._profile = like, profile
        self._stated, self._held = [*stated, *held], held
        self.parameters: list[Parameter] = []
        self.settled: dict[str, tuple[str, str]] = {}
        for key in held:
            self.settled[key] = ASSUMED, "given"
        self.warnings: list[str] = []
        self.weekly = hours >= 2 * WEEK - DAY
        self._design()
        self._promotion()
        self._attention()
        self._stories()
        self._readers()
        self._cycle(cycle)
        self._moderation()
        self._comments()
        if len(self.parameters) < 2:
            raise InputError("Nearly every key is set, so nothing is left to fit. Set fewer.")

    def _half_life(self, decay: float) -> float | None:
        """From the log of the factor that is lost in a story's stay."""
        return math.log(2) * self._profile.stay / decay if decay > 0.01 else None

    def _is(self, among: Collection[str], *keys: str) -> bool:
        return any(related(split(key), split(other)) for key in keys for other in among)

    def _set(self, key: str, value: Any, status: str, reason: str) -> None:
        if not self._is(self._held, key):
            self.base = self.base.with_values({key: rounded(value)})
            self.settled[key] = status, reason

    def _default(self, key: str, value: Any, status: str, reason: str) -> None:
        """Set a key of the design, unless it is stated."""
        if self._is(self._stated, key):
            self.settled.setdefault(key, (ASSUMED, "given"))
        else:
            self._set(key, value, status, reason)

    def _fit(self, *parameters: Parameter) -> None:
        self.parameters += [each for each in parameters if not self._is(self._held, each.key)]

    def _design(self) -> None:
        profile, stay = self._profile, self._profile.stay
        interface = self.base.interface
        self._default("interface.ranking.kind", interface.ranking.kind, ASSUMED, "the default")
        if not self._is(self._stated, "interface.ranking"):
            self.warnings.append(
                "The design names no ranking, so the front list is taken to be newest first. "
                "If it is not, give `interface.ranking`."
            )
        if profile.top:
            self._default("interface.page_size", profile.top, ASSUMED, "the places in a snapshot")
        if not self._is(self._stated, "interface.ranking.refresh"):
            refresh = rounded(min(stay / 40, 1.0), 1)
            self._set("interface.ranking.refresh", refresh, ASSUMED, "short beside a story's stay")

        rules = [vars(rule) for rule in list_rules(self.base).values()]
        windows = [rule.get(name) or 0 for rule in rules for name in ("window", "within")]
        lifetime = max(float(math.ceil(1.5 * profile.longest)), *windows)
        if self.base.stories.lifetime < profile.longest:
            self._stated = [key for key in self._stated if key != "stories.lifetime"]
        self._default("stories.lifetime", lifetime, ASSUMED, "longer than nearly every stay")
        window = float(math.ceil(stay))
        self._default("interface.upcoming_window", window, ASSUMED, "about a story's stay")
        lifetime = self.base.stories.lifetime
        self._set("time.warmup", lifetime, ASSUMED, "a lifetime")
        self._default("time.duration", WEEK * math.ceil(lifetime / 56), ASSUMED, "whole weeks")

    def _promotion(self) -> None:
        profile, rule = self._profile, self.base.interface.promotion
        key = "interface.promotion.votes"
        if rule.kind != "threshold":
            self.settled.setdefault("interface.promotion.kind", (ASSUMED, "given"))
            return
        stated = self._is(self._stated, key) and not self._is(self._held, key)
        if stated and rule.votes > profile.entry * profile.scale:
            stated = False
            self.warnings.append(
                f"The design promotes at {rule.votes:,} votes, but stories are seen with far "
                f"fewer, so `{key}` was taken from the record. To insist, give it with --set."
            )
        if stated and rule.votes <= profile.entry:
            self.settled[key] = ASSUMED, "given"
        elif stated:
            self._set(key, max(round(rule.votes / profile.scale), 1), ASSUMED, "given, and scaled")
        elif profile.top:
            self._set(key, profile.least, MEASURED, "the lowest score on the page")
        elif profile.threshold:
            self._set(key, profile.threshold, MEASURED, "the median score at promotion")
        else:
            start = max(profile.votes / profile.noticed / 8, 2)
            self.base = self.base.with_values({key: round(start)})
            threshold = _positive(key, start, 0.8, 1, 30 * start)
            self._fit(threshold._replace(value=lambda log: round(math.exp(log))))

    def _attention(self) -> None:
        users = self.base.users
        if not self._is(self._stated, "users.attention", "users.depth"):
            self._set("users.attention.kind", "power_law", ASSUMED, "as on Hacker News")
        if self.base.users.attention.kind == "power_law":
            self._fit(
                Parameter("users.attention.exponent", 0.6, 0.3, 0, 2.5),
                Parameter("users.attention.page_drop", 0.5, 0.2, 0.05, 0.98),
            )
        elif users.attention.kind == "depth":
            mean, shape = users.depth.mean, users.depth.shape
            self._fit(
                _positive("users.depth.mean", mean, 0.7, mean / 20, mean * 20),
                _positive("users.depth.shape", shape, 0.7, shape / 20, shape * 20),
            )
        else:
            self.settled.setdefault("users.attention.kind", (ASSUMED, "given"))

    def _stories(self) -> None:
        profile, site = self._profile, self.base
        if not profile.top and profile.least == 1:
            self._set("stories.rate", profile.stories, MEASURED, "the stories in the log")
        else:
            shows_all = site.interface.ranking.kind == "newest" and profile.least == 1
            start = profile.stories * (1.1 if shows_all else 6)
            if self._is(self._stated, "stories.rate") and site.stories.rate > profile.stories:
                start = site.stories.rate
            most = max(min(40 * profile.stories, 300), 2 * start)
            self._fit(_positive("stories.rate", start, 0.7, 0.8 * profile.stories, most))
            if not self._is(self._held, "stories.rate"):
                self.base = self.base.with_values({"stories.rate": start})
        kind = "stories.interest.kind"
        rigid = site.stories.interest.kind in ("fixed", "table")
        is_free = not self._is(self._held, "stories.interest")
        if is_free and (rigid or not self._is(self._stated, kind)):
            self._set(kind, "log_t", ASSUMED, "a lognormal whose tails may be heavier")
        if self.base.stories.interest.kind == "log_t":
            degrees = "stories.interest.degrees"
            self._fit(Parameter(degrees, 0.05, 0.07, 0.005, 0.3, lambda tail: 1 / tail))
        if self.base.stories.interest.kind in ("lognormal", "log_t"):
            level = math.log(profile.votes) + 0.4  # before novelty and fatigue take their part
            self._fit(
                Parameter(LEVEL, level, 0.7, level - 2.5, level + 2.5),
                _positive("stories.interest.sigma", 0.8, 0.5, 0.05, 3),
            )

    def _readers(self) -> None:
        profile, stay, site = self._profile, self._profile.stay, self.base
        shares = recorded_attention(site, profile)
        fans = site.check_rate and getattr(site.network, "a", 1)
        fans = fans and self._is(self._stated, *_FAN_KEYS)
        if fans and not site.audience.visit_rate:
            least = _LEAST_VIEWS_A_VOTE * profile.votes / shares.sum()
            visits = max(site.users.visit_rate, least)
            self._fit(_positive("users.visit_rate", visits, 0.5, visits / 4, visits * 4))
            self.settled.setdefault("users.count", (ASSUMED, "given"))
        else:
            reason = "votes show only traffic times interest"
            visits = rounded(_VIEWS_A_VOTE * profile.votes / shares.sum(), 2)
            self._set("audience.visit_rate", visits, ASSUMED, reason)
            # What is moved is how often a reader is shown a story in its stay.
            shown = self.base.audience.visit_rate * stay * (shares**2).sum() / shares.sum()
            self._fit(
                Parameter(
                    "audience.size",
                    *(0.7, 0.8, 0.01, 8),
                    lambda times: int(np.clip(rounded(shown / times), 1000, 1e9)),
                )
            )
            if not self._is(self._stated, "audience.refresh"):
                self.base = self.base.with_values({"audience.refresh": rounded(stay / 40, 1)})
        if fans:
            rate = site.users.friends_rate
            self._fit(_positive("users.friends_rate", rate, 0.7, rate / 30, rate * 10))
        else:
            self._set("users.visit_rate", 0, ASSUMED, "all readers are played in bulk")
            self._set("interface.friends_page", "off", ASSUMED, "no fans were given")
            if not self._is(self._stated, "network", "users.count"):
                nobody = {"kind": "well_mixed", "a": 0, "submitter_fans": 0}
                self.base = self.base.with_values({"network": nobody, "users.count": 5000})
        visits = self.base.users.visit_rate + self.base.audience.visit_rate
        if not visits and all(each.key != "users.visit_rate" for each in self.parameters):
            raise InputError("The visit rates are set to 0, so nobody could vote. Raise one.")
        self._fit(Parameter(NOVELTY, 0.5, 0.7, 0, 8, self._half_life))

        # Enough readers of the upcoming list to bring a noticed story to the threshold.
        threshold = getattr(self.base.interface.promotion, "votes", 5)
        share = 1.2 * max(threshold - 1, 1) * self.base.stories.rate / (2 * profile.votes)
        share = site.users.upcoming_share if fans and site.users.upcoming_share else share
        self._fit(_positive("users.upcoming_share", min(share, 0.7), 0.9, 1e-4, 1))

    def _cycle(self, cycle: Floats) -> None:
        cosine, sine, weekend = cycle.tolist()
        peak = round(math.atan2(sine, cosine) * DAY / (2 * math.pi) % DAY, 1)
        daily = min(math.hypot(cosine, sine), 0.9)
        self._fit(
            Parameter("users.cycle.daily", daily, 0.1, 0, 0.98),
            Parameter("users.cycle.peak_hour", peak, 1, peak - 6, peak + 6, lambda at: at % DAY),
        )
        if self.weekly:
            self._fit(Parameter("users.cycle.weekend", np.clip(-weekend, 0, 0.8), 0.1, 0, 0.95))
        else:
            self._default("users.cycle.weekend", 0, ASSUMED, "the record is under two weeks")

    def _moderation(self) -> None:
        profile, stay, staff = self._profile, self._profile.stay, self.base.moderation
        if not profile.ranked or self.base.interface.ranking.kind in _WITHOUT_VOTES:
            return
        if staff.penalty.share or not self._is(self._stated, "moderation.penalty.share"):
            self._default("moderation.penalty.sigma", 0.7, ASSUMED, "penalties differ in weight")
            self._fit(
                Parameter("moderation.penalty.share", 0.1, 0.25, 0, 0.95),
                _positive("moderation.penalty.factor", 0.25, 0.6, 0.01, 0.8),
                _positive("moderation.penalty.delay", stay / 4, 0.9, stay / 100, stay * 4),
                Parameter("moderation.time_limit.half_life", 0.2, 0.5, 0, 4, self._half_life),
            )
        if profile.cliff and (
            staff.time_limit.age or not self._is(self._stated, "moderation.time_limit.age")
        ):
            age = profile.cliff
            self._fit(
                _positive("moderation.time_limit.age", age, 0.15, age / 1.5, age * 2),
                _positive("moderation.time_limit.factor", 0.4, 0.6, 0.02, 1),
            )
        if staff.second_chance.rate or not self._is(self._stated, "moderation.second_chance.rate"):
            if not self._is(self._stated, "moderation.second_chance.max_age"):
                ages = {"min_age": rounded(stay / 2, 1), "max_age": rounded(3 * stay, 2)}
                for name in sorted(ages, reverse=ages["max_age"] > staff.second_chance.max_age):
                    key = f"moderation.second_chance.{name}"
                    self._default(key, ages[name], ASSUMED, "from a story's stay")
            flow, least = profile.stories, profile.least
            self._fit(
                Parameter("moderation.second_chance.rate", 0.05 * flow, 0.15 * flow, 0, 0.7 * flow),
                _positive("moderation.second_chance.boost", least, 0.8, least / 20, least * 20),
            )

    def _comments(self) -> None:
        ratio = self._profile.comments
        if ratio is None:
            self.settled.setdefault(
                "comments.voter_chance", (ASSUMED, "the record has no comments")
            )
            if not self.base.users.visit_rate:  # a chance for each view means little in bulk
                self._default("comments.reader_chance", 0, ASSUMED, "only voters comment")
            return
        self._set("comments.reader_chance", 0, ASSUMED, "only voters comment")
        self._fit(
            _positive("comments.voter_chance", 0.7 * ratio, 0.5, min(ratio, 1) / 20, 1),
            Parameter("comments.discussion_sigma", 0.6, 0.3, 0, 2.5),
            _positive("comments.first_factor", 0.6, 0.8, 0.02, 1),
        )
        if ratio > 0.2:  # a reader comments once at first sight, so returns must bring the rest
            self._default("comments.tree", "slashdot", ASSUMED, "a site with much discussion")
            self._fit(Parameter("comments.return_chance", 0.6, 0.25, 0, 0.99))
