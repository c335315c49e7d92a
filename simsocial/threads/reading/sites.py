"""What each site calls the parts of a post in its JSON, and its quirks."""

import dataclasses
from typing import Any

from simsocial.threads.reading.any_site import ANY, nested_by_depth
from simsocial.threads.reading.posts import CONTEXT, LEFT_OUT, STAND_IN, STORY, STUB, UNKNOWN
from simsocial.threads.reading.site import (
    ROLE,
    STORY_ID,
    Node,
    Site,
    at,
    first_of,
    length_of,
    objects_in,
    whole,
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
    if "kind" not in node and "id" in node and ("link_id" in node or "num_comments" in node):
        node = {"kind": "t1" if "link_id" in node else "t3", "data": node}  # saved unwrapped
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
    prepare=lambda node: nested_by_depth(node | {ROLE: STORY}) if "short_id" in node else node,
    fetch="Fetch each story's own /s/ID.json.",
)


# Discourse: a topic with a page of its posts, which are numbered from 1, the story.


def _discourse_role(post: Node) -> int:
    if "post_stream" in post or whole(post["post_number"]) == 1:
        return STORY
    return LEFT_OUT if whole(post.get("post_type")) == 3 else 0


def _discourse_id(post: Node) -> Any:
    if "post_stream" in post:
        posts = objects_in(at(post, "post_stream", "posts"))
        return post.get("id", posts[0].get("topic_id") if posts else None)
    return post.get("topic_id") if whole(post["post_number"]) == 1 else post["post_number"]


def _discourse_parent(post: Node) -> Any:
    return None if whole(number := post.get("reply_to_post_number")) == 1 else number


def _prepare_discourse(node: Node) -> Node:
    """A topic lists all its posts. A post on its own shows by its number how many came before."""
    posts = length_of(at(node, "post_stream", "stream")) or first_of(
        node, ("posts_count", "post_number")
    )
    if "post_stream" in node:  # the topic itself is the story
        node["posts"] = [
            post
            for post in objects_in(at(node, "post_stream", "posts"))
            if whole(post.get("post_number")) != 1
        ]
    return node | {"total": count - 1} if (count := whole(posts)) else node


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
    ancestors, descendants = objects_in(node.get("ancestors")), objects_in(node.get("descendants"))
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
    tops = [
        each for each in objects_in(page.get("items")) if at(each, "snippet", "topLevelComment")
    ]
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
    if parent := _referenced(tweet, "replied_to") or first_of(tweet, names):
        return parent
    opens = str(tweet.get("conversation_id") or tweet.get("id")) == str(tweet.get("id"))
    return None if opens or _referenced(tweet, "retweeted") else UNKNOWN


def _tweet_role(tweet: Node) -> int:
    if ROLE in tweet or tweet.get("type") in ("replied_to", "quoted", "retweeted"):
        return CONTEXT
    return LEFT_OUT if _referenced(tweet, "retweeted") or tweet.get("retweeted_status") else 0


def _prepare_tweets(page: Node) -> Node:
    if "includes" in page:
        for tweet in objects_in(at(page, "includes", "tweets")):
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
