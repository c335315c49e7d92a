"""Comments: who writes one, where it goes, and who comes back."""

import math

import numpy as np

from simsocial.jit import inline, jit
from simsocial.site.kernel.calendar import add_appointment
from simsocial.site.kernel.friends import fans_of, tell_fans
from simsocial.site.kernel.logs import add_row
from simsocial.site.kernel.pools import doubled
from simsocial.site.kernel.state import Record, State
from simsocial.site.kernel.votes import tastes
from simsocial.streams import draw, normal, uniform
from simsocial.threads.attachment import attach, choose_parent, open_thread

ANY_PARENT = -1  # leave the choice to the thread model

# The decisions that hang on one comment.
_PARENT, _RETURNS, _DELAY, _NOTIFIED = range(4)


@inline
def wants_to_comment(site: State, user: int, story: int, voted: bool) -> bool:
    """Whether a user comments at first sight."""
    return tastes(site, user, story)[1] < site.comment_chance[int(voted)]


@inline
def _comment_key(site: State, story: Record, comment: int) -> int:
    return draw(draw(site.comments_key, story.occasion), comment)


@jit
def _nodes(site: State, story: Record) -> Record:
    return site.threads.items[story.thread : story.thread + (1 << story.thread_order)]


@jit
def reply(site: State, user: int, story_id: int, target: int) -> None:
    """Add a comment that answers node `target` of the story's thread, or ANY_PARENT."""
    story, rule = site.stories[story_id], site.tree
    count = story.comments
    if count + 2 > 1 << story.thread_order:
        _lengthen_thread(site, story)
    nodes, key = _nodes(site, story), _comment_key(site, story, count + 1)
    if not count:
        open_thread(rule, nodes, story.submitter)
    if target == ANY_PARENT:
        target = choose_parent(rule, nodes, count, user, draw(key, _PARENT))
    parent = target
    while nodes[parent].depth >= site.max_depth:
        parent = nodes[parent].parent
    attach(rule, nodes, count, parent, user)
    story.comments += 1
    site.users[user].comments += 1

    log = site.comments
    row = add_row(log, site.now, story_id, user)
    log.comment[row], log.parent[row] = count + 1, parent

    answered = nodes[target].author
    if target and answered != user and uniform(key, _RETURNS) < site.return_chance:
        time = site.now + site.return_median * math.exp(site.return_sigma * normal(key, _DELAY))
        if time < story.submitted_at + site.lifetime:
            add_appointment(site.calendar, time, answered, story_id, count + 1)
    if site.shows_comments and not site.well_mixed:
        tell_fans(site, fans_of(site, user), story_id, 0)


@inline
def target_on_return(site: State, story: int, comment: int) -> int:
    """What an author answers when she comes back because of the reply numbered `comment`."""
    key = _comment_key(site, site.stories[story], comment)
    return comment if uniform(key, _NOTIFIED) < site.notifications else ANY_PARENT


@inline
def _lengthen_thread(site: State, story: Record) -> None:
    used = 1 << story.thread_order if story.thread_order else 0
    story.thread, story.thread_order = doubled(site.threads, story.thread, story.thread_order, used)
    for i in range(used, 1 << story.thread_order):
        site.threads.items[story.thread + i] = site.blank_node[0]


@jit
def replay_threads(site: State) -> None:
    """Work out the open threads' weights again, after the thread model has changed."""
    for story in site.stories[site.first_open : site.submitted]:
        if story.comments:
            nodes = _nodes(site, story)
            old = nodes.copy()
            for i in range(len(nodes)):
                nodes[i] = site.blank_node[0]
            open_thread(site.tree, nodes, story.submitter)
            for count in range(story.comments):
                attach(site.tree, nodes, count, old[count + 1].parent, old[count + 1].author)


@jit
def measure_threads(site: State, start: int, stop: int) -> None:
    """Record the depth, width and commenters of some open stories' threads."""
    for story in site.stories[start:stop]:
        if story.comments:
            comments = _nodes(site, story)[1 : story.comments + 1]
            levels = np.zeros(story.comments + 1, np.int32)
            story.commenters = 0
            for comment in comments:
                levels[comment.depth] += 1
                story.thread_depth = max(story.thread_depth, comment.depth)
                story.thread_width = max(story.thread_width, levels[comment.depth])
                story.commenters += not site.users[comment.author].counted
                site.users[comment.author].counted = True
            for comment in comments:
                site.users[comment.author].counted = False
