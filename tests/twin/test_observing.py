"""A run is observed just as the record observed the site, and poor records are refused."""

import numpy as np
import pandas as pd
import pytest

import simsocial
from simsocial import InputError
from simsocial.studies import fit_site
from simsocial.studies.twin import samples
from simsocial.studies.twin.priors import space_for
from simsocial.studies.twin.records import read_record


def record_of(table, hold_back=0.25):
    return read_record(table, hold_back, None, None)


def assert_same(one, other):
    assert list(one) == list(other)
    for name in one:
        order = np.sort if name in samples.EACH_STORY else np.asarray
        np.testing.assert_allclose(order(one[name]), order(other[name]), err_msg=name)


def test_a_site_seen_through_its_own_patchy_record_gives_that_record(site, run, snapshots):
    time, rank = snapshots["time"], snapshots["rank"]
    patchy = snapshots[(time % 7 != 0) & ~time.between(100, 115) & (rank != 3 + time % 9)]
    patchy = patchy.assign(submitted_at=run.stories["submitted_at"].to_numpy()[patchy["story"]])
    record = record_of(patchy)
    observer, period = record.observer, record.fitted
    again = simsocial.simulate(site.with_values(observer.recording(period, 0)), logs=False)
    assert {samples.FIRST_AGE, samples.COMMENTS, samples.BY_RANK} <= set(observer.real(period))
    assert_same(observer.simulated(again, period, 0), observer.real(period))


def test_a_log_of_the_popular_stories_alone_is_compared_with_those_alone(run):
    whole = record_of(run.votes[["time", "story", "user"]], 0)
    assert whole.observer.profile.stories == pytest.approx(run.scenario.stories.rate, rel=0.1)
    popular = run.votes[run.stories["votes"].to_numpy()[run.votes["story"]] >= 10]
    record = record_of(popular[["time", "story", "user"]], 0)
    real, twin = (
        record.observer.real(record.fitted),
        record.observer.simulated(run, record.fitted, 0),
    )
    assert real[samples.FINAL].min() >= 5
    assert len(twin[samples.FINAL]) == pytest.approx(len(real[samples.FINAL]), rel=0.1)


def test_the_measures_are_those_of_a_plain_groupby(snapshots):
    record = record_of(snapshots)
    seen = record.observer.real(record.fitted)
    part = snapshots[snapshots["time"] < record.fitted.end]
    stories = part.groupby("story", sort=False)
    later = stories["time"].min() > part["time"].min()
    for name, expected in {
        samples.SCORE: stories["votes"].max(),
        samples.FIRST_SCORE: stories["votes"].first(),
        samples.BEST_RANK: stories["rank"].min(),
        samples.HOURS: stories.size(),
    }.items():
        assert list(seen[name][:50]) == list(expected[later][:50])


def test_the_held_back_part_has_no_say_in_the_fit(snapshots):
    late = snapshots["time"] > record_of(snapshots).fitted.end
    other = snapshots.assign(votes=snapshots["votes"] * np.where(late, 1000, 1))
    one, two = record_of(snapshots), record_of(other)
    assert one.observer.profile == two.observer.profile
    assert_same(one.observer.real(one.fitted), two.observer.real(two.fitted))


def test_a_large_site_is_scaled(snapshots):
    small, large = (record_of(snapshots.assign(votes=snapshots["votes"] * k)) for k in (1, 10_000))
    profile = large.observer.profile
    assert small.observer.profile.scale == 1
    assert profile.votes * profile.scale == pytest.approx(10_000 * small.observer.profile.votes)
    assert 10_000 < 24 * profile.votes <= 30_000


def test_dates_keep_their_weekday_and_times_cut_to_the_hour_are_taken_at_half_past(run, snapshots):
    monday = pd.Timestamp("2024-01-01").timestamp()
    born = run.stories["submitted_at"].to_numpy()[snapshots["story"]]
    cut = snapshots.assign(
        time=monday + 3600 * (snapshots["time"] - 1), created=monday + 3600 * born
    )
    cut = cut[(cut["created"] < cut["time"]) | (cut["time"] == monday + 3600 * 100)]
    cut.loc[
        cut["story"] == cut.loc[cut["time"] == monday + 3600 * 100, "story"].max(), "created"
    ] = monday + 3600 * 100.2
    cut = cut[cut["created"] < cut["time"] + 3600]
    record = record_of(cut, "2024-01-10")
    assert record.fitted.start % samples.WEEK == 48
    assert record.describe(record.held_back) == "2024-01-10 to 2024-01-12"
    assert record.observer.recording(record.fitted, record.fitted.start)["record"]["at"][0] == 0.5


@pytest.mark.parametrize(
    ("spoil", "hold_back", "message"),
    [
        (lambda table: table[table["time"] < 60], 0.25, "8 snapshots, and a fit needs at least 24"),
        (lambda table: table[table["time"] < 75], 0, "at least five such stays"),
        (lambda table: table[table["rank"] < 2], 0.25, "at least 100 are needed"),
        (lambda table: table.assign(votes=5), 0.25, "scores do not grow"),
        (lambda table: table.assign(story=range(len(table))), 0, "more than one snapshot"),
        (lambda table: table, 0.02, "hold back more, or nothing"),
        (lambda table: table, 1.5, "a share from 0"),
        (lambda table: table, "2021-04-01", "for a record with dates"),
    ],
)
def test_a_record_that_cannot_be_fitted_is_refused(snapshots, design, spoil, hold_back, message):
    with pytest.raises(InputError, match=message):
        fit_site(spoil(snapshots), design, hold_back=hold_back)


def test_a_short_log_and_a_missing_design_are_refused(run, design):
    with pytest.raises(InputError, match="a fit needs at least 500"):
        fit_site(run.votes[["time", "story", "user"]].head(300), design)
    with pytest.raises(InputError, match="--like"):
        fit_site(run)


def space_of(snapshots, like, held=None):
    record = record_of(snapshots)
    cycle = record.observer.real(record.fitted)["cycle"]
    scenario = simsocial.load_scenario(like, held)
    return space_for(
        scenario, like, held or {}, record.observer.profile, cycle, record.fitted.hours
    )


def test_what_is_set_is_not_fitted_and_what_is_left_out_is_measured(snapshots):
    held = {"stories.rate": 9, "users.novelty_half_life": None}
    space = space_of(snapshots, {"interface.ranking": "hacker_news"}, held)
    assert not set(held) & set(space.keys)
    assert space.settled["interface.promotion.votes"][0] == "measured"
    for point in space.bounds:  # the two furthest corners are valid scenarios
        site = space.scenario(point)
        assert (site.stories.rate, site.users.novelty_half_life) == (9, None)
        assert (site.interface.promotion.votes, site.interface.page_size) == (3, 15)


def test_a_site_that_nobody_visits_is_refused(snapshots):
    with pytest.raises(simsocial.InputError, match="nobody could vote"):
        space_of(snapshots, {"interface.ranking": "hacker_news"}, {"audience.visit_rate": 0})


def test_a_threshold_that_the_record_contradicts_is_not_kept_in_silence(snapshots):
    space = space_of(snapshots, {"interface.ranking": "newest", "interface.promotion.votes": 40})
    assert space.base.interface.promotion.votes == 3
    assert "promotes at 40 votes" in space.warnings[0]
