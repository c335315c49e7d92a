"""Each site's JSON gives the threads that were written into it, and says what it lacks."""

import gzip
import json
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings

from simsocial import InputError, studies, threads
from simsocial.studies.twin import records
from simsocial.threads import Reading
from tests.threads import formats
from tests.threads.formats import DOCUMENTS, stories
from tests.threads.test_reading import THREADS, shapes, vectors


@pytest.fixture
def read(tmp_path):
    def read(*values, **options):
        (path := tmp_path / "a.json").write_text("\n".join(map(json.dumps, values)))
        return threads.read(path, **options)

    return read


def lacks(forest):
    return forest.reading.incomplete_threads, forest.reading.absent


def in_folder(values, path):
    path.mkdir()
    for number, value in enumerate(values):
        (path / f"{number}.json").write_text(json.dumps(value, indent=1))


LAYOUTS = {
    "lines": lambda values, path: path.write_text("\n".join(map(json.dumps, values))),
    "array": lambda values, path: path.write_bytes(gzip.compress(json.dumps(values).encode())),
    "in a row": lambda values, path: path.write_text(
        "".join(json.dumps(value, indent=2, sort_keys=True) for value in values), "utf-8-sig"
    ),
    "folder": in_folder,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("form", DOCUMENTS)
def test_every_site_in_every_layout(form, layout, tmp_path):
    LAYOUTS[layout]([*map(DOCUMENTS[form], stories(THREADS))], path := tmp_path / "saved")
    forest = threads.read(path)
    assert shapes(forest) == THREADS
    assert forest.reading == Reading(3, 9)
    numbers = forest.numbers
    assert forest.to_frame()["user"].tolist() == [formats.AUTHORS[n % 3] for n in numbers]
    assert (forest.times == 1_600_000_000 + 60 * numbers).all()


@pytest.mark.parametrize("form", [form for form in DOCUMENTS if form != "scraped"])
@settings(max_examples=5)
@given(vectors)
def test_any_threads_may_come_twice(form, tmp_path_factory, vectors):
    LAYOUTS["lines"](
        [*map(DOCUMENTS[form], stories(vectors) * 2)], path := tmp_path_factory.mktemp("a") / "a"
    )
    forest = threads.read(path)
    assert shapes(forest) == vectors
    assert forest.reading == Reading(len(vectors), forest.comments, repeats=forest.comments)


def test_threads_run_across_batches(read):
    grown = shapes(threads.grow([4000, 3000, 4000], "slashdot"))
    assert shapes(read(*map(formats.algolia, stories(grown)))) == grown


ASH, BIRCH, CEDAR = ({"author": name, "created": at} for at, name in enumerate(formats.AUTHORS, 1))


def test_a_story_beside_a_list_of_its_comments(read):
    rows = [(501, 500), (502, 501), (503, 500)]
    comments = [{"id": own, "parent": above, "time": own} for own, above in rows]
    assert shapes(read({"post": {"id": 500}, "comments": comments})) == [[0, 1, 0]]
    assert read({"comments": comments}).ids.tolist() == [500]


def test_comments_listed_under_their_ids(read):
    comments = {"c1": ASH | {"replies": {"c2": BIRCH | {"replies": {}}}}, "c3": CEDAR}
    forest = read({"sid": "aa1", "comments": comments})
    assert (shapes(forest), forest.ids.tolist()) == ([[0, 1, 0]], ["aa1"])
    assert forest.comment_ids.to_pylist() == ["c1", "c2", "c3"]


@pytest.mark.parametrize("top", [None, 0, "root", 2])
def test_a_comment_may_have_its_storys_number(read, top):
    rows = [(1, top), (3, top), (4, 3)] if top == 2 else [(2, top), (3, top), (4, 2)]
    story = {"id": 2, "title": "A", "comments": [{"id": i, "parent": p} for i, p in rows]}
    assert shapes(read(story)) == [[0, 0, 2 if top == 2 else 1]]


def test_posts_at_the_top_that_could_be_either_are_a_question(read):
    tops = [ASH | {"replies": [BIRCH]}, CEDAR]
    with pytest.raises(InputError, match="--parentless stories or --parentless comments"):
        read(tops)
    assert shapes(read(tops, parentless="comments")) == [[0, 1, 0]]
    assert shapes(read(tops, parentless="stories")) == [[0]]


def test_unusual_keys_are_listed_and_can_be_named(read):
    story = {"title": "A", "antworten": [{"von": "a", "antworten": [{"von": "b"}]}, {"von": "c"}]}
    with pytest.raises(InputError, match=r"keys are 'title' and 'antworten'.*replies=KEY"):
        read(story)
    forest = read(story, columns={"replies": "antworten", "author": "von"})
    assert sorted(forest.to_frame()[["user", "depth"]].values.tolist()) == [
        ["a", 1],
        ["b", 2],
        ["c", 1],
    ]
    with pytest.raises(InputError, match="no post has 'wer'"):
        read(story, columns={"replies": "antworten", "author": "wer"})


def test_a_list_with_unknown_parents_does_not_pass_for_a_star(read):
    story = {"id": 9, "comments": [{"id": 1, "answers_to": 9}, {"id": 2, "answers_to": 1}]}
    with pytest.raises(InputError, match=r"'answers_to'.*--column parent_id=KEY"):
        read(story)
    assert shapes(read(story, columns={"parent_id": "answers_to"})) == [[0, 1]]


@pytest.mark.parametrize("form", ["discourse", "lobsters, indented", "bluesky"])
@pytest.mark.parametrize(
    "spelled", [str, lambda digits: float(digits) if digits[3:] == "" else digits]
)
def test_counts_may_be_saved_as_text_or_with_a_point(read, form, spelled):
    saved = json.dumps([*map(DOCUMENTS[form], stories(THREADS))])
    forest = read(json.loads(saved, parse_int=spelled))
    assert (shapes(forest), forest.reading) == (THREADS, Reading(3, 9))


def test_reddits_comments_may_be_saved_without_their_wrapping(read):
    tops = [top for story in stories(THREADS) for top in story.replies]
    assert shapes(read(*(formats.reddit_comment(top)["data"] for top in tops))) == THREADS


def test_flat_json_with_a_sites_words_in_it_is_still_a_table(read):
    rows = [{"id": i, "parent": i - 1, "thread": 9, "uri": "at://a", "kids": []} for i in (1, 2)]
    assert shapes(read(*rows)) == [[0, 1]]


def more(own, parent, count):
    data = {"count": count, "id": own, "parent_id": parent, "children": [own] * bool(count)}
    return {"kind": "more", "data": data}


def test_reddits_stubs_count_as_missing_until_they_are_fetched(read):
    (story,) = stories([[0, 1, 0, 3]])
    late, early = map(formats.reddit_comment, story.replies)
    whole = json.loads(json.dumps(early))
    early["data"]["replies"] = formats.listing([more("_", early["data"]["name"], 0)])
    stub = more(late["data"]["id"], late["data"]["link_id"], 2)
    page = formats.listing([early, stub])
    assert (shapes(read(page)), lacks(read(page))) == ([[0]], (1, 3))
    assert "/api/morechildren" in str(read(page).reading)
    fetched = {"json": {"errors": [], "data": {"things": [late]}}}
    assert lacks(read(page, fetched)) == (1, 1)
    forest = read(page, fetched, formats.listing([whole]))
    assert (shapes(forest), lacks(forest)) == ([[0, 1, 0, 3]], (0, 0))


def test_deleted_and_dead_comments_keep_their_place(read):
    items = [*map(formats.firebase_item, stories([[0, 1, 2]])[0].all)]
    items[1] = {key: items[1][key] for key in items[1].keys() - {"by"}} | {"deleted": True}
    items[2]["dead"] = True
    forest = read({"story": items[0], "comments": [*items[1:], None]})
    assert (shapes(forest), forest.reading.anonymous) == ([[0, 1, 2]], 1)


@pytest.mark.parametrize("as_files", [False, True])
def test_firebases_items_may_be_short_of_the_storys_count(read, as_files, tmp_path):
    items = [*map(formats.firebase_item, stories([[0, 1, 1, 2]])[0].all)][:-2]
    in_folder(items, tmp_path / "items")
    forest = threads.read(tmp_path / "items") if as_files else read(*items)
    assert (shapes(forest), lacks(forest)) == ([[0, 1]], (1, 2))


def test_discourses_pages_add_up_and_its_notices_are_left_out(read):
    (story,) = stories([[0, 1, 0, 2, 0]])
    first, second = (formats.discourse(story, page) for page in (slice(3), slice(2, None)))
    second["post_stream"]["posts"][-1]["post_type"] = 3
    assert lacks(read(first)) == (1, 3)
    forest = read(second, first)
    assert (shapes(forest), lacks(forest), forest.reading.repeats) == ([[0, 1, 0, 2]], (0, 0), 1)
    assert "Left out 1 notice" in str(forest.reading)


def test_mastodons_context_lacks_the_status_that_it_was_asked_of(read):
    (story,) = stories([[0, 1, 2, 2]])
    _, first, asked, *_ = story.all
    context = formats.mastodon(asked, [story, first])
    forest = read(context)
    assert (shapes(forest), lacks(forest), forest.reading.undated) == ([[0, 1, 2, 2]], (1, 1), 1)
    boost = formats.status(stories([[]], 5)[0]) | {"reblog": formats.status(first)}
    forest = read(context, formats.status(asked), boost)
    assert forest.reading == Reading(1, 4, remarks=("Left out 1 boost.",))


def test_blueskys_hidden_and_deep_posts_are_missing(read):
    (story,) = stories([[0, 1, 2, 0, 0]])
    view = formats.thread_view(story, depth=2)
    view["replies"][0] = {"uri": formats.uri(1), "notFound": True}
    view["replies"][1] = {"uri": formats.uri(2), "blocked": True, "author": {"did": "elm"}}
    forest = read({"thread": view})
    assert (shapes(forest), lacks(forest)) == ([[0, 1]], (1, 3))


def test_a_bluesky_reply_brings_its_ancestors_even_if_the_story_is_gone(read):
    _, first, asked, _ = stories([[0, 1, 2]])[0].all
    gone = {"uri": formats.uri(first.story), "notFound": True}
    parent = formats.thread_view(first, depth=0) | {"parent": gone}
    forest = read({"thread": formats.thread_view(asked) | {"parent": parent}})
    assert (shapes(forest), lacks(forest)) == ([[0, 1, 2]], (0, 0))


def test_youtubes_pages_and_replies_add_up(read):
    late, early = stories([[0, 1, 1, 0]])[0].replies
    first, last = formats.youtube([early], replies=1, nextPageToken="a"), formats.youtube([late])
    items = [*map(formats.youtube_comment, early.replies)]
    replies = {"kind": "youtube#commentListResponse", "items": items}
    assert lacks(read(first)) == (1, 2)
    assert lacks(read(first, last)) == (1, 1)
    forest = read(replies, first, last)
    assert (shapes(forest), lacks(forest)) == ([[0, 1, 1, 0]], (0, 0))
    assert "YouTube files every reply" in str(forest.reading)


def test_quotes_and_retweets_are_not_replies_and_included_tweets_fill_gaps(read):
    story, first, second = map(formats.tweet, stories([[0, 1]])[0].all)
    elsewhere = formats.tweet(stories([[0]], 5)[0].replies[0])
    retweet, quote = (
        {
            "id": own,
            "conversation_id": own,
            "referenced_tweets": [{"type": kind, "id": first["id"]}],
        }
        for own, kind in [("1", "retweeted"), ("2", "quoted")]
    )
    includes = {"tweets": [story, first, elsewhere], "users": [{"id": "3", "username": "elm"}]}
    forest = read({"data": [second, retweet, quote], "includes": includes})
    assert shapes(forest) == [[0, 1]]
    assert forest.reading == Reading(1, 2, empty_threads=1, remarks=("Left out 1 retweet.",))


def test_tweets_need_no_story_but_do_need_their_references(read):
    _, *replies = map(formats.tweet, stories([[0, 1]])[0].all)
    assert shapes(read(*replies)) == [[0, 1]]
    bare = [each | {"referenced_tweets": None, "edit_history_tweet_ids": []} for each in replies]
    with pytest.raises(InputError, match="`referenced_tweets` among the tweet"):
        read(*bare)


def test_stories_without_their_comments_are_told_from_those_that_have_none(read):
    fetched, unfetched, silent = map(formats.reddit, stories([[0], [0], []]))
    with pytest.raises(InputError, match="holds 1 story but none of its comments"):
        read(unfetched[0])
    reading = read(fetched, unfetched[0], silent, {"message": "Too Many Requests"}).reading
    assert reading.empty_threads == 2
    assert "1 had comments that are not in the files" in str(reading)
    assert "Passed over 1 JSON value without a post" in str(reading)


def test_the_analysis_warns_first_of_incomplete_threads(read):
    grown = stories(shapes(threads.grow([30] * 20, "slashdot")))
    forest = read(*({"thread": formats.thread_view(story, depth=1)} for story in grown))
    assert forest.reading.absent == sum(len(top.replies) for s in grown for top in s.replies)
    caution = studies.analyse_threads(forest, ["biased"]).cautions()[0]
    assert caution.startswith("The threads are incomplete: at least")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"id": 1, "comments": [{"id": 2, "replies": [', "line 1: the JSON is cut short"),
        ('{"id": 1,\n"comments": [{"id": 2,}]}', "line 2: is not valid JSON"),
        ('{"comments": [{"id": 1' + "0" * 5000 + "}]}", "too large a number"),
        ('{"comments": [{"replies": [], "id": "' + "a" * 10_001 + '"}]}', "over 10,000 characters"),
        ('{"comments": [{"replies": [], "time": "noon"}]}', "from line 1: time: 'noon'"),
        ('{"comments": [{"id": 1, "depth": 0}, {"id": 2}]}', "line 1: a comment's depth is None"),
        ('{"ancestors": [], "descendants": []}', "Mastodon's JSON, but has no posts"),
    ],
    ids=lambda value: value[-24:],
)
def test_faults_are_named(text, message, tmp_path):
    (path := tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=message):
        threads.read(path)


def test_ids_too_long_for_64_bits_stay_exact(read):
    ids = [2**64 + 1, 2**64 + 2]
    forest = read({"id": 2**64, "children": [{"id": ids[0], "children": [{"id": ids[1]}]}]})
    assert forest.comment_ids.to_pylist() == [*map(str, ids)]


def chain(depth):
    return "".join(f'{{"id": {own}, "replies": [' for own in range(1, depth + 2)) + "]}" * (
        depth + 1
    )


def test_a_really_deep_thread_is_read_and_python_is_left_as_it_was(tmp_path):
    (path := tmp_path / "a.json").write_text(chain(4000))
    limit = sys.getrecursionlimit()
    assert threads.read(path)[0].tolist() == list(range(4000))
    assert sys.getrecursionlimit() == limit


UNDER_A_CAP = """
import resource, sys, psutil
from simsocial import InputError, threads
threads.read
room = psutil.Process().memory_info().vms + 1_500_000_000
resource.setrlimit(resource.RLIMIT_AS, (room, room))
for path in sys.argv[1:]:
    try:
        threads.read(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_files_past_the_limits_are_refused_under_a_cap_on_memory(tmp_path):
    def swelling(start, filling):
        return gzip.compress(start) + gzip.compress(filling * 2**24) * 500  # 8 GB and more

    mail = formats.mbox([formats.message(1)]).encode()
    files = {
        "nested more deeply": chain(1_000_000).encode(),
        "levels at most": b'{"comments": [{"id": ' + b"[" * 10_000_000,
        "over 200 times": swelling(b'{"comments": [{"text": "', b"a"),
        "unpacks to over": swelling(mail, b"a\n"),
        "bytes of headers": mail.replace(b"Bread", b"a" * 20_000_000),
    }
    for number, content in enumerate(files.values()):
        (tmp_path / str(number)).write_bytes(content)
    words = [sys.executable, "-c", UNDER_A_CAP, *sorted(tmp_path.iterdir())]
    said = subprocess.run(words, capture_output=True, text=True, check=True, timeout=100).stdout
    assert all(cause in line for cause, line in zip(files, said.splitlines(), strict=True))


def test_a_sites_record_carries_the_warning_too(read):
    (story,) = stories([[0, 1, 2]])
    forest = read({"thread": formats.thread_view(story, depth=1)})
    records._comments_by_story(forest, pd.Series([story.id]), notes := [])
    assert notes[0].startswith("The threads are incomplete: at least 50%")
