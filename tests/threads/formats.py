"""Threads written as each site gives them, by its own documentation."""

from datetime import UTC, datetime
from email.utils import format_datetime
from typing import NamedTuple

AUTHORS = ("ash", "birch", "cedar")


class Post(NamedTuple):
    story: int
    number: int
    parent: int | None
    replies: list

    @property
    def id(self):
        return self.story + self.number

    @property
    def parent_id(self):
        return None if self.parent is None else self.story + self.parent

    @property
    def time(self):
        return 1_600_000_000 + 60 * self.number

    @property
    def date(self):
        return datetime.fromtimestamp(self.time, UTC).isoformat().replace("+00:00", ".000Z")

    @property
    def author(self):
        return AUTHORS[self.number % 3]

    @property
    def all(self):
        """It and all under it, as a page shows them."""
        return [self, *(post for reply in self.replies for post in reply.all)]


def stories(vectors, first=1):
    """A story for each parent vector. Replies are listed newest first, and ids have 19 digits."""
    found = []
    for thread, vector in enumerate(vectors, first):
        posts = [Post(10**18 + 10**6 * thread, 0, None, [])]
        for number, parent in enumerate(map(int, vector), 1):
            posts.append(Post(posts[0].story, number, parent, []))
            posts[parent].replies.insert(0, posts[-1])
        found.append(posts[0])
    return found


def listing(things):
    return {"kind": "Listing", "data": {"after": None, "children": things}}


def reddit_comment(post):
    replies = listing([*map(reddit_comment, post.replies)]) if post.replies else ""
    data = {
        "id": f"{post.id:x}",
        "name": f"t1_{post.id:x}",
        "parent_id": f"t{1 if post.parent else 3}_{post.parent_id:x}",
        "link_id": f"t3_{post.story:x}",
        "author": post.author,
        "created_utc": float(post.time),
        "all_awardings": [{"id": "award", "count": 1}],
        "replies": replies,
    }
    return {"kind": "t1", "data": data}


def reddit(story):
    data = {"id": f"{story.id:x}", "num_comments": len(story.all) - 1, "subreddit": "bread"}
    return [listing([{"kind": "t3", "data": data}]), listing([*map(reddit_comment, story.replies)])]


def algolia(post):
    return {
        "id": post.id,
        "type": "comment" if post.number else "story",
        "author": post.author,
        "created_at": post.date,
        "created_at_i": post.time,
        "parent_id": post.parent_id,
        "story_id": post.story,
        "options": [],
        "children": [*map(algolia, post.replies)],
    }


def firebase_item(post):
    item = {"id": post.id, "by": post.author, "time": post.time}
    if post.replies:
        item["kids"] = [reply.id for reply in post.replies]
    if post.number:
        return item | {"type": "comment", "parent": post.parent_id}
    return item | {"type": "story", "descendants": len(post.all) - 1}


def firebase_tree(post):
    return firebase_item(post) | {"kids": [*map(firebase_tree, post.replies)]}


def lobsters(story, parents=True):
    depths = {0: 0}
    comments = []
    for post in story.all[1:]:
        depths[post.number] = depths[post.parent] + 1
        comment = {"short_id": f"{post.id:x}", "created_at": post.date}
        if parents:
            above = f"{post.parent_id:x}" if post.parent else None
            comment |= {"parent_comment": above, "commenting_user": post.author}
        else:
            user = {"username": post.author, "created_at": story.date}
            comment |= {"indent_level": depths[post.number], "commenting_user": user}
        comments.append(comment)
    counts = {"comment_count": len(comments), "submitter_user": story.author}
    return {"short_id": f"{story.id:x}", **counts, "comments": comments}


def discourse(story, page=slice(None)):
    topic = story.id // 10**6 % 10_000 + 1  # small, so that some post has the same number
    posts = [
        {
            "id": post.id,
            "topic_id": topic,
            "post_number": post.number + 1,
            "post_type": 1,
            "reply_to_post_number": post.parent + 1 if post.parent or post.number == 2 else None,
            "username": post.author,
            "created_at": post.date,
        }
        for post in sorted(story.all, key=lambda post: post.number)
    ]
    return {
        "post_stream": {"posts": posts[page], "stream": [post["id"] for post in posts]},
        "id": topic,
        "category_id": 4,
        "suggested_topics": [{"id": 999, "posts_count": 5}],
    }


def status(post):
    return {
        "id": str(post.id),
        "created_at": post.date,
        "in_reply_to_id": post.parent_id and str(post.parent_id),
        "in_reply_to_account_id": None if post.parent is None else AUTHORS[post.parent % 3],
        "replies_count": len(post.replies),
        "reblog": None,
        "account": {"id": post.author},
    }


def mastodon(post, ancestors=()):
    return {"ancestors": [*map(status, ancestors)], "descendants": [*map(status, post.all[1:])]}


def uri(number):
    return f"at://did:plc:a/app.bsky.feed.post/{number}"


def post_view(post):
    record = {"createdAt": post.date}
    if post.number:
        record["reply"] = {"root": {"uri": uri(post.story)}, "parent": {"uri": uri(post.parent_id)}}
    fields = {"author": {"did": post.author}, "replyCount": len(post.replies)}
    return {"uri": uri(post.id), "record": record, **fields}


def thread_view(post, depth=1000):
    view = {"$type": "app.bsky.feed.defs#threadViewPost", "post": post_view(post)}
    return view | ({"replies": [thread_view(r, depth - 1) for r in post.replies]} if depth else {})


def youtube_comment(post):
    snippet = {"authorChannelId": {"value": post.author}, "publishedAt": post.date}
    snippet |= {"textDisplay": ""} | ({"parentId": f"U{post.parent_id}"} if post.parent else {})
    return {"kind": "youtube#comment", "id": f"U{post.id}", "snippet": snippet}


def youtube(tops, replies=5, **page):
    items = [
        {
            "kind": "youtube#commentThread",
            "id": f"U{top.id}",
            "snippet": {
                "videoId": f"v{top.story}",
                "topLevelComment": youtube_comment(top),
                "totalReplyCount": len(top.replies),
            },
            "replies": {"comments": [*map(youtube_comment, top.replies[:replies])]},
        }
        for top in tops
    ]
    return {"kind": "youtube#commentThreadListResponse", "items": items, **page}


def tweet(post):
    others = [{"type": "quoted", "id": "7"}]
    others += [{"type": "replied_to", "id": str(post.parent_id)}] if post.number else []
    return {
        "id": str(post.id),
        "conversation_id": str(post.story),
        "author_id": post.author,
        "created_at": post.date,
        "referenced_tweets": others,
        "public_metrics": {"reply_count": len(post.replies)},
    }


def old_tweet(post):
    return {
        "id": post.id,
        "created_at": datetime.fromtimestamp(post.time, UTC).strftime("%a %b %d %X +0000 %Y"),
        "in_reply_to_status_id": post.parent_id,
        "in_reply_to_user_id": None,
        "user": {"id_str": post.author},
    }


def scraped(post):
    """With no ids at all."""
    node = {"user": {"name": post.author}, "timestamp": post.time}
    replies = [*map(scraped, post.replies)]
    if not post.number:
        return node | {"title": "Bread", "comments": replies}
    return node | ({"replies": replies} if replies else {})


def keyed(post):
    """With ids that start again in each thread."""
    replies = {str(reply.number): keyed(reply) for reply in post.replies}
    node = {"author": post.author, "created": post.time}
    return node | ({"replies": replies} if post.number else {"sid": post.id, "comments": replies})


def message(own, sender="ash", minute=0, subject="Bread", body="Text", **headers):
    date = format_datetime(datetime.fromtimestamp(1_600_000_000 + 60 * minute, UTC))
    lines = [f"From: {sender}@example.org", f"Date: {date}", f"Subject: {subject}"]
    lines.append(f"Message-ID: <{own}@x>")
    for name, ids in headers.items():
        lines.append(f"{name.replace('_', '-')}: " + "\n ".join(f"<{each}@x>" for each in ids))
    return "\n".join([*lines, "", body, ""])


def mbox(messages):
    return "\n".join(f"From a@example.org Fri May  1 10:00:00 2020\n{each}" for each in messages)


def mails(post, ancestors=()):
    headers = {"In_Reply_To": ancestors[-1:], "References": ancestors} if ancestors else {}
    yield message(post.id, post.author, post.number, **headers)
    for reply in post.replies:
        yield from mails(reply, (*ancestors, post.id))


DOCUMENTS = {
    "reddit": reddit,
    "algolia": algolia,
    "firebase, nested": firebase_tree,
    "firebase, by id": lambda story: {str(post.id): firebase_item(post) for post in story.all},
    "firebase, beside the story": lambda story: {
        "post": firebase_item(story),
        "comments": [*map(firebase_item, story.all[1:])],
    },
    "lobsters": lobsters,
    "lobsters, indented": lambda story: lobsters(story, parents=False),
    "discourse": discourse,
    "mastodon's context": mastodon,
    "mastodon's statuses": lambda story: [*map(status, story.all)],
    "bluesky": lambda story: {"thread": thread_view(story)},
    "bluesky's list": lambda story: {"posts": [*map(post_view, story.all)]},
    "bluesky, version 2": lambda story: {
        "thread": [{"uri": uri(post.id), "value": {"post": post_view(post)}} for post in story.all]
    },
    "tweets": lambda story: {"data": [*map(tweet, story.all)], "meta": {"result_count": 1}},
    "tweets, version 1": lambda story: [*map(old_tweet, story.all)],
    "scraped": scraped,
    "keyed": keyed,
}
"""For each form, the JSON of one thread."""
