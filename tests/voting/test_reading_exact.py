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
        (tmp_path / "votes.csv").write_text(text, encoding="utf-8")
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
        ("time,story,score,rank\n1,2,3,1\n2,2,3,-3\n", {}, "line 3: 'rank' is negative"),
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


def test_stack_exchange_names_the_time_of_a_vote(read):
    history = read("PostId,UserId,CreationDate\n1,5,2009-07-13\n1,6,2009-07-14\n")
    assert history.counts.age.tolist() == [0, 24]


def directed(header, values):
    rows = "".join(f"{time},u{time},s,{value}\n" for time, value in enumerate(values))
    return f"time,user,story,{header}\n{rows}"


@pytest.mark.parametrize(
    ("header", "values", "options"),
    [
        ("vote", ["+1", "-1", "1.0", "0"], {}),
        ("vote", ["1", "\u22121", "1", "\u22121"], {}),
        ("VoteType", ["UpMod", "DownMod", "upmod", "DownMod"], {}),
        ("is_upvote", ["True", "False", "true", "false"], {}),
        ("is_downvote", ["0", "1", "0", "1"], {}),
        ("action", ["up_vote", "down-vote", "Up Vote", "unvote"], {}),
        ("score", ["1", "-1", "1", "-1"], {"columns": {"user": "user"}}),
        ("VoteTypeId", ["2", "3", "2", "1"], {"upvotes": [2]}),
        ("vote_type", ["Gold", "", "Silver", "up"], {"upvotes": ["gold", "Silver"]}),
        ("how", ["2", "3", "2", "10"], {"upvotes": "2", "columns": {"direction": "how"}}),
    ],
)
def test_only_upvotes_are_counted(read, header, values, options):
    history = read(directed(header, values), **options)
    assert history.counts.user.tolist() == ["u0", "u2"]
    assert any(note.startswith("Dropped 2") for note in history.notes)


@pytest.mark.parametrize(
    ("header", "values", "options", "message"),
    [
        ("vote_type", ["2", "3", "10"], {}, "not known: '2', '3' and '10'.*--upvote"),
        ("vote_type", ["UpMod", "DownMod", "Deletion"], {}, "line 4: .*not known: 'Deletion'"),
        ("vote", ["1", ""], {}, "not known: a blank"),
        ("event", ["upvote", "click"], {}, "not known: 'click'"),
        ("vote", ["-1", "down"], {}, "no row is an upvote"),
        ("vote", ["2", "3"], {"upvotes": ["up"]}, "holds only '2' and '3'"),
        ("how", ["2", "3"], {"upvotes": [2]}, "--column direction=NAME"),
    ],
)
def test_unknown_directions_are_refused(read, header, values, options, message):
    with pytest.raises(InputError, match=message):
        read(directed(header, values), **options)


def test_a_type_that_is_no_direction_is_passed_over(read):
    assert read(directed("type", ["link", "text"])).votes.tolist() == [2]


HOUR_STAMPS = """date,id,position,score,created,num_comments
2020-05-01T10,a1,1,40,1588323600,
2020-05-01T11,a1,2,90,1588323600,7
2020-05-01T11,b2,1,12,1588330820,1
2020-05-01T12,b2,1,-3,1588330820,2
"""


def test_times_cut_to_the_hour_may_precede_a_submission_within_it(read, tmp_path):
    history = read(HOUR_STAMPS)
    assert history.summary.startswith("4 scores on 2 stories")
    assert history.stories.submitted_at.tolist() == [1588323600 / 3600, 1588330820 / 3600]
    assert history.votes.tolist() == [90, 12]
    table = voting.read_snapshots(tmp_path / "votes.csv").table
    assert (table.time - table.time[0]).tolist() == pytest.approx([0, 181 / 180, 181 / 180, 2])
    assert table[["rank", "story", "votes", "comments"]].to_numpy().tolist() == [
        [1, "a1", 40, 0],
        [1, "b2", 12, 1],
        [2, "a1", 90, 7],
        [1, "b2", -3, 2],
    ]
    with pytest.raises(InputError, match=r"line 4: .*before the story's submission"):
        read(HOUR_STAMPS.replace("1588330820", "1588334420"))


def test_the_time_at_which_a_row_was_created_is_not_its_storys(read):
    history = read("time,story,score,created_at\n5,a,9,5\n6,a,20,6\n")
    assert not history.from_submission


def test_only_ranks_on_the_front_list_count(read):
    rows = "0,upcoming,1,a,1\n1,front,4,a,5\n1,upcoming,2,a,5\n"
    assert read("time,page,rank,story,votes\n" + rows).counts["rank"].fillna(0).tolist() == [0, 4]


def test_the_real_snapshots(data):
    reddit = voting.read_snapshots(data / "reddit-all-2024-hourly.csv.gz")
    assert (len(reddit.times), reddit.table.story.nunique()) == (257, 4610)
    assert (reddit.table.time >= reddit.table.submitted_at).all()
    assert voting.read_votes(data / "reddit-all-2024-hourly.csv.gz").from_submission
    news = voting.read_snapshots(data / "hn-front-page-2021h1.csv.gz")
    assert list(news.table) == ["time", "rank", "story", "votes", "comments"]
    assert news.table.iloc[0, 1:].tolist() == [1, 25595416, 399, 232]


def test_a_row_with_no_rank_is_not_on_the_list(tmp_path):
    (path := tmp_path / "a.csv").write_text("time,story,rank,score\n1,a,1,5\n1,b,,2\n2,b,1,7\n")
    snapshots = voting.read_snapshots(path)
    assert snapshots.table["rank"].dtype == np.int64
    assert snapshots.table[["story", "rank"]].to_numpy().tolist() == [["a", 1], ["b", 1]]
    assert "Dropped 1 row with no rank, as not on the list." in snapshots.notes


@pytest.mark.parametrize("scale", [1, 1000])
def test_created_is_the_time_of_submission_in_seconds_or_milliseconds(scale, tmp_path):
    rows = [(10, "a1", 40, 1588323600), (11, "a1", 90, 1588323600)]
    rows += [(11, "b2", 12, 1588330820), (12, "b2", 70, 1588330820)]
    lines = (f"2020-05-01T{hour},{id},{score},{at * scale}\n" for hour, id, score, at in rows)
    (path := tmp_path / "a.csv").write_text("date,id,score,created\n" + "".join(lines))
    table = voting.read_snapshots(path).table
    assert table.votes.tolist() == [40, 90, 12, 70]
    assert (3600 * table.submitted_at).round().tolist() == [row[3] for row in rows]


def test_the_advice_names_the_column_that_is_missing_and_works(tmp_path):
    (path := tmp_path / "a.csv").write_text('time,link,score\n1,a1,-2\n2,a1,"1,520"\n')
    with pytest.raises(InputError, match="--column story=HEADER"):
        voting.read_snapshots(path)
    assert voting.read_snapshots(path, columns={"story": "link"}).table.votes.tolist() == [-2, 1520]
