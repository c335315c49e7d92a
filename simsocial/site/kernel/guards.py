"""The ways in for Python users, who can name any story: each checks that it is open."""

from simsocial.jit import inline, jit
from simsocial.site.kernel import comments, votes
from simsocial.site.kernel.marks import mark
from simsocial.site.kernel.state import State

NOT_OPEN = -1  # as marks it has every bit set, so the story counts as seen and voted on


@inline
def _is_open(site: State, story: int) -> bool:
    return site.first_open <= story < site.submitted


@jit
def marks_of(site: State, user: int, story: int) -> int:
    """A user's marks on a story, or none if it is not open."""
    return mark(site, site.stories[story], user, 0, 0) if _is_open(site, story) else 0


@jit
def see(site: State, user: int, story: int) -> int:
    """`votes.see`, or NOT_OPEN."""
    return votes.see(site, user, story) if _is_open(site, story) else NOT_OPEN


@jit
def wants_to_vote(site: State, user: int, story: int) -> bool:
    """`votes.wants_to_vote`, or False."""
    marks = marks_of(site, user, story)
    return _is_open(site, story) and votes.wants_to_vote(site, user, story, marks)


@jit
def wants_to_comment(site: State, user: int, story: int, voted: bool) -> bool:
    """`comments.wants_to_comment`, or False."""
    return _is_open(site, story) and comments.wants_to_comment(site, user, story, voted)
