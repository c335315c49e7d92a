"""Reading a page, from its first place down."""

from simsocial.jit import inline, jit
from simsocial.site.engine.hooks import ON_VIEW, announce
from simsocial.site.engine.marks import DID, SEEN
from simsocial.site.engine.pages import PageState, first_place
from simsocial.site.engine.state import State
from simsocial.site.rules.attention import deepest_rank, is_skipped
from simsocial.site.rules.pages import fill_page
from simsocial.site.rules.reactions import (
    COMMENT,
    FURTHER,
    VOTE,
    act,
    may_comment,
    may_vote,
    react,
    wants,
)
from simsocial.site.rules.visits import reading_depth
from simsocial.site.rules.voting import glance, see


@inline
def count_impression(page: PageState, story: int, marks: int) -> bool:
    """Count a showing, unless the page hides what its reader has seen. Gives whether it does."""
    shown = not marks & SEEN * page.hides_seen
    page.impressions[story] += shown
    return shown


@inline
def browse(site: State, user: int, page: PageState) -> None:
    """Read a page as far as the present visit goes."""
    depth = reading_depth(site, page)
    if site.reactions.are_apart and not (page.skips | page.fill | site.split.on):
        _scan_then_react(site, user, page, page.top - first_place(page, depth), True)
    else:
        read(site, user, page, fill_page(site, page, user, deepest_rank(page, depth)), depth)


@inline
def read(site: State, user: int, page: PageState, count: int, depth: int) -> None:
    """Read `count` places of `site.shown`, as a reader of some depth."""
    if site.reactions.are_apart and not page.skips:
        _scan_then_react(site, user, page, count, False)
    else:
        _read_in_turn(site, user, page, count, depth)


@jit
def _read_in_turn(site: State, user: int, page: PageState, count: int, depth: int) -> None:
    """Decide on each story, and act, before the next. `User.read` has the same lines."""
    site.page, site.rank = page.number, 0
    site.work += count
    for story in site.shown[:count]:
        site.rank += 1
        if is_skipped(page, site.rank, depth):
            continue
        marks = see(site, user, story)
        site.rank -= not count_impression(page, story, marks)
        if not marks & SEEN:
            announce(site, ON_VIEW, user, story, marks)
            marks = react(site, VOTE, user, story, marks, False)
            marks = react(site, COMMENT, user, story, marks, False)
            for reaction in range(FURTHER, site.reactions.count):
                marks = react(site, reaction, user, story, marks, False)


@jit
def _scan_then_react(site: State, user: int, page: PageState, count: int, in_place: bool) -> None:
    """`_scan`, of which each case gets a loop of its own, since the stock one is far shorter."""
    site.page = page.number
    site.work += count
    if site.voting.formula.address:
        _scan(site, user, page, count, in_place, True)
    else:
        _scan(site, user, page, count, in_place, False)


@inline
def _scan(
    site: State, user: int, page: PageState, count: int, in_place: bool, by_formula: bool
) -> None:
    """Read as `_read_in_turn` does, where no decision bears on one about another story.

    Most views come to nothing. The loop that runs most only sets the others aside, and so has no
    branch that cannot be predicted. Lists change only after it, so one can be read `in_place`.
    """
    stories, place, step = (page.slots, page.top - 1, -1) if in_place else (site.shown, 0, 1)
    rank = views = found = 0
    for _ in range(count):
        story, place = stories[place], place + step
        marks = glance(site, user, story)
        rank += count_impression(page, story, marks)
        is_new = ~marks & SEEN
        views += is_new
        if not by_formula:
            may_act = may_vote(site, user, story)
        else:
            site.rank = rank
            may_act = is_new != 0 and wants(site, VOTE, user, story, marks, False)
            marks |= DID * may_act
        may_act |= may_comment(site, user, story)
        site.acts[found] = story << 5 | marks
        found += is_new & may_act
    site.users[user].views += views
    for i in range(found):
        story, marks = site.acts[i] >> 5, site.acts[i] & 31
        if marks & DID or (not by_formula and wants(site, VOTE, user, story, marks, True)):
            act(site, VOTE, user, story, marks)
            marks |= DID
        react(site, COMMENT, user, story, marks, True)
