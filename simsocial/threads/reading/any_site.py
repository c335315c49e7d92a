"""JSON of no known site: a story with its comments in it, under the usual names."""

from typing import Any

from simsocial.threads.reading.comment_tables import COLUMNS
from simsocial.threads.reading.identifiers import NO_PARENT
from simsocial.threads.reading.posts import LEFT_OUT, STORY
from simsocial.threads.reading.site import (
    ROLE,
    STORY_ID,
    UNSURE,
    BadPost,
    Node,
    Site,
    first_of,
    length_of,
    objects_in,
    spelled,
    whole,
)

_REPLIES = spelled("replies children comments kids responses answers child_comments subcomments")
_LISTS = spelled("data items results hits posts threads stories submissions edges nodes node")
_OWN_IDS = ("id", "_id", "comment_id", "commentId", "short_id", "objectID", "answer_id")
_STORY_IDS = ("sid", "post_id", "submission_id", "story_id", "thread_id", "question_id")
_PARENTS = ("parent_id", "parent", "parentId", "parent_comment", "reply_to", "in_reply_to")
_THREADS = ("link_id", "story_id", "submission_id", "thread_id", "post_id", "conversation_id")
_FIELDS = spelled("author by user username time created created_at created_utc timestamp date") | {
    *_OWN_IDS,
    *_STORY_IDS,
    *("title", "text", "body", "content", ROLE),
}
TOP_LEVEL = (0, -1, "", "root", *NO_PARENT)
"""What stands for the parent of a top-level comment."""


def nested_by_depth(story: Node) -> Node:
    """Comments that are listed as a page shows them, with depths but no parents, as a tree."""
    comments = objects_in(story.get("comments"))
    key = next((k for k in ("depth", "indent_level", "level") if comments and k in comments[0]), "")
    if not key or any(
        not each.keys().isdisjoint(_PARENTS)
        or any(type(each[name]) in (list, dict) and each[name] for name in _REPLIES & each.keys())
        for each in comments
    ):
        return story
    story["comments"], path = [], [(-float("inf"), story)]
    for comment in comments:
        if (depth := whole(comment.get(key))) is None:
            raise BadPost(f"a comment's {key} is {comment.get(key)!r:.40}. Write a whole number.")
        while path[-1][0] >= depth:
            path.pop()
        path[-1][1]["comments"].append(comment)
        comment["comments"] = []
        path.append((depth, comment))
    return story


def _prepare_any(node: Node) -> Node:
    """Tell a story from a comment, and both from the wrapping around them."""
    holds = [key for key in _REPLIES & node.keys() if type(node[key]) in (list, dict)]
    if not holds and (lists := {k: v for k, v in node.items() if k in _LISTS and objects_in(v)}):
        return lists
    if not holds and _FIELDS.isdisjoint(node):
        return node
    for key in ("post", "story", "submission", "thread", "question"):
        if holds and type(node.get(key)) is dict:
            node = node | node[key] | {name: node[name] for name in holds} | {ROLE: STORY}
    kind, own = str(node.get("type", "")).lower(), first_of(node, _OWN_IDS)
    comments, thread = objects_in(node.get("comments")), first_of(node, _THREADS)
    if ROLE in node or kind in ("story", "job", "poll", "submission"):
        role = STORY
    elif kind in ("comment", "pollopt") or first_of(node, _PARENTS) not in (None, *TOP_LEVEL):
        role = 0
    elif node.get("title") or ("comments" in holds and "comments" not in (comments or [{}])[0]):
        role = STORY
    else:
        role = UNSURE if own is None or thread in (None, own) else 0
    if role and own in (None, *TOP_LEVEL):
        node[STORY_ID] = first_of(node, _STORY_IDS) or _story_named_by(comments)
    node[ROLE] = role
    return nested_by_depth(node)


def _story_named_by(comments: list[Node]) -> Any:
    """The id of a story that has none: its comments' thread, or else the parent of the first."""
    if comments and (thread := first_of(comments[0], _THREADS)) is not None:
        return thread
    ids = {str(first_of(each, _OWN_IDS)) for each in comments}
    parents = [first_of(each, _PARENTS) for each in comments]
    if any(parent in (None, *TOP_LEVEL) for parent in parents):
        return None
    return next((each for each in parents if str(each).removeprefix("t1_") not in ids), None)


def _usual(column: str) -> str:
    return " ".join((column, *COLUMNS[column].usual))


ANY = Site(
    "nested JSON",
    # Objects under numbers from the start, or under a key for replies: listed or wrapped.
    r'\A[\s\[]*\{\s*("\w+"\s*:\s*\{\s*)?"\d+"\s*:\s*\{|'
    rf'"({"|".join(sorted(_REPLIES))}|posts)"\s*:\s*(\[\s*\{{|\{{\s*"[^"]*"\s*:\s*[\[{{])',
    lambda node: not _FIELDS.isdisjoint(node),
    {
        "comment_id": (STORY_ID, *_OWN_IDS),
        "parent_id": f"{_usual('parent_id')} parent_comment",
        "thread_id": " ".join(_THREADS),
        "time": _usual("time"),
        "author": " ".join(
            f"{name}{part}"
            for name in (*_usual("author").split(), "owner", "from")
            for part in ("", ".id", ".user_id", ".username", ".login", ".name")
        ),
        "group": "subreddit meta.subreddit category forum section",
        "role": (lambda post: LEFT_OUT if post.get("type") == "pollopt" else post.get(ROLE),),
        "count": (lambda post: length_of(post.get("kids")),),
        "total": "descendants num_comments comment_count comments_count",
    },
    replies=_REPLIES,
    within=_REPLIES | _LISTS,
    prepare=_prepare_any,
    open_ended=True,
    left_out=("option of a poll", "options of polls"),
)
