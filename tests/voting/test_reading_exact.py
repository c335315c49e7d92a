"""Reading votes and snapshots, as people save them."""

import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simsocial
from simsocial import InputError, networks, studies, voting

START = 1_246_000_000
LOG = [(0, "ann", "b"), (1, "bob", "b"), (2, "bob", "a"), (3, "ann", "b"), (4, "cy", "b")]


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, **options):
        (tmp_path / "votes.csv").write_text(text)
        return voting.read_votes(tmp_path / "votes.csv", **options)

    return write_and_read


def log(rows=LOG):
    return pd.DataFrame(rows, columns=["time", "user", "story"])


def test_a_log_is_counted_by_story_without_repeats():
    history = voting.read_votes(log().iloc[::-1], end=10)
    assert history.stories.story.tolist() == ["b", "a"]
    assert history.stories.followed.tolist() == [10, 8]
    assert history.counts.age.tolist() == [0, 1, 4, 0]
    assert history.counts.user.tolist() == ["ann", "bob", "cy", "bob"]
    assert history.votes.tolist() == [3, 1]
    assert history.votes_at(3.9).tolist() == [2, 1]
    assert "Dropped 1 vote by a user who had voted for that story." in history.notes


def test_the_form_of_the_2009_digg_votes(read):
    history = read('"1246003600","7","1"\r"1246000000","9","1"\r"1246001800","7","2"\r')
    assert history.counts.age.tolist() == pytest.approx([0, 1, 0])
    assert history.counts.user.tolist() == [9, 7, 7]


def test_a_table_of_stories_adds_promotions_fans_and_the_submitters_vote():
    stories = pd.DataFrame(
        {"id": ["a", "b", "c"], "submitted": [1, 0, 3], "promoted": [None, 3.5, None], "fans": 7}
    )
    # The log has b's first vote, so c, with no rows, is not one of its stories.
    assert voting.read_votes(log(), stories=stories).stories.story.tolist() == ["b", "a"]
    history = voting.read_votes(log(LOG[1:]), stories=stories)
    assert history.stories.story.tolist() == ["b", "a", "c"]
    assert history.votes.tolist() == [4, 2, 1]
    assert history.stories.promoted_at.fillna(-1).tolist() == [3.5, -1, -1]
    assert history.stories.fans.tolist() == [7, 7, 7]
    assert history.knows_promotions


def test_snapshots_lose_adverts_repeats_and_falls(read):
    rows = "0,1,5,10\n0,2,,\n1,1,5,14\n1,1,5,12\n2,3,5,13\n2,1,6,30\n"
    history = read("snapshot_time,rank,story_id,upvotes\n" + rows)
    assert history.counts.votes.tolist() == [10, 14, 14, 30]
    assert history.counts["rank"].tolist() == [1, 1, 3, 1]
    assert not history.is_log
    assert not history.from_submission
    assert len(history.notes) == 5


def test_a_network_marks_fans_and_counts_new_ones():
    follows = nx.DiGraph([("bob", "ann"), ("dee", "ann"), ("dee", "bob"), ("eve", "bob")])
    history = voting.read_votes(log(), network=networks.from_networkx(follows))
    assert history.counts.by_fan.tolist() == [False, True, False, False]
    assert history.counts.new_fans.tolist() == [2, 1, 0, 2]
    assert history.stories.fans.tolist() == [2, 2]
    with pytest.raises(InputError, match="None of the 3 voters is in the network"):
        voting.read_votes(log(), network=networks.from_networkx(nx.path_graph(3)))


def test_marks_from_the_network_equal_those_that_the_site_logged(run):
    marked = voting.read_votes(run.votes[["time", "user", "story"]], network=run.network)
    logged = studies.votes_of(run)
    for column in ("user", "by_fan", "new_fans", "age"):
        assert np.array_equal(marked.counts[column], logged.counts[column])
    assert np.array_equal(marked.stories.fans, run.stories.submitter_fans)
    assert np.array_equal(logged.votes, run.stories.votes)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("time,user,story\n", {}, "no rows"),
        ("time,story\n1,2\n", {}, "no column of users"),
        ("id,time,user,article\n1,0,a,x\n2,1,b,x\n", {}, "seems to number the votes"),
        ("time,user,story,score\n1,2,3,4\n", {}, "votes or snapshots"),
        ("time,user,story\n1,2,3\n-1,3,3\n", {}, "line 3: 'time' is negative"),
        ("time,user,story\n1,2,3\n2,,3\n", {}, "line 3: a vote needs a user"),
        ("time,user,story\n0,2,3\n1246000000,3,3\n", {}, "--time-unit"),
        ("time,user,story\n5,2,3\n", {"end": 4}, "before the last row"),
        ("time,user,story\n5,2,3\n", {"time_unit": "weeks"}, "no unit of time"),
        ("time,story,score\n1,2,3\n2,2,-3\n", {}, "line 3: 'score' is negative"),
        ("time,story,score\n1,2,3.5\n", {}, "not a whole number"),
        ("time,story,score,submitted_at\n1,2,3,4\n", {}, "before the story's submission"),
    ],
)
def test_bad_input_is_refused_with_its_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


IDS = st.sampled_from(["007", "7", "NA", "1234567890123456789", "é", "x y"])
TIMES = {
    "seconds": str,
    "ms": lambda time: f"{time}000",
    "iso": lambda time: pd.Timestamp(time, unit="s").isoformat(),
    "zoned": lambda time: pd.Timestamp(time, unit="s", tz="Etc/GMT-2").isoformat(),
}


@settings(max_examples=60)
@given(
    votes=st.lists(st.tuples(st.integers(START, START + 10**6), IDS, IDS), min_size=1, max_size=25),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quote=st.sampled_from(["", '"']),
    header=st.sampled_from([("time", "user", "story"), ("Timestamp", "User ID", "POST")]),
    above=st.sampled_from(["", "\ufeff", "# votes\n", "Votes in June\n\n"]),
    spelling=st.sampled_from(list(TIMES)),
    packed=st.booleans(),
)
def test_any_saving_of_a_log_gives_the_same_votes(
    tmp_path, votes, separator, ending, quote, header, above, spelling, packed
):
    rows = [header, *((TIMES[spelling](time), user, story) for time, user, story in votes)]
    lines = [separator.join(f"{quote}{cell}{quote}" for cell in row) + "\n" for row in rows]
    data = (above + "".join(lines)).replace("\n", ending).encode()
    path = tmp_path / ("votes.csv.gz" if packed else "votes.csv")
    path.write_bytes(gzip.compress(data) if packed else data)
    history = voting.read_votes(path)
    stories = history.stories.story.to_numpy()[history.counts["row"]]
    pairs = zip(map(str, history.counts.user), map(str, stories), strict=True)
    first = {(user, story): time for time, user, story in sorted(votes, reverse=True)}
    assert dict(zip(pairs, np.rint(history.times() * 3600), strict=True)) == first


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 3), st.integers(1, 50)), min_size=1))
def test_snapshots_in_any_order_give_each_storys_highest_score_so_far(rows):
    rows = [*rows, (0, 4, 1), (1, 4, 1)]  # or the times might be those of posting
    history = voting.read_votes(pd.DataFrame(rows, columns=["time", "story", "score"]))
    stories = history.stories.story.to_numpy()[history.counts["row"]]
    assert len(stories) == len({row[:2] for row in rows})
    for story, time, votes in zip(stories, history.times(), history.counts.votes, strict=True):
        assert votes == max(score for t, s, score in rows if s == story and t <= time)


def test_digg_time_takes_out_the_daily_cycle():
    settings = {"time.duration": "3d", "users.cycle.daily": 0.8}
    run = simsocial.simulate(simsocial.load_scenario("digg-2006", settings))
    history = studies.votes_of(run)
    warped = voting.to_digg_time(history)

    def swing(record):  # submissions are not what the clock counts, but share its rhythm
        born = record.stories.submitted_at[history.stories.submitted_at > 48]
        counts = np.histogram(born, np.arange(born.min(), born.max(), 4))[0]
        return counts.std() / counts.mean()

    assert swing(history) > 0.45
    assert swing(warped) < 0.25
    assert np.array_equal(warped.votes, history.votes)
    assert (np.diff(warped.counts.age)[np.diff(warped.counts["row"]) == 0] >= 0).all()
    with pytest.raises(InputError, match="at least 20 promoted stories"):
        voting.to_digg_time(voting.read_votes(log()))


def test_the_real_files(data):
    digg = voting.read_votes(sorted(data.glob("digg2009-story-*.csv")))
    assert dict(zip(digg.stories.story, digg.votes, strict=True)) == {1: 583, 4: 325, 714: 24_067}
    news = voting.read_votes(data / "hn-front-page-2021h1.csv.gz")
    assert len(news) == 15_965
    assert "Dropped 6,753 rows with no story or no score." in news.notes


def test_votes_against_a_story_are_not_counted_for_it(read):
    history = read("time,user,story,vote\n1,a,s,1\n2,b,s,-1\n3,c,s,1\n")
    assert history.counts.user.tolist() == ["a", "c"]
    assert "Dropped 1 vote against a story." in history.notes


def test_the_time_of_posting_is_not_taken_for_that_of_a_snapshot(read):
    text = "id,created_utc,score,fetched\n7,1600000000,3,1600003600\n7,1600000000,9,1600007200\n"
    with pytest.raises(InputError, match="'created_utc' never does"):
        read(text)
    history = read(text, columns={"time": "fetched", "submitted_at": "created_utc"})
    assert history.counts.age.tolist() == pytest.approx([0, 1, 2])


def test_stories_older_than_a_log_are_left_out():
    # A story every half hour, each with a vote an hour for 20 hours.
    whole = log([(story / 2 + age, age, story) for story in range(300) for age in range(20)])
    assert len(voting.read_votes(whole)) == 300
    history = voting.read_votes(whole.query("time >= 50"))
    assert history.stories.story.tolist() == list(range(148, 300))
    assert (history.votes == 20).all()
    assert len(history.notes) == 2  # that, and the unit of time
