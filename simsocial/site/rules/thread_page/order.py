"""The order of a thread, and the walk down its page.

Each comment has a linked list of those that stand under it, which is kept sorted. So a vote moves
one comment, and a reader costs only what she reads. On a flat page all stand under the story.
"""

from simsocial.jit import inline, jit
from simsocial.site.engine.scores import wilson_bound
from simsocial.site.engine.state import Record
from simsocial.site.rules.thread_page.records import is_buried
from simsocial.streams import below, draw
from simsocial.structs import prefetch

ORDERS = ("oldest", "newest", "random", "top", "ratio", "wilson")
OLDEST, NEWEST, RANDOM, TOP, RATIO, WILSON = range(len(ORDERS))


@inline
def _standing(page: Record, comment: Record, number: int) -> float:
    ups = comment.ups + (comment.extra_vote > 0)
    downs = comment.downs + (comment.extra_vote < 0)
    if page.order == TOP:
        return float(comment.score)
    if page.order == RATIO:
        return ups / (ups + downs)
    if page.order == WILSON:
        return wilson_bound(float(ups), float(downs))
    return float(number if page.order == NEWEST else -number)


@inline
def _is_ahead(comments: Record, one: int, other: int) -> bool:
    """Ties go to the older."""
    ours, theirs = comments[one].standing, comments[other].standing
    return ours > theirs or (ours == theirs and one < other)


@inline
def _join(comments: Record, head: Record, earlier: int, later: int) -> None:
    """Make two comments neighbours in the list under `head`. 0 stands for either end."""
    if earlier:
        comments[earlier].next = later
    else:
        head.first = later
    if later:
        comments[later].previous = earlier
    else:
        head.last = earlier


@inline
def _insert_near(comments: Record, number: int, earlier: int, later: int) -> None:
    """Put a comment in its place, which is sought from the gap between two neighbours."""
    while earlier and _is_ahead(comments, number, earlier):
        earlier, later = comments[earlier].previous, earlier
    while later and _is_ahead(comments, later, number):
        earlier, later = later, comments[later].next
    head = comments[comments[number].under]
    _join(comments, head, earlier, number)
    _join(comments, head, number, later)


@jit
def _any_under(comments: Record, number: int, stop: int, key: int) -> int:
    """A uniform choice from the list under a comment, when those before `stop` are listed.

    A short list is walked. In a long one it is quicker to guess until a guess belongs to it.
    """
    head, guesses = comments[number], 0
    if head.listed * head.listed > 8 * (stop - number):
        while True:
            chosen = number + 1 + below(key, guesses, stop - number - 1)
            if comments[chosen].under == number:
                return chosen
            guesses += 1
    chosen = head.first
    for _ in range(below(key, 0, head.listed)):
        chosen = comments[chosen].next
    return chosen


@jit
def enter(page: Record, comments: Record, number: int) -> None:
    """List a comment that is in no list, with nothing under it yet."""
    comment = comments[number]
    comment.under = comment.parent if page.nested else 0
    comment.standing = _standing(page, comment, number)
    comment.first = comment.last = comment.listed = 0
    head = comments[comment.under]
    if page.order == RANDOM and head.listed:
        earlier = _any_under(comments, comment.under, number, comment.key)
        _join(comments, head, number, comments[earlier].next)
        _join(comments, head, earlier, number)
    elif page.order == NEWEST:
        _insert_near(comments, number, 0, head.first)
    else:
        _insert_near(comments, number, head.last, 0)
    head.listed += 1


@inline
def move(page: Record, comments: Record, number: int) -> None:
    """Give a comment the place that its votes now earn."""
    if page.order >= TOP:
        comment = comments[number]
        comment.standing = _standing(page, comment, number)
        _join(comments, comments[comment.under], comment.previous, comment.next)
        _insert_near(comments, number, comment.previous, comment.next)


@inline
def _open_list(page: Record, comments: Record, number: int, shuffle: int) -> int:
    """The first comment that a reader meets under this one, or 0.

    A random order is a shuffled ring that each reader enters at a place of her own.
    """
    head = comments[number]
    head.start = head.first
    if page.order == RANDOM and head.listed > 1:
        head.start = _any_under(comments, number, len(comments), draw(shuffle, number))
    return head.start


@inline
def _after(comments: Record, number: int) -> int:
    """The comment that follows this one and all that is under it, or 0."""
    while number:
        comment = comments[number]
        head = comments[comment.under]
        following = comment.next if comment.next else head.first
        if following != head.start:
            return following
        number = comment.under
    return 0


@jit
def show(page: Record, comments: Record, user: int, depth: int, shuffle: int) -> int:
    """Put the comments that a reader gets to in `page.shown`, and give how many they are.

    Her own are among them, but take none of her `depth`.
    """
    count, number = 0, _open_list(page, comments, 0, shuffle)
    while number and depth and count < len(page.shown):
        reply = 0
        prefetch(comments, comments[number].next)
        if not is_buried(page, comments[number]):
            page.shown[count] = number
            count += 1
            depth -= comments[number].author != user
            reply = _open_list(page, comments, number, shuffle)
        number = reply if reply else _after(comments, number)
    return count
