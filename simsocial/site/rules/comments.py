"""Comments: who writes one, where it goes, and who comes back."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import inline, invoke, jit
from simsocial.scenario.stories import Comments
from simsocial.site.engine.calendar import add_appointment
from simsocial.site.engine.formula import Formula, evaluate
from simsocial.site.engine.hooks import ON_COMMENT, announce
from simsocial.site.engine.logs import add_row
from simsocial.site.engine.marks import DID, VOTED, mark
from simsocial.site.engine.pools import Pool, doubled, give_back
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import Record, State
from simsocial.site.rules.exposure import plan_afresh
from simsocial.site.rules.friends import tell_fans
from simsocial.site.rules.promoting import promote_by_formula
from simsocial.site.rules.rule import HOLDS, Columns, Rule, RuleState, Setup
from simsocial.streams import draw, normal, uniform
from simsocial.threads import attachment
from simsocial.threads.attachment import (
    NODE,
    attach,
    choose_parent,
    open_thread,
    prefetch_parent,
    rule_for,
)

ANY_PARENT = -1  # leave the choice to the thread model

_COMMENTS = Purpose("audience", "comments")
_PARENT, _RETURNS, _DELAY, _NOTIFIED = map(_COMMENTS.draw, range(4))


class Threads(Pool):
    items: Annotated[NDArray, NODE]


class Discussion(RuleState):
    formula: Formula
    chances: Annotated[NDArray, np.float64]  # of a non-voter, and of a voter
    tree: Annotated[NDArray, attachment.RULE]
    first_factor: float
    return_chance: float
    return_median: float
    return_sigma: float
    notifications: float
    max_depth: int
    key: int
    threads: Threads
    blank_node: Annotated[NDArray, NODE]
    choose_on_page: int  # these three are addresses in thread_page/rule.py, or 0 without the page
    add_to_page: int
    close_page: int

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.key, self.blank_node = _COMMENTS.key(setup.seeds), np.zeros(1, NODE)
        self.threads = Threads(NODE, min(len(setup.state.comments.time), 2**20))

    def enter_phase(self, setup: Setup) -> None:
        comments = setup.scenario.comments
        self.update(
            formula=setup.compile("users.comment_chance"),
            chances=np.array([comments.reader_chance, comments.voter_chance], float),
            tree=rule_for(comments.tree),
            first_factor=comments.first_factor,
            return_chance=comments.return_chance,
            return_median=comments.return_delay.median,
            return_sigma=comments.return_delay.sigma,
            notifications=comments.notifications,
            max_depth=comments.max_depth or 2**62,
        )
        if setup.phase and setup.changed(lambda scenario: scenario.comments.tree):
            _replay_threads(setup.state)

    def columns(self, site: State) -> Columns:
        _measure_threads(site, site.first_open, site.submitted)
        names = ("thread_depth", "thread_width", "commenters")
        return {name: site.stories[name][: site.submitted].astype(np.int64) for name in names}


@inline
def comment_chance(site: State, user: int, story: int, marks: int, stock: bool) -> float:
    """The chance that a user comments at first sight. With `stock`, there is no formula."""
    chance = site.discussion.chances[int(marks & DID != 0)]
    if not stock and site.discussion.formula.address:
        chance = evaluate(site, site.discussion.formula, story, user, marks)
    if site.discussion.first_factor < 1 and not site.stories[story].comments:
        chance *= site.discussion.first_factor
    return chance * site.stories[story].discussion


@inline
def comment(site: State, user: int, story: int) -> None:
    """Comment at first sight."""
    site.stories[story].bulk_commenters += user >= len(site.users)
    reply(site, user, story, ANY_PARENT)


@inline
def _comment_key(site: State, story: Record, comment: int) -> int:
    return draw(draw(site.discussion.key, story.occasion), comment)


@jit
def _nodes(site: State, story: Record) -> Record:
    return site.discussion.threads.items[story.thread : story.thread + (1 << story.thread_order)]


@jit
def parent_by_tree(site: State, user: int, story_id: int, key: int) -> int:
    """The node that the thread model has a user answer. Nothing is changed."""
    story = site.stories[story_id]
    return choose_parent(site.discussion.tree, _nodes(site, story), story.comments, user, key)


@jit
def reply(site: State, user: int, story_id: int, target: int) -> None:
    """Add a comment that answers node `target` of the story's thread, or ANY_PARENT."""
    story, rule = site.stories[story_id], site.discussion.tree
    count = story.comments
    if count + 2 > 1 << story.thread_order:
        _lengthen_thread(site, story)
    nodes, key = _nodes(site, story), _comment_key(site, story, count + 1)
    if not count:
        open_thread(rule, nodes, story.submitter)
    if target == ANY_PARENT:
        target = parent_by_tree(site, user, story_id, draw(key, _PARENT))
        if target and site.discussion.choose_on_page:
            target = int(invoke(site.discussion.choose_on_page, (site, user, story_id, target)))
    parent = target
    while nodes[parent].depth >= site.discussion.max_depth:
        parent = nodes[parent].parent
    attach(rule, nodes, count, parent, user)
    story.comments += 1
    prefetch_parent(rule, nodes, count + 1, draw(_comment_key(site, story, count + 2), _PARENT))
    if not count and site.discussion.first_factor < 1 and not site.audience.chances_vary:
        plan_afresh(site, story_id)

    log = site.comments
    row = add_row(log, site.now, story_id, user)
    log.comment[row], log.parent[row] = count + 1, parent
    if site.discussion.add_to_page:
        invoke(site.discussion.add_to_page, (site, user, story_id, parent))

    answered = nodes[target].author
    if target and answered != user and uniform(key, _RETURNS) < site.discussion.return_chance:
        factor = math.exp(site.discussion.return_sigma * normal(key, _DELAY))
        time = site.now + site.discussion.return_median * factor
        if time < story.submitted_at + site.lifetime:
            add_appointment(site.calendar, time, answered, story_id, count + 1)
    marks = 0
    if user < len(site.users):
        site.users[user].comments += 1
        if site.friends.shows_comments:
            tell_fans(site, user, story_id)
        if len(site.hooks[ON_COMMENT].addresses):
            marks = mark(site, story, user, 0, 0)
    announce(site, ON_COMMENT, user, story_id, marks | DID * (marks & VOTED != 0))
    promote_by_formula(site, story_id)


@inline
def target_on_return(site: State, story: int, comment: int) -> int:
    """What an author answers when she comes back because of the reply numbered `comment`."""
    key = _comment_key(site, site.stories[story], comment)
    return comment if uniform(key, _NOTIFIED) < site.discussion.notifications else ANY_PARENT


@inline
def _lengthen_thread(site: State, story: Record) -> None:
    used = 1 << story.thread_order if story.thread_order else 0
    story.thread, story.thread_order = doubled(
        site.discussion.threads, story.thread, story.thread_order, used
    )
    for i in range(used, 1 << story.thread_order):
        site.discussion.threads.items[story.thread + i] = site.discussion.blank_node[0]


@jit
def _replay_threads(site: State) -> None:
    """Work out the open threads' weights again, after the thread model has changed."""
    for story in site.stories[site.first_open : site.submitted]:
        if story.comments:
            nodes = _nodes(site, story)
            old = nodes.copy()
            for i in range(len(nodes)):
                nodes[i] = site.discussion.blank_node[0]
            open_thread(site.discussion.tree, nodes, story.submitter)
            for count in range(story.comments):
                attach(
                    site.discussion.tree, nodes, count, old[count + 1].parent, old[count + 1].author
                )


@jit
def _measure_threads(site: State, start: int, stop: int) -> None:
    """Record the depth, width and commenters of some open stories' threads."""
    for story in site.stories[start:stop]:
        if story.comments:
            comments = _nodes(site, story)[1 : story.comments + 1]
            levels = np.zeros(story.comments + 1, np.int32)
            story.commenters = story.bulk_commenters
            for comment in comments:
                levels[comment.depth] += 1
                story.thread_depth = max(story.thread_depth, comment.depth)
                story.thread_width = max(story.thread_width, levels[comment.depth])
                if comment.author < len(site.users):
                    story.commenters += not site.users[comment.author].counted
                    site.users[comment.author].counted = True
            for comment in comments:
                if comment.author < len(site.users):
                    site.users[comment.author].counted = False


@inline
def close_thread(site: State, story_id: int) -> None:
    """Measure a closing story's thread, and give back its memory."""
    story = site.stories[story_id]
    _measure_threads(site, story_id, story_id + 1)
    give_back(site.discussion.threads, story.thread, story.thread_order)
    if site.discussion.close_page:
        invoke(site.discussion.close_page, (site, story_id))


_KEYS = [f"comments.{key}" for key in Comments.model_fields if key != "page"]
RULE = Rule("discussion", dict.fromkeys([*_KEYS, "users.comment_chance"], HOLDS), Discussion)
