"""Reading comments and voting on them: one user at a time, and the bulk audience in rounds.

A reader upvotes in proportion to a comment's quality, and downvotes in proportion to the rest.
Herding multiplies the first by the weight of the score and divides the second by it, and
then scales each so that its sum over the scores that she sees is what it was. It moves votes
between comments, and adds none.
"""

import math

import numpy as np

from simsocial.jit import inline, jit
from simsocial.site.engine.distributions import pick
from simsocial.site.engine.state import Record, State
from simsocial.site.rules.exposure import views_of
from simsocial.site.rules.thread_page.order import move, show
from simsocial.site.rules.thread_page.records import comments_of, is_buried
from simsocial.streams import draw, exponential, normal, uniform
from simsocial.structs import prefetch

# For each place of the page: the factors on the chances of an upvote and a downvote.
SCALE = np.dtype([("up", "f8"), ("down", "f8")])

_NOBODY = -1
_VOTES_A_ROUND = 0.5  # the most that one comment expects in a round of a young thread
_GROWTH = 0.02  # a later round's share of the thread's readers so far
_MANY_VOTES = 20  # a round's count on one comment is then drawn at once, as a rounded normal


@inline
def weigh(page: Record, comment: Record) -> None:
    """Work out a comment's score. Scores of 3, 2, 1, 0 and -1 count as 3, 2, 1, 1/2 and 1/3."""
    score = comment.score = comment.ups - comment.downs + comment.extra_vote
    if page.herding:
        comment.weight = (score if score > 0 else 1 / (2 - score)) ** page.herding


@inline
def _sways(page: Record, comment: Record, time: float) -> bool:
    return page.herding != 0 and time >= comment.time + page.hidden_for


@inline
def _scale_by_depth(page: Record, comments: Record, count: int, user: int, time: float) -> None:
    """Set `page.scales` to the factors that conserve the votes of one who stops at each place."""
    liked = disliked = swayed_up = swayed_down = 0.0
    for place in range(count):
        comment = comments[page.shown[place]]
        if comment.author != user and _sways(page, comment, time):
            liked += comment.quality
            disliked += 1 - comment.quality
            swayed_up += comment.quality * comment.weight
            swayed_down += (1 - comment.quality) / comment.weight
        page.scales[place].up = liked / swayed_up if liked else 0.0
        page.scales[place].down = disliked / swayed_down if liked else 0.0


@inline
def _reader_key(site: State, key: int, user: int, story: int) -> int:
    return draw(draw(key, site.stories[story].occasion), user)


@jit
def show_to(site: State, user: int, story: int) -> int:
    """`show` for one reader, whose depth in a thread is the same whenever she comes."""
    page = site.thread_page
    depth = pick(page.depth, uniform(_reader_key(site, page.depth_key, user, story), 0))
    shuffle = _reader_key(site, page.shuffle_key, user, story)
    count = show(page, comments_of(site, story), user, depth, shuffle)
    site.work += count
    return count


@jit
def read_thread(site: State, user: int, story: int) -> None:
    """A user reads the page as it stood when she opened it, and votes."""
    page, comments, count = site.thread_page, comments_of(site, story), show_to(site, user, story)
    tastes = _reader_key(site, page.tastes_key, user, story)
    if page.herding:
        _scale_by_depth(page, comments, count, user, site.now)
    for number in page.shown[:count]:
        comment = comments[number]
        if comment.author == user:
            continue
        comment.readings += 1
        up = page.upvote_chance * comment.quality
        down = page.downvote_chance * (1 - comment.quality)
        if _sways(page, comment, site.now):
            up *= page.scales[count - 1].up * comment.weight
            down *= page.scales[count - 1].down / comment.weight
        taste = uniform(tastes, number)
        if taste < up or 1 - taste < down:
            comment.ups += taste < up
            comment.downs += taste >= up
            weigh(page, comment)
            move(page, comments, number)


@inline
def new_bulk_readers(site: State, story: int) -> float:
    """The audience's expected readers of a thread since it was last settled."""
    page, thread = site.thread_page, site.thread_page.threads[story]
    views = views_of(site, story) - site.stories[story].views - thread.bulk_views
    commenters = site.stories[story].bulk_commenters - thread.bulk_commenters
    return page.is_there * (page.open_chance * views + (1 - page.open_chance) * commenters)


@jit
def settle(site: State, story: int) -> None:
    """Play those readers, as if they had come evenly. Those of one round see the same page."""
    if not len(site.audience.exposures):
        return
    page, thread = site.thread_page, site.thread_page.threads[story]
    readers = left = new_bulk_readers(site, story)
    keenest = max(page.upvote_chance, page.downvote_chance, 0.01)
    while left > 0:
        size = min(left, max(_VOTES_A_ROUND / keenest, _GROWTH * thread.bulk_readers))
        if thread.count:
            time = site.now - (site.now - thread.settled_at) * (left - size / 2) / readers
            _play_round(site, story, size, time)
        thread.bulk_readers += size
        left -= size
    thread.bulk_views = views_of(site, story) - site.stories[story].views
    thread.bulk_commenters, thread.settled_at = site.stories[story].bulk_commenters, site.now


@jit
def _play_round(site: State, story: int, readers: float, time: float) -> None:
    """Move each comment's two Poisson processes on by the votes that it expects."""
    page, thread = site.thread_page, site.thread_page.threads[story]
    comments = comments_of(site, story)
    thread.rounds += 1
    shuffle = _reader_key(site, page.shuffle_key, -thread.rounds, story)
    for number in range(min(len(comments), 2 * len(page.shares))):
        prefetch(comments, number)  # the walk would wait for each in turn
    count = show(page, comments, _NOBODY, len(page.shares), shuffle)
    if page.herding:
        _scale_by_depth(page, comments, count, _NOBODY, time)
    further = scaled_up = scaled_down = 0.0  # the readers who go past a place, plain and scaled
    for place in range(count - 1, -1, -1):
        number, reach = page.shown[place], readers * page.shares[place]
        comment, up, down = comments[number], reach, reach
        if page.herding:
            scaled_up += (reach - further) * page.scales[place].up
            scaled_down += (reach - further) * page.scales[place].down
            further = reach
            if _sways(page, comment, time):
                up, down = scaled_up * comment.weight, scaled_down / comment.weight
        up = min(up * page.upvote_chance * comment.quality, reach)
        down = min(down * page.downvote_chance * (1 - comment.quality), reach - up)
        if up < comment.until_up and down < comment.until_down:
            comment.until_up -= up
            comment.until_down -= down
        else:
            reach *= _cast_votes(page, comment, up, down)
            weigh(page, comment)
            move(page, comments, number)
        comment.bulk_readings += reach
    site.work += count


@jit
def _cast_votes(page: Record, comment: Record, up: float, down: float) -> float:
    """Play a round in which it expects these votes. Gives the share that it lasted unburied."""
    if up + down > _MANY_VOTES and comment.score - 2 * down - _MANY_VOTES >= page.bury_below:
        comment.ups, comment.until_up = _at_once(
            page, comment, comment.ups, up - comment.until_up, 1
        )
        comment.downs, comment.until_down = _at_once(
            page, comment, comment.downs, down - comment.until_down, -1
        )
        return 1.0
    left = 1.0
    while not is_buried(page, comment):
        to_up, to_down = comment.until_up / up, comment.until_down / down
        step = min(to_up, to_down, left)
        comment.until_up -= step * up
        comment.until_down -= step * down
        left -= step
        if step == to_up:
            comment.ups += 1
            comment.score += 1
            comment.until_up = gap(page, comment, comment.ups)
        elif step == to_down:
            comment.downs += 1
            comment.score -= 1
            comment.until_down = gap(page, comment, -comment.downs)
        else:
            break
    return 1 - left


@jit
def _at_once(
    page: Record, comment: Record, votes: int, overdue: float, sign: int
) -> tuple[int, float]:
    """Count the votes of a process that has run past its next. Gives them, and the next gap."""
    if overdue > _MANY_VOTES:
        error = normal(draw(page.many_votes_key, comment.key), sign * votes)
        votes += 1 + max(int(0.5 + overdue + math.sqrt(overdue) * error), 0)
        return votes, gap(page, comment, sign * votes)
    while overdue >= 0:
        votes += 1
        overdue -= gap(page, comment, sign * votes)
    return votes, -overdue


@inline
def gap(page: Record, comment: Record, votes: int) -> float:
    """The gap that follows a comment's upvote of this number, or its downvote of minus that."""
    return exponential(draw(page.gaps_key, comment.key), votes)
