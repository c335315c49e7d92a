"""Tables with a row for each comment: Pushshift, PRAW, Hacker News, ConvoKit, a run, and others."""

from collections.abc import Mapping
from typing import Any

import pyarrow.compute as pc

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress
from simsocial.tables import Column
from simsocial.tables.columns import normalized
from simsocial.threads.forest import Forest
from simsocial.threads.reading import links
from simsocial.threads.reading.building import discard, forest_of, with_remarks
from simsocial.threads.reading.identifiers import Identifiers, is_text
from simsocial.threads.reading.thread_files import make_files_threads


def _optional(kind: Any, usual: str) -> Column:
    return Column(kind, tuple(usual.split()), required=False)


SITES_PARENTS = (
    "in_reply_to_id",
    "in_reply_to_status_id",
    "referenced_tweets.replied_to.id",
    "parent_comment",
)
"""Names that a site's own JSON has too, so that they do not show a file to be a table."""
COLUMNS = {
    "comment_id": Column(
        "id", ("id", "utterance_id", "object_id", "item_id", "comment", "post_number", "name")
    ),
    "parent_id": Column(
        "id",
        (
            "parent_comment_id",
            "parent",
            "comment_parent",
            "reply_to",
            "reply_to_id",
            "in_reply_to",
            "reply_to_post_number",
            *SITES_PARENTS,
        ),
        blanks=True,
    ),
    "thread_id": _optional(
        "id",
        "link_id story_id submission_id conversation_id post_id article_id discussion_id "
        "topic_id video_id comment_post_id thread story submission root_id root",
    ),
    "time": _optional(
        "time",
        "created_utc timestamp created_at_i created_at created time_ts datetime date posted_at "
        "published_at comment_date_gmt comment_date creation_date creation_time created_date "
        "created_time created_on create_time date_created date_posted post_date post_time posted "
        "published",
    ),
    # WordPress has comment_author beside a user_id that is 0 for every guest.
    "author": _optional(
        "id",
        "author_id comment_author user user_id username by speaker author_name "
        "owner_user_id poster_id poster commenter",
    ),
    "group": _optional("id", "subreddit meta.subreddit topic category forum section"),
    "type": _optional("text", ""),
    "post_type": _optional("text", ""),
    "post_type_id": _optional("id", ""),
    "descendants": _optional("number", ""),
}
_NO_STORY = (
    "Include the stories' own rows, or name the column that says which thread a comment is in: "
    "--column thread_id=HEADER."
)
_ADVICE = "Name the columns by header or position, as in --column {key}=HEADER."


def read_table(
    source: Any,
    names: Mapping[str, str | int] | None,
    parentless: links.Parentless | None,
    progress: Progress,
    in_folder: bool = False,
) -> Forest:
    """The threads in some files or a DataFrame. `in_folder`, each file may be one thread."""
    table = tables.read(source, COLUMNS, names, advice=_ADVICE, progress=progress)
    if better := _discourse_columns(table, names or {}):
        names = {**(names or {}), **better}
        table = tables.read(source, COLUMNS, names, advice=_ADVICE, progress=progress)
    if links.is_discourse(table) and is_text(numbers := table["comment_id"]):
        row = pc.index(pc.match_substring_regex(numbers, r"^[1-9]\d*$"), False).as_py()
        raise InputError(
            f"{table.where(max(row, 0))}: {numbers[row].as_py()!r:.40} is not a post's number. "
            "Correct it, or remove the row."
        )
    remarks: tuple[str, ...] = ()
    if in_folder:
        parentless, remarks = make_files_threads(table, source, parentless)
    forest = forest_of(table, lambda: links.resolve(table, _keys(table), parentless), _NO_STORY)
    return with_remarks(forest, *remarks)


def _discourse_columns(table: tables.Table, named: Mapping[str, str | int]) -> dict[str, str]:
    """Discourse's replies point at post numbers within a topic, not at the ids beside them."""
    better, headers = {}, {key: normalized(header) for key, header in table.headers.items()}
    if links.is_discourse(table):
        guessed = "comment_id" not in named and headers["comment_id"] != "postnumber"
        if guessed or headers["comment_id"] in ("id", "postid"):
            better["comment_id"] = "post_number"
        if headers.get("thread_id") == "postid":
            better["thread_id"] = "topic_id"
    return better


def _keys(table: tables.Table) -> Identifiers:
    keys = Identifiers.of(table)
    if "thread_id" in table:  # otherwise it is the parents that name the threads
        discard(table, "parent_id")
    return keys
