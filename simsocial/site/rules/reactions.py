"""What a reader does at first sight. Every reaction is decided here, for all who read.

She may vote, then comment, and then have the reactions that other rules add.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from simsocial.jit import address_of, inline, invoke
from simsocial.site.engine.hooks import ON_VIEW, VOTE_CHANCE
from simsocial.site.engine.marks import DID
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import State
from simsocial.site.rules.comments import comment, comment_chance
from simsocial.site.rules.rule import Columns, Rule, RuleState, Setup
from simsocial.site.rules.voting import TASTES, taste_bound, tastes, vote, vote_chance
from simsocial.streams import draw, uniform
from simsocial.structs import Setting, Struct

STOCK_REACTIONS = ("vote", "comment")
VOTE, COMMENT, FURTHER = range(3)

_TASTES = Purpose("audience", "further tastes")


class Further(Struct):
    """A reaction that a rule adds."""

    chance: int  # addresses
    act: int
    key: int
    counts: Annotated[NDArray, np.int64]  # by story


class Reactions(RuleState):
    further: list[Further]
    count: Setting[int]
    are_apart: Setting[bool]  # if so, her decisions on different stories do not bear on each other
    bound: Setting[int]  # on the taste of a reader who comments without voting

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        kinds = (setup.state, int, int, int)
        self.names = [*STOCK_REACTIONS, *(reaction.name for reaction in setup.reactions)]
        self.count = len(self.names)
        self.further = [
            Further(
                chance=address_of(reaction.chance, *kinds),
                act=address_of(reaction.act, *kinds) if reaction.act else 0,
                key=_TASTES.key(setup.seeds, reaction.name),
                counts=np.zeros(len(setup.state.stories), np.int64),
            )
            for reaction in setup.reactions
        ]

    def enter_phase(self, setup: Setup) -> None:
        site = setup.state
        formulas = site.voting.formula.address or site.discussion.formula.address
        hooks = len(site.hooks[ON_VIEW].addresses) or len(site.hooks[VOTE_CHANCE].addresses)
        linked = site.voting.formula.follows_reader or site.discussion.formula.address
        self.are_apart = not (linked or self.further or hooks or site.variables.all)
        most = setup.scenario.comments.reader_chance * site.stories["discussion"].max(initial=0)
        self.bound = taste_bound(most)
        own = formulas or hooks or site.variables.all
        self.may_rise = bool(own) or any(reaction.may_rise for reaction in setup.reactions)

    def columns(self, site: State) -> Columns:
        named = zip(self.names[FURTHER:], self.further, strict=True)
        return {f"{name}s": each.counts[: site.submitted].copy() for name, each in named}


@inline
def chance_of(site: State, reaction: int, user: int, story: int, marks: int, stock: bool) -> float:
    """The chance of a reaction, after those that `marks` says that she has had."""
    if reaction == VOTE:
        return vote_chance(site, user, story, marks, stock)
    if reaction == COMMENT:
        return comment_chance(site, user, story, marks, stock)
    return invoke(site.reactions.further[reaction - FURTHER].chance, (site, user, story, marks))


@inline
def wants(site: State, reaction: int, user: int, story: int, marks: int, stock: bool) -> bool:
    """Whether a user has a reaction: whether its chance exceeds her own number for the story."""
    if reaction < FURTHER:
        to_vote, to_comment = tastes(site, user, story)
        taste = (to_vote if reaction == VOTE else to_comment) / TASTES
    else:
        key = site.reactions.further[reaction - FURTHER].key
        taste = uniform(draw(key, site.stories[story].occasion), user)
    return taste < chance_of(site, reaction, user, story, marks, stock)


@inline
def may_vote(site: State, user: int, story: int) -> bool:
    """A quick test that every vote by the stock rule passes."""
    return tastes(site, user, story)[0] <= site.stories[story].appeal_bound


@inline
def may_comment(site: State, user: int, story: int) -> bool:
    """The same for a comment by someone who has not voted."""
    return tastes(site, user, story)[1] <= site.reactions.bound


@inline
def act(site: State, reaction: int, user: int, story: int, marks: int) -> None:
    """Carry a reaction out, on `site.page`."""
    if reaction == VOTE:
        vote(site, user, story)
    elif reaction == COMMENT:
        comment(site, user, story)
    else:
        further = site.reactions.further[reaction - FURTHER]
        further.counts[story] += 1
        if further.act:
            invoke(further.act, (site, user, story, marks))


@inline
def react(site: State, reaction: int, user: int, story: int, marks: int, stock: bool) -> int:
    """Decide on a reaction and carry it out. Gives her marks, with what she did."""
    if wants(site, reaction, user, story, marks, stock):
        act(site, reaction, user, story, marks)
        return marks | DID << reaction
    return marks


RULE = Rule("reactions", {}, Reactions)
