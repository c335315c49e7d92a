"""Observing a site through snapshots of a ranked page."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simsocial.errors import InputError
from simsocial.site import Run
from simsocial.studies.twin import samples
from simsocial.studies.twin.samples import DAY, Floats, Period, Profile, Sample, log_ratio
from simsocial.studies.twin.stays import Rows, Stays, find_cliff, kept_after, slopes_within
from simsocial.words import count, number, percent

LEAST_SNAPSHOTS = 24
_LOOKS_A_STAY = 40  # closer snapshots cost time, and tell no more
_ENOUGH_FALLS = 100
_STAY_BANDS = np.array([0, 0.15, 0.4, 0.8, 1.4, 2.2])  # in typical stays


class PageObserver:
    """Takes a run's snapshots at the record's own times, and keeps the ranks that it kept.

    `table` is as `voting.read_snapshots` gives it, and `fitted` is the part that may be measured.
    `totals` are the stories' comments in the end, by id. `lag` is how long after its recorded time
    a snapshot was taken.
    """

    needs_logs = False

    def __init__(
        self, table: pd.DataFrame, fitted: Period, totals: pd.Series | None = None, lag: float = 0
    ) -> None:
        self._lag = lag
        self._ranked = "rank" in table and bool(table["rank"].notna().all())
        self._ages = "submitted_at" in table and table["submitted_at"].notna().mean() > 0.9
        self._totals = "comments" not in table and totals is not None
        self._comments = "comments" in table or self._totals
        if self._totals:
            table = table.assign(comments=table["story"].map(totals).fillna(0))
        self._take(table)
        self._refuse_too_few(fitted)
        closest = self._stays(fitted).hours.mean() / _LOOKS_A_STAY
        self.skipped = 0
        """How many snapshots were left out, as too close to another."""
        if np.median(np.diff(self.times)) < closest / 2:
            kept = self.times[np.unique(self.times // closest, return_index=True)[1]]
            self.skipped = len(self.times) - len(kept)
            self._take(table[table["time"].isin(kept)])
        self.profile = profile = self._profile(fitted)
        stays = self._stays(fitted)
        scores = stays.each(np.maximum, stays.rows.votes) / profile.scale
        self._popular = samples.popular(scores, profile.scale)
        self._has_falls = self._falls(stays).sum() >= _ENOUGH_FALLS
        self._rank_bands = np.unique(np.geomspace(1, self._top + 1, 7).round())
        self._stay_bands = profile.stay * _STAY_BANDS
        stay_edges = np.r_[self._stay_bands, 3 * profile.stay]
        self.axes = {
            samples.GROWTH: (stay_edges[1:] + stay_edges[:-1]) / 2,
            samples.BY_RANK: np.sqrt(self._rank_bands[:-1] * (self._rank_bands[1:] - 1)),
        }

    def _take(self, table: pd.DataFrame) -> None:
        self.times, look = np.unique(table["time"], return_inverse=True)
        rank = table["rank"] if self._ranked else table.groupby("time").cumcount() + 1
        columns = table.reindex(columns=["votes", "comments", "submitted_at"]).to_numpy(float).T
        story = pd.factorize(table["story"])[0]
        rows = Rows(look, rank.to_numpy(np.int64), story, *columns)
        deepest = pd.Series(rows.rank).groupby(look).max()
        self._top = int(deepest.quantile(0.98, interpolation="lower"))  # a few may run on
        self._rows = rows.where(rows.rank <= self._top)
        self._gap = 4 * float(np.median(np.diff(self.times))) if len(self.times) > 1 else 0

    def _looks(self, period: Period) -> slice:
        return slice(*np.searchsorted(self.times, period))

    def _within(self, period: Period) -> tuple[Floats, Rows]:
        looks = self._looks(period)
        rows = self._rows.where(slice(*np.searchsorted(self._rows.look, (looks.start, looks.stop))))
        return self.times[looks], rows._replace(look=rows.look - looks.start)

    def _stays(self, period: Period) -> Stays:
        return Stays(*self._within(period), self._gap)

    def _refuse_too_few(self, fitted: Period) -> None:
        if (looks := int(self.coverage(fitted))) < LEAST_SNAPSHOTS:
            raise InputError(
                f"The part to fit has {count(looks, 'snapshot')}, and a fit needs at least "
                f"{LEAST_SNAPSHOTS}. Record the page for longer, or hold back less."
            )
        stays = self._stays(fitted)
        if (twice := np.mean(stays.last > stays.first)) < 0.3:
            raise InputError(
                f"Only {percent(twice)} of the stories are in more than one snapshot, so their "
                "growth cannot be seen. Take snapshots more often, or of more places."
            )
        if stays.gained.sum() <= 0:
            raise InputError(
                "The scores do not grow from one snapshot to the next, so there are no votes to "
                "fit. Check which column is the score, and name it with --column score=NAME."
            )
        if fitted.hours < 5 * stays.hours.mean():
            raise InputError(
                f"The part to fit covers {number(fitted.hours)} hours, and a story stays for "
                f"{number(stays.hours.mean())}. A fit needs at least five such stays. "
                "Record the page for longer, or hold back less."
            )

    def _profile(self, fitted: Period) -> Profile:
        stays = self._stays(fitted)
        rows, first, last = stays.rows, stays.first, stays.last
        places = len(rows.story) / len(stays.step)
        votes = places * stays.gained.sum() / stays.waited.sum()
        scale = samples.scale_for(DAY * votes)
        spans = stays.stayed[last]
        oldest = (stays.time - rows.submitted_at)[last] if self._ages else 1.2 * spans
        stories = float((rows.look[first] > 0).sum() / stays.step[:-1].sum())
        comments = rows.comments[last].sum() / np.maximum(rows.votes[last], 1).sum()
        self._comments = self._comments and comments > 0
        return Profile(
            scale=scale,
            stories=stories,
            noticed=stories,
            votes=float(votes / scale),
            stay=float(stays.hours.mean()),
            longest=float(max(np.nanquantile(oldest, 0.99), stays.hours.mean())),
            least=max(round(np.quantile(rows.votes[first], 0.03) / scale), 1),
            entry=float(np.median(rows.votes[first]) / scale),
            comments=float(comments) if self._comments else None,
            top=self._top,
            ranked=self._ranked,
            cliff=find_cliff(oldest[~np.isnan(oldest)] if self._ages else spans, self._gap / 4),
        )

    def coverage(self, period: Period) -> float:
        return len(self.times[self._looks(period)])

    def recording(self, period: Period, offset: float) -> dict[str, object]:
        at = (self.times[self._looks(period)] + self._lag - offset).tolist()
        return {"record": {"snapshots": None, "at": at, "top": self._top, "pages": ["front"]}}

    def real(self, period: Period) -> Sample:
        times, rows = self._within(period)
        votes = np.rint(rows.votes / self.profile.scale)
        return self._measure(times, rows._replace(votes=votes), self.profile.scale)

    def simulated(self, run: Run, period: Period, offset: float) -> Sample:
        times, real = self._within(period)
        taken = {name: run.snapshots[name].to_numpy() for name in run.snapshots if name != "page"}
        look = np.searchsorted(run.scenario.record.at, taken["time"])
        story = taken["story"]
        comments = run.stories["comments"].to_numpy()[story] if self._totals else taken["comments"]
        submitted_at = run.stories["submitted_at"].to_numpy()[story] + offset
        rows = Rows(look, taken["rank"], story, 1.0 * taken["votes"], 1.0 * comments, submitted_at)
        kept = np.zeros((len(times), self._top + 1), bool)
        kept[real.look, real.rank] = True
        return self._measure(times, rows.where(kept[look, rows.rank]), 1)

    def _falls(self, stays: Stays) -> NDArray[np.bool_]:
        """In which pairs of snapshots a story fell far down the page, as a penalty makes it."""
        rank = stays.rows.rank
        return rank[stays.pairs + 1] > 2 * rank[stays.pairs] + self._top / 6

    def _measure(self, times: Floats, rows: Rows, comment_scale: int) -> Sample:
        stays = Stays(times, rows, self._gap)
        rows, pairs = stays.rows, stays.pairs
        # A story counts if it was seen to arrive, and the record went on for most of its stay.
        latest = times[-1] - min(2 * self.profile.stay, (times[-1] - times[0]) / 3)
        whole = (rows.look[stays.first] > 0) & (stays.time[stays.first] <= latest)
        first, last = stays.first[whole], stays.last[whole]
        scores = stays.each(np.maximum, rows.votes)[whole]
        sample = {
            samples.SCORE: scores,
            samples.FIRST_SCORE: rows.votes[first],
            samples.HOURS: stays.hours[whole],
            samples.SPAN: stays.stayed[last],
            samples.STORIES: log_ratio(
                len(first), stays.step[:-1][times[1:] <= latest].sum() / DAY
            ),
        }
        if self._ages:
            ages = stays.time[first] - rows.submitted_at[first]
            sample[samples.FIRST_AGE] = ages[~np.isnan(ages)]
        if self._comments:
            comments = samples.thinned(stays.each(np.maximum, rows.comments)[whole], comment_scale)
            sample |= samples.discussion(scores, comments, self._popular)

        def rates(bands: NDArray, size: int, chosen: NDArray | slice = slice(None)) -> Floats:
            votes = np.maximum(np.bincount(bands[chosen], stays.gained[chosen], size), 0)
            return log_ratio(votes, np.bincount(bands[chosen], stays.waited[chosen], size))

        stay_band = np.searchsorted(self._stay_bands, stays.stayed[pairs], "right") - 1
        arrived = np.repeat(rows.look[stays.first] > 0, stays.last - stays.first + 1)[pairs]
        sample[samples.GROWTH] = rates(stay_band, len(_STAY_BANDS), arrived)
        votes, hours = (
            np.bincount(rows.look[pairs], each, len(times)) for each in (stays.gained, stays.waited)
        )
        middles, seen = times + stays.step / 2, hours > 0
        votes = np.maximum(votes[seen], 0) / hours[seen] * stays.step[seen]
        sample |= samples.rhythm(middles[seen], votes, stays.step[seen])
        if not self._ranked:
            return sample

        size = len(self._rank_bands) - 1
        band = np.searchsorted(self._rank_bands, rows.rank, "right") - 1
        high = rows.rank[pairs] <= self._top / 3
        falls = self._falls(stays)
        if self._has_falls:
            sample[samples.AFTER_FALL] = kept_after(stays, falls)
        logs = np.log1p(np.maximum(rows.votes, 0))
        return sample | {
            samples.BEST_RANK: stays.each(np.minimum, rows.rank)[whole],
            samples.FIRST_RANK: 1.0 * rows.rank[first],
            samples.LAST_RANK: 1.0 * rows.rank[last],
            samples.BY_RANK: rates(band[pairs], size),
            samples.HIGH_GROWTH: rates(stay_band // 2, len(_STAY_BANDS) // 2, arrived & high),
            samples.RANK_SCORE: np.bincount(band, logs, size)
            / (np.bincount(band, None, size) + 0.01),
            samples.WITHIN: slopes_within(stays, self.profile.stay),
            "sudden falls": np.sqrt([falls.sum() / (len(stays.first) + 1)]),
        }
