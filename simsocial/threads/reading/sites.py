"""What each site calls the parts of a post in its JSON, and its quirks."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from typing import Any

from simsocial.threads.reading.comment_tables import COLUMNS
from simsocial.threads.reading.identifiers import NO_PARENT
from simsocial.threads.reading.posts import CONTEXT, LEFT_OUT, STAND_IN, STORY, STUB, UNKNOWN

Node = dict[str, Any]
Name = str | Callable[[Node], Any]
"""A key, with dots to reach into objects, or a function of the post. Case and underscores in a key
do not count, so `createdAt` is also the `created_at` that a client library may write."""

ROLE, STORY_ID = "\0role", "\0story"
"""The keys under which `prepare` leaves a post's role, and an id for a story that has none."""
UNSURE = 32
"""The role of a post that may be a story or a top-level comment."""


@dataclasses.dataclass(frozen=True, eq=False)
class Site:
    """One form of JSON."""

    name: str
    mark: str
    """A pattern that only this site's text has."""
    is_post: Callable[[Node], Any]
    names: Mapping[str, str | tuple[Name, ...]]
    """For each column, the names to try in turn, as a tuple or parted by spaces. Beside the table's
    columns there are `role`, the `count` of direct replies, and the thread's `total`."""
    replies: frozenset[str] = frozenset()
    """The keys of a post under which its replies lie."""
    within: frozenset[str] = frozenset()
    """The keys to follow in an object that is no post. In one that has none, all are followed."""
    beside: frozenset[str] = frozenset()
    """The keys of a post that hold other posts than its replies."""
    prepare: Callable[[Node], Node] | None = None
    """Applied to each object that lies under no post."""
    open_ended: bool = False
    """Whether posts may have any keys, and may be listed under their ids."""
    parentless_are_stories: bool = False
    numbered: bool = False
    left_out: tuple[str, ...] = ()
    fetch: str = ""
    """How to get the comments that a file lacks."""
    caveat: str = ""


def _keys(names: str) -> frozenset[str]:
    """Some keys, each also as JavaScript would spell it."""
    camel = re.sub(r"_(\w)", lambda match: match[1].upper(), names)
    return frozenset(f"{names} {camel}".split())


def at(node: Any, *path: str) -> Any:
    """The value down a path of keys, or None."""
    for key in path:
        node = node.get(key) if type(node) is dict else None
    return node


def _objects(value: Any) -> list[Node]:
    return [each for each in value if type(each) is dict] if type(value) is list else []


def _length(value: Any) -> int | None:
    return len(value) if type(value) is list else None


def _first(node: Node, keys: tuple[str, ...]) -> Any:
    return next((node[key] for key in keys if node.get(key) is not None), None)


# Any site: a story with its comments in it, under the usual names.

_REPLIES = _keys("replies children comments kids responses answers child_comments subcomments")
_LISTS = _keys("data items results hits posts threads stories submissions edges nodes node")
_OWN_IDS = ("id", "_id", "comment_id", "commentId", "short_id", "objectID", "answer_id")
_STORY_IDS = ("sid", "post_id", "submission_id", "story_id", "thread_id", "question_id")
_PARENTS = ("parent_id", "parent", "parentId", "parent_comment", "reply_to", "in_reply_to")
_THREADS = ("link_id", "story_id", "submission_id", "thread_id", "post_id", "conversation_id")
_FIELDS = _keys("author by user username time created created_at created_utc timestamp date") | {
    *_OWN_IDS,
    *_STORY_IDS,
    *("title", "text", "body", "content", ROLE),
}
TOP_LEVEL = (0, -1, "", "root", *NO_PARENT)
"""What stands for the parent of a top-level comment."""


def _nested_by_depth(story: Node) -> Node:
    """Comments that are listed as a page shows them, with depths but no parents, as a tree."""
    comments = _objects(story.get("comments"))
    key = next((k for k in ("depth", "indent_level", "level") if comments and k in comments[0]), "")
    if not key or any(
        type(each.get(key)) is not int
        or not each.keys().isdisjoint(_PARENTS)
        or any(type(each[name]) in (list, dict) and each[name] for name in _REPLIES & each.keys())
        for each in comments
    ):
        return story
    story["comments"], path = [], [(-float("inf"), story)]
    for comment in comments:
        while path[-1][0] >= comment[key]:
            path.pop()
        path[-1][1]["comments"].append(comment)
        comment["comments"] = []
        path.append((comment[key], comment))
    return story


def _prepare_any(node: Node) -> Node:
    """Tell a story from a comment, and both from the wrapping around them."""
    holds = [key for key in _REPLIES & node.keys() if type(node[key]) in (list, dict)]
    if not holds and (lists := {k: v for k, v in node.items() if k in _LISTS and _objects(v)}):
        return lists
    if not holds and _FIELDS.isdisjoint(node):
        return node
    for key in ("post", "story", "submission", "thread", "question"):
        if holds and type(node.get(key)) is dict:
            node = node | node[key] | {name: node[name] for name in holds} | {ROLE: STORY}
    kind, own = str(node.get("type", "")).lower(), _first(node, _OWN_IDS)
    comments, thread = _objects(node.get("comments")), _first(node, _THREADS)
    if ROLE in node or kind in ("story", "job", "poll", "submission"):
        role = STORY
    elif kind in ("comment", "pollopt") or _first(node, _PARENTS) not in (None, *TOP_LEVEL):
        role = 0
    elif node.get("title") or ("comments" in holds and "comments" not in (comments or [{}])[0]):
        role = STORY
    else:
        role = UNSURE if own is None or thread in (None, own) else 0
    if role and own in (None, *TOP_LEVEL):
        node[STORY_ID] = _first(node, _STORY_IDS) or _story_named_by(comments)
    node[ROLE] = role
    return _nested_by_depth(node)


def _story_named_by(comments: list[Node]) -> Any:
    """The id of a story that has none: its comments' thread, or else the parent of the first."""
    if comments and (thread := _first(comments[0], _THREADS)) is not None:
        return thread
    ids = {str(_first(each, _OWN_IDS)) for each in comments}
    parents = [_first(each, _PARENTS) for each in comments]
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
        "group": "subreddit category forum section",
        "role": (lambda post: LEFT_OUT if post.get("type") == "pollopt" else post.get(ROLE),),
        "count": (lambda post: _length(post.get("kids")),),
        "total": "descendants num_comments comment_count comments_count",
    },
    replies=_REPLIES,
    within=_REPLIES | _LISTS,
    prepare=_prepare_any,
    open_ended=True,
    left_out=("option of a poll", "options of polls"),
)

HACKER_NEWS = dataclasses.replace(
    ANY,
    name="Hacker News's JSON",
    mark=r'"(created_at_i|kids|descendants)"\s*:\s*[\d\[]',
    names={
        **ANY.names,
        "comment_id": (STORY_ID, "id", "objectID"),
        "parent_id": "parent parent_id",
        "time": "time created_at_i created_at",
        "author": "by author",
    },
    fetch="Fetch each item that `kids` lists, or the story's whole tree from Algolia's `items`.",
)


# Reddit: things of kind t3 (a story), t1 (a comment) and more (a stub), in listings.

_REDDIT_ROLES = {"t1": 0, "t3": STORY, "more": STUB}


def _prepare_reddit(node: Node) -> Node:
    parent = at(node, "data", "parent_id")
    if type(parent) is str and parent.startswith("t3_"):
        node["data"].setdefault("link_id", parent)
    return node


def _reddit_id(thing: Node) -> Any:
    """Every stub for "continue this thread" has the id `_`."""
    own = at(thing, "data", "id")
    return f"_{at(thing, 'data', 'parent_id')}" if own == "_" else own


REDDIT = Site(
    "Reddit's JSON",
    r'"kind"\s*:\s*"(Listing|t1|t3)"\s*(,\s*"data"\s*:\s*\{|\}\s*(,\s*\{\s*"data"|\]|\s*$))',
    lambda node: node.get("kind") in ("t1", "t3", "more"),
    {
        "comment_id": (_reddit_id, "data.name"),
        "parent_id": "data.parent_id",
        "thread_id": "data.link_id",
        "time": "data.created_utc data.created",
        "author": "data.author",
        "group": "data.subreddit",
        "role": (lambda thing: _REDDIT_ROLES[thing["kind"]],),
        "total": "data.num_comments data.count",
    },
    replies=frozenset({"data"}),
    within=frozenset({"data", "replies", "children", "things"}),
    prepare=_prepare_reddit,
    fetch="Fetch what any `more` stubs stand for from /api/morechildren, and add those files.",
)


LOBSTERS = Site(
    "Lobsters' JSON",
    r'"(submitter_user|short_id_url|indent_level)"\s*:|"commenting_user"\s*:\s*"',
    lambda node: "short_id" in node,
    {
        "comment_id": "short_id",
        "parent_id": "parent_comment",
        "time": "created_at",
        "author": "commenting_user commenting_user.username",
        "role": (lambda post: 0 if "commenting_user" in post or ROLE not in post else STORY,),
        "total": "comment_count",
    },
    replies=frozenset({"comments"}),
    prepare=lambda node: _nested_by_depth(node | {ROLE: STORY}) if "short_id" in node else node,
    fetch="Fetch each story's own /s/ID.json.",
)


# Discourse: a topic with a page of its posts, which are numbered from 1, the story.


def _discourse_role(post: Node) -> int:
    if "post_stream" in post or post["post_number"] == 1:
        return STORY
    return LEFT_OUT if post.get("post_type") == 3 else 0


def _discourse_id(post: Node) -> Any:
    if "post_stream" in post:
        posts = _objects(at(post, "post_stream", "posts"))
        return post.get("id", posts[0].get("topic_id") if posts else None)
    return post.get("topic_id") if post["post_number"] == 1 else post["post_number"]


def _discourse_parent(post: Node) -> Any:
    return None if (number := post.get("reply_to_post_number")) == 1 else number


def _prepare_discourse(node: Node) -> Node:
    """A topic lists all its posts. A post on its own shows by its number how many came before."""
    posts = _length(at(node, "post_stream", "stream")) or _first(
        node, ("posts_count", "post_number")
    )
    if "post_stream" in node:  # the topic itself is the story
        node["posts"] = [
            post
            for post in _objects(at(node, "post_stream", "posts"))
            if post.get("post_number") != 1
        ]
    return node | {"total": posts - 1} if type(posts) is int else node


DISCOURSE = Site(
    "Discourse's JSON",
    r'"(post_stream|latest_posts)"\s*:',
    lambda node: "post_number" in node or "post_stream" in node,
    {
        "comment_id": (_discourse_id,),
        "parent_id": (_discourse_parent,),
        "thread_id": "topic_id",
        "time": "created_at",
        "author": "username user_id",
        "group": "category_id",
        "role": (_discourse_role,),
        "total": "total",
    },
    replies=frozenset({"posts"}),
    prepare=_prepare_discourse,
    numbered=True,
    left_out=("notice of a topic being closed or the like", "notices of topics closed or the like"),
    fetch="Fetch each topic's later pages (/t/ID.json?page=2 and so on), and add those files.",
)


# Mastodon: statuses, or the context of one, which has all of its thread but the status itself.


def _prepare_mastodon(node: Node) -> Node:
    """Stand in for the status that a context was asked of: the oldest parent that is not in it."""
    ancestors, descendants = _objects(node.get("ancestors")), _objects(node.get("descendants"))
    ids = {str(each.get("id")) for each in descendants}
    replies = [each for each in descendants if str(each.get("in_reply_to_id")) not in ids]
    if not replies:
        return node
    reply = min(replies, key=lambda each: (len(n := str(each.get("in_reply_to_id"))), n))
    status = {
        "id": reply.get("in_reply_to_id"),
        "in_reply_to_id": ancestors[-1].get("id") if ancestors else None,
        "account": {"id": reply.get("in_reply_to_account_id")},
        ROLE: STAND_IN,
    }
    return node | {ROLE: [status]}


MASTODON = Site(
    "Mastodon's JSON",
    r'"(in_reply_to_account_id|spoiler_text|reblogs_count)"\s*:|"descendants"\s*:\s*\[\s*[{\]]',
    lambda node: "in_reply_to_id" in node,
    {
        "comment_id": "id",
        "parent_id": "in_reply_to_id",
        "time": "created_at",
        "author": "account.id account.acct account.username",
        "role": (lambda status: LEFT_OUT if status.get("reblog") else status.get(ROLE),),
        "count": "replies_count",
    },
    prepare=_prepare_mastodon,
    parentless_are_stories=True,
    left_out=("boost",),
    fetch="Fetch the context of each thread's first status, signed in to the server that it is on.",
)


# Bluesky: views of a post, with its replies and its parent in them, or listed as in a feed.


def _bluesky(*paths: str) -> str:
    return " ".join(view + path for path in paths for view in ("post.", "value.post.", ""))


def _is_bluesky_post(node: Node) -> bool:
    if "post" in node or "value" in node:
        return bool(at(node, "post", "uri") or at(node, "value", "post"))
    return "uri" in node and ("author" in node or "notFound" in node or "not_found" in node)


def _is_hidden(view: Node) -> bool:
    return bool(view.get("notFound") or view.get("not_found") or view.get("blocked"))


BLUESKY = Site(
    "Bluesky's JSON",
    r'"uri"\s*:\s*"at:\\?/\\?/',
    _is_bluesky_post,
    {
        "comment_id": _bluesky("uri"),
        "parent_id": _bluesky("record.reply.parent.uri") + " parent.post.uri parent.uri",
        "thread_id": _bluesky("record.reply.root.uri"),
        "time": _bluesky("record.createdAt", "indexedAt"),
        "author": _bluesky("author.did", "author.handle"),
        "role": (lambda view: STUB if _is_hidden(view) else 0,),
        "total": (lambda view: int(_is_hidden(view)),),
        "count": _bluesky("replyCount"),
    },
    replies=frozenset({"replies"}),
    beside=frozenset({"parent"}),
    # A hidden post under no other does not say what it answers.
    prepare=lambda node: {} if _is_hidden(node) else node,
    parentless_are_stories=True,
    fetch="Fetch getPostThread for each thread's first post with depth=1000, as the default is 6.",
)


# YouTube: pages of top-level comments, each with a few of its replies, and pages of replies.


def _prepare_youtube(page: Node) -> Node:
    """A page that has a next one leaves a stub, which the video's last page cancels."""
    tops = [each for each in _objects(page.get("items")) if at(each, "snippet", "topLevelComment")]
    videos = {str(at(each, "snippet", "videoId")) for each in tops}
    if len(videos) != 1 or (video := videos.pop()) == "None":
        return page
    role = STUB if page.get("nextPageToken") else CONTEXT
    return page | {ROLE: [{"id": f"after {video}", "snippet": {"videoId": video}, ROLE: role}]}


_TOP = "snippet.topLevelComment."
_OF_COMMENTS = {"topLevelComment", "parentId", "authorDisplayName", "textDisplay", "textOriginal"}
YOUTUBE = Site(
    "YouTube's JSON",
    r'"(topLevelComment"\s*:|youtube#comment(Thread)?ListResponse)',
    lambda node: (
        type(node.get("snippet")) is dict
        and (ROLE in node or not _OF_COMMENTS.isdisjoint(node["snippet"]))
    ),
    {
        "comment_id": f"{_TOP}id id",
        "parent_id": "snippet.parentId",
        "thread_id": f"snippet.videoId {_TOP}snippet.videoId",
        "time": f"{_TOP}snippet.publishedAt snippet.publishedAt",
        "author": " ".join(
            f"{top}snippet.{name}"
            for name in ("authorChannelId.value", "authorDisplayName")
            for top in (_TOP, "")
        ),
        "role": (lambda comment: comment.get(ROLE),),
        "count": "snippet.totalReplyCount",
    },
    replies=frozenset({"replies"}),
    prepare=_prepare_youtube,
    fetch="Fetch every page of commentThreads, and each comment's replies by comments.list, and "
    "add those files.",
    caveat="YouTube files every reply under a top-level comment, whatever it answers. The models "
    "know of no such limit on depth, so their fits describe YouTube's filing as well as its users.",
)


# Tweets: by the API's version 2, in pages or one a line, or by version 1.1.


def _referenced(tweet: Node, kind: str) -> Any:
    if type(others := tweet.get("referenced_tweets")) is list:
        for each in others:
            if type(each) is dict and each.get("type") == kind:
                return each.get("id")
    return None


def _tweet_parent(tweet: Node) -> Any:
    names = "in_reply_to_status_id_str", "in_reply_to_status_id"
    if parent := _referenced(tweet, "replied_to") or _first(tweet, names):
        return parent
    opens = str(tweet.get("conversation_id") or tweet.get("id")) == str(tweet.get("id"))
    return None if opens or _referenced(tweet, "retweeted") else UNKNOWN


def _tweet_role(tweet: Node) -> int:
    if ROLE in tweet or tweet.get("type") in ("replied_to", "quoted", "retweeted"):
        return CONTEXT
    return LEFT_OUT if _referenced(tweet, "retweeted") or tweet.get("retweeted_status") else 0


def _prepare_tweets(page: Node) -> Node:
    if "includes" in page:
        for tweet in _objects(at(page, "includes", "tweets")):
            tweet[ROLE] = CONTEXT
    return page


_OF_TWEETS = {"text", "full_text", "conversation_id", "author_id", "in_reply_to_status_id"}
TWEETS = Site(
    "tweets",
    r'"(referenced_tweets|edit_history_tweet_ids|in_reply_to_(user|status)_id(_str)?)"\s*:',
    lambda node: (
        ("id" in node or "id_str" in node)
        and ("referenced_tweets" in node or not _OF_TWEETS.isdisjoint(node))
    ),
    {
        "comment_id": "id_str id",
        "parent_id": (_tweet_parent,),
        "thread_id": "conversation_id",
        "time": "created_at",
        "author": "author_id author.id user.id_str user.id",
        "role": (_tweet_role,),
        "count": "public_metrics.reply_count reply_count",
    },
    beside=frozenset({"referenced_tweets"}),
    prepare=_prepare_tweets,
    parentless_are_stories=True,
    left_out=("retweet",),
    fetch="Search for each conversation_id through all its pages, with `referenced_tweets` among "
    "the tweet.fields.",
)
