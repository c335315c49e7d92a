"""Mail, folders with a file for each thread, and Stack Exchange's tables."""

import gzip
import json

import pytest

from simsocial import InputError, threads
from simsocial.threads import Reading
from tests.threads import formats
from tests.threads.formats import mbox, message, stories
from tests.threads.test_reading import THREADS, shapes


@pytest.fixture
def folder(tmp_path):
    def folder(**files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, "utf-8")
        return tmp_path

    return folder


@pytest.fixture
def mail(folder):
    return lambda *messages: threads.read(folder(a=mbox(messages)) / "a")


def users(forest):
    return forest.to_frame()["user"].tolist()


MESSAGES = [each for story in stories(THREADS) for each in formats.mails(story)]


def test_mail_may_be_packed_split_by_month_or_a_file_a_message(tmp_path, mail):
    assert (shapes(mail(*MESSAGES)), mail(*MESSAGES).reading) == (THREADS, Reading(3, 9))
    (months := tmp_path / "months").mkdir()
    (months / "1.txt.gz").write_bytes(gzip.compress(mbox(MESSAGES[2:5]).encode()))
    (months / "old mac").write_bytes(mbox(MESSAGES[5:8]).replace("\n", "\r").encode())
    (months / "2.txt").write_bytes(mbox(MESSAGES[7:]).replace("\n", "\r\n").encode())
    (months / "cur").mkdir()
    for number in range(2):
        (months / "cur" / f"{number}.eml").write_text(MESSAGES[number])
    assert shapes(threads.read(months)) == THREADS


def test_pipermail_writes_at_for_the_sign_and_leaves_from_unescaped(mail):
    body = "Well.\n\nFrom what I hear, an hour."
    replies = [message(n, "Birch", n, body=body, In_Reply_To=[1]) for n in (2, 3)]
    replies[0] = replies[0].replace("Birch@example.org", "birch at example.org (B. Birch)")
    forest = mail(message(1), *replies)
    assert (forest.reading, users(forest)) == (Reading(1, 2), ["birch@example.org"] * 2)


def test_a_list_that_signs_for_its_writers_does_not_make_them_one(mail):
    replies = [
        message(n, "list", n, In_Reply_To=[1]).replace(
            "list@example.org", f"{name} via L <l@x.org>"
        )
        for n, name in [(2, "Ash"), (3, "Elm")]
    ]
    assert users(mail(message(1), *replies)) == ["ash", "elm"]


@pytest.mark.parametrize(
    ("headers", "parent"),
    [
        (dict(References=[1, 2]), 1),
        (dict(In_Reply_To=[2], References=[2, 1]), 1),
        (dict(In_Reply_To=["birch", 2]), 1),
        (dict(In_Reply_To=["changed"], References=[1]), 0),
    ],
)
def test_in_reply_to_comes_before_references_if_its_message_is_there(mail, headers, parent):
    forest = mail(
        message(1), message(2, minute=1, In_Reply_To=[1]), message(3, minute=2, **headers)
    )
    assert (shapes(forest), forest.reading) == ([[0, parent]], Reading(1, 2))


def test_references_keep_the_places_of_missing_messages(mail):
    forest = mail(message(3, References=[1, 2]), message(4, minute=1, References=[2, 3]))
    assert (shapes(forest), forest.ids.tolist(), forest.reading.absent) == ([[0, 1, 2]], ["1@x"], 1)
    assert "The first message of 1 thread is not in the files" in str(forest.reading)


def test_references_that_disagree_make_no_circle(mail):
    forest = mail(message(2, References=[1]), message(3, minute=1, References=[2, 1]))
    assert shapes(forest) == [[0, 0]]


def test_a_reply_to_something_unknown_is_not_a_story(mail):
    lost = message(3, subject="[list] Re: Bread"), message(4, In_Reply_To=["gone"])
    typed = message(5, In_Reply_To=["yes"]).replace("yes@x", "yes")
    forest = mail(message(1), message(2, In_Reply_To=[1]), *lost, typed)
    assert forest.reading == Reading(1, 1, empty_threads=1, orphans=2)


def test_dates_have_zones_and_may_be_unreadable(mail):
    replies = [message(n, f"u{n}", n, In_Reply_To=[1]) for n in (2, 3, 4)]
    replies[1] = replies[1].replace("+0000", "+0200")
    replies[2] = replies[2].replace("Sep 2020", "Sep 99999")
    assert [name[:2] for name in users(mail(message(1), *replies))] == ["u4", "u3", "u2"]


ONE, TWO = "0,1,birch,ash\n1,2,ash,birch\n0,1,cedar,ash\n", "0,1,elm,birch\n1,2,birch,elm\n"


@pytest.mark.parametrize("header", ["", "parent,depth,author,parent_author\n"])
def test_the_row_is_the_id_and_the_file_the_thread(folder, header):
    path = folder(one_csv=header + ONE, two_csv=header + TWO, none_csv="", README_md="About")
    forest = threads.read(path)
    assert (shapes(forest), forest.ids.tolist()) == ([[0, 1, 0], [0, 1]], ["one", "two"])
    assert users(forest) == ["birch", "ash", "cedar", "elm", "birch"]
    assert forest.reading.empty_threads == 1
    assert shapes(threads.read(path / "two.csv")) == [[0, 1]]


def test_depths_and_authors_must_bear_that_reading_out(folder):
    with pytest.raises(InputError, match=r"two\.csv, line 2: .* cannot answer 1 at depth 3"):
        threads.read(folder(one_csv=ONE, two_csv=TWO.replace("1,2", "1,3")))
    assert threads.read(folder(two_csv=TWO.replace("birch,elm", "birch,oak"))).authors is None


@pytest.mark.parametrize(
    ("one", "two"),
    [
        ("1,\n2,1\n3,\n", "1,\n2,1\n"),  # top-level comments have no parent
        ("1,0\n2,1\n3,0\n", "11,0\n12,11\n"),
        ("5,\n6,5\n7,6\n8,5\n", "5,\n6,5\n7,6\n"),  # the story has a row
        ("6,5\n7,6\n8,5\n", "16,15\n17,16\n"),  # it has only an id
    ],
)
def test_tables_in_a_folder_need_no_column_of_threads(folder, one, two):
    forest = threads.read(folder(a_csv=f"id,parent\n{one}", b_csv=f"id,parent\n{two}"))
    assert shapes(forest) == [[0, 1, 0], [0, 1]]
    assert "Took each file for a thread" in str(forest.reading)


def test_a_folder_may_hold_the_parts_of_one_table(folder):
    path = folder(a_csv="id,parent\n1,\n2,\n3,1\n", b_csv="id,parent\n4,3\n5,2\n")
    assert shapes(threads.read(path)) == [[0, 1], [0]]


def test_a_folder_may_mix_formats_but_not_repeat_a_thread_in_two(folder):
    first, second, third = stories(THREADS)
    path = folder(
        a_json=json.dumps(formats.algolia(first)),
        b_mbox=mbox(formats.mails(second)),
        c_json=json.dumps(formats.reddit(third)),
        d_csv=TWO,
    )
    forest = threads.read(path)
    assert (shapes(forest), forest.reading.comments) == ([*THREADS, [0, 1]], 11)
    assert users(forest)[4:7] == ["cedar", "birch@example.org", "birch"]
    with pytest.raises(InputError, match="would count twice"):
        threads.read(folder(e_csv=f"id,parent,thread\n{first.id + 1},,{first.id}\n"))


def test_a_result_stored_among_the_files_is_not_read(folder):
    (result := folder(one_csv=ONE) / "fit").mkdir()
    for name in ("manifest.json", "models.csv"):
        (result / name).write_text("a")
    assert shapes(threads.read(result.parent)) == [[0, 1, 0]]
    with pytest.raises(InputError, match="is a stored result"):
        threads.read(result)


def test_a_file_of_another_format_is_named(folder):
    with pytest.raises(InputError, match=r"b\.html: is a web page"):
        threads.read(folder(a_csv=ONE, b_html="<html></html>"))


def test_stack_exchanges_comments_answer_its_posts(folder):
    path = folder(
        Posts_csv="Id,PostTypeId,ParentId,CreationDate,OwnerUserId\n1,1,,1,11\n3,2,1,2,12\n",
        Comments_csv="Id,PostId,CreationDate,UserId\n1,3,3,11\n3,1,4,\n",
    )
    forest = threads.read(path)
    assert (shapes(forest), users(forest)[:2]) == ([[0, 1, 0]], [12, 11])
    assert threads.read(path / "Posts.csv").reading == Reading(1, 1)
    with pytest.raises(InputError, match="Name the table of posts too"):
        threads.read(path / "Comments.csv")


def test_stack_exchanges_api_nests_answers_and_comments(folder):
    def post(time, **fields):
        return {"owner": {"user_id": time}, "creation_date": time, **fields}

    answer = post(2, answer_id=6, question_id=5, comments=[post(3, comment_id=1, post_id=6)])
    question = post(1, question_id=5, title="A", answers=[answer])
    forest = threads.read(folder(a_json=json.dumps({"items": [question], "has_more": False})))
    assert (shapes(forest), users(forest), forest.ids.tolist()) == ([[0, 1]], [2, 3], [5])


def test_tweets_flattened_into_a_table(folder):
    rows = "id,conversation_id,referenced_tweets.replied_to.id\n7,7,\n8,7,7\n9,7,8\n"
    assert shapes(threads.read(folder(a_csv=rows) / "a.csv")) == [[0, 1]]


def test_bytes_that_are_not_read_do_not_matter_and_others_need_their_encoding(tmp_path):
    table = "id,parent_id,thread_id,author,body\n1,,9,ash,isn’t\n2,1,9,birch,is\n3,,9,cedar,may\n"
    nested = '{"comments": [{"by": "ash", "text": "’", "replies": [{"by": "birch"}]}]}'
    path = tmp_path / "a"
    for text, shape in [(table, [0, 1, 0]), (nested, [0, 1])]:
        path.write_text(text, "cp1252")
        assert shapes(threads.read(path)) == [shape]
        for encoding in ("cp1252", "utf-16"):
            path.write_text(text.replace("ash", "Zoë"), encoding)
            with pytest.raises(InputError, match="--encoding"):
                threads.read(path)
            assert users(threads.read(path, encoding=encoding))[0] == "Zoë"


def test_a_header_with_spaces_is_listed_whole(folder):
    with pytest.raises(InputError, match="'Post ID', 'User Name' and 'Post Time'"):
        threads.read(folder(a_csv="Post ID,User Name,Post Time\n71,ash,2020-05-01 10:00:00\n"))
