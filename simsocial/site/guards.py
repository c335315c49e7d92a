"""The ways into the rules for Python users, who can name any story: each checks that it is open.

The kernel checks no index, so nothing else may be called with a number that a user chose.
"""

from simsocial.jit import inline, jit
from simsocial.site.engine.hooks import ON_VIEW, announce
from simsocial.site.engine.marks import DID, VOTED, mark
from simsocial.site.engine.state import State
from simsocial.site.rules import comments, reactions, reading, voting
from simsocial.site.rules.attention import deepest_rank
from simsocial.site.rules.friends import open_friends_page as open_friends_page
from simsocial.site.rules.pages import fill_page
from simsocial.site.rules.visits import reading_depth

NOT_OPEN = -1  # as marks it has every bit set, so the story counts as seen and voted on


@inline
def _is_open(site: State, story: int) -> bool:
    return site.first_open <= story < site.submitted


@inline
def _can_act(site: State, story: int) -> bool:
    return _is_open(site, story) and not site.locked


@jit
def marks_of(site: State, user: int, story: int) -> int:
    """A user's marks on a story, or none if it is not open."""
    return mark(site, site.stories[story], user, 0, 0) if _is_open(site, story) else 0


@jit
def open_page(site: State, user: int, page: int) -> tuple[int, int]:
    """Put what the present visit reads of a page in `site.shown`. Gives its length and depth."""
    depth = reading_depth(site, site.pages[page])
    return fill_page(site, site.pages[page], user, deepest_rank(site.pages[page], depth)), depth


@jit
def show(site: State, user: int, story: int, page: int) -> bool:
    """Count an impression. Gives whether the page does show the story."""
    if not _can_act(site, story):
        return False
    return reading.count_impression(site.pages[page], story, marks_of(site, user, story))


@jit
def see(site: State, user: int, story: int) -> int:
    """`voting.see`, or NOT_OPEN."""
    return voting.see(site, user, story) if _can_act(site, story) else NOT_OPEN


@jit
def after_view(site: State, user: int, story: int, page: int, rank: int) -> None:
    """Tell the rules of a first sight."""
    if _can_act(site, story):
        site.page, site.rank = page, rank
        announce(site, ON_VIEW, user, story, marks_of(site, user, story))


@jit
def wants(
    site: State, reaction: int, user: int, story: int, page: int, rank: int, did: int
) -> bool:
    """`reactions.wants`, or False. `did` has a bit for each reaction that she has had."""
    if not _is_open(site, story):
        return False
    before, site.page, site.rank = (site.page, site.rank), page, rank
    marks = marks_of(site, user, story) | DID * did
    wanted = reactions.wants(site, reaction, user, story, marks, False)
    site.page, site.rank = before
    return wanted


@jit
def act(site: State, reaction: int, user: int, story: int, page: int, rank: int, did: int) -> None:
    """`reactions.act`, for a reaction that a rule adds."""
    if _can_act(site, story):
        site.page, site.rank = page, rank
        reactions.act(site, reaction, user, story, marks_of(site, user, story) | DID * did)


@jit
def vote(site: State, user: int, story: int, page: int, rank: int) -> bool:
    """See a story and vote for it, unless she has. Gives whether she did."""
    if see(site, user, story) & VOTED:
        return False
    site.page, site.rank = page, rank
    voting.vote(site, user, story)
    return True


@jit
def reply(site: State, user: int, story: int, parent: int, page: int, rank: int) -> bool:
    """See a story and comment under a parent that it has, or ANY_PARENT. Gives whether she did."""
    if see(site, user, story) == NOT_OPEN:
        return False
    site.page, site.rank = page, rank
    comments.reply(site, user, story, parent)
    return True


@jit
def target_on_return(site: State, story: int, comment: int) -> int:
    """`comments.target_on_return`, or ANY_PARENT."""
    if not _is_open(site, story):
        return comments.ANY_PARENT
    return comments.target_on_return(site, story, comment)
