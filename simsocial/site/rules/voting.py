"""First sight, the chance of a vote, and what a vote does."""

import math

from simsocial.jit import inline, invoke, jit
from simsocial.scenario.users import STOCK_VOTE
from simsocial.site.engine.formula import Formula, evaluate
from simsocial.site.engine.hooks import ON_VOTE, VOTE_CHANCE, announce
from simsocial.site.engine.logs import add_row
from simsocial.site.engine.marks import DID, FAN, SEEN, VOTED, mark
from simsocial.site.engine.purposes import Purpose
from simsocial.site.engine.state import Record, State
from simsocial.site.rules.friends import tell_of_vote
from simsocial.site.rules.promoting import promote_if_due
from simsocial.site.rules.rule import Breaks, Rule, RuleState, Setup
from simsocial.streams import draw
from simsocial.structs import Setting

TASTES = 2**32
_TASTES = Purpose("audience", "tastes")


class Voting(RuleState):
    formula: Formula
    social_influence: Setting[float]
    novelty_decay: Setting[float]
    tastes_key: Setting[int]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.tastes_key = _TASTES.key(setup.seeds)

    def enter_phase(self, setup: Setup) -> None:
        users = setup.scenario.users
        self.formula = setup.compile("users.vote_chance")
        self.social_influence = users.social_influence
        self.novelty_decay = math.log(2) / (users.novelty_half_life or math.inf)
        if setup.phase:
            _update_all_appeals(setup.state)


@inline
def open_voting(site: State, story: Record) -> None:
    """Make a new story ready to be voted on."""
    story.taste_key = draw(site.voting.tastes_key, story.occasion)
    update_appeal(site, story)


@inline
def see(site: State, user: int, story: int) -> int:
    """Show a story to a user. Gives her marks from before: without SEEN, this is first sight."""
    marks = glance(site, user, story)
    site.users[user].views += not marks & SEEN
    return marks


@inline
def glance(site: State, user: int, story: int) -> int:
    """`see`, for a caller who counts the user's views itself."""
    marks = mark(site, site.stories[story], user, SEEN, 0)
    site.stories[story].views += not marks & SEEN
    return marks


@inline
def tastes(site: State, user: int, story: int) -> tuple[int, int]:
    """Two independent numbers below TASTES, of this user and story: to vote, and to comment."""
    bits = draw(site.stories[story].taste_key, user)
    return bits & TASTES - 1, (bits >> 32) & TASTES - 1


@inline
def taste_bound(chance: float) -> int:
    """The greatest taste at which some chance could lead to a reaction."""
    return int(min(chance * TASTES, TASTES - 1))


@inline
def vote_chance(site: State, user: int, story_id: int, marks: int, stock: bool) -> float:
    """The chance that a user with these marks votes now. With `stock`, no rule alters it."""
    story, rule = site.stories[story_id], site.voting
    chance = story.appeal[1 if marks & FAN else 0]
    if not stock and rule.formula.address:
        chance = evaluate(site, rule.formula, story_id, user, marks) * story.influence
    if rule.novelty_decay:
        chance *= novelty(site, story)
    if not stock:
        for address in site.hooks[VOTE_CHANCE].addresses:
            chance = invoke(address, (site, user, story_id, chance))
    return chance


@inline
def novelty(site: State, story: Record) -> float:
    """The share of its appeal that a story has kept."""
    decay = site.voting.novelty_decay
    return math.exp(decay * (story.dated_at - site.now)) if decay else 1.0


@jit
def vote(site: State, user: int, story_id: int) -> None:
    """Cast a vote on `site.page`: count it, tell her fans, and promote the story if that is due."""
    story, marks, new_fans = site.stories[story_id], 0, 0
    story.votes += 1
    site.pages[site.page].votes[story_id] += 1
    if site.voting.social_influence:
        update_appeal(site, story)
    if user < len(site.users):
        marks = mark(site, story, user, VOTED, 0)
        story.votes_by_fans += marks & FAN != 0
        site.users[user].votes += 1
        new_fans = tell_of_vote(site, user, story_id)
    log = site.votes
    row = add_row(log, site.now, story_id, user)
    log.via[row], log.by_fan[row], log.new_fans[row] = site.page, marks & FAN != 0, new_fans
    announce(site, ON_VOTE, user, story_id, marks | DID)
    promote_if_due(site, story_id)


@jit
def update_appeal(site: State, story: Record) -> None:
    """Work out a story's appeal from its interest and the votes that it shows."""
    factor = story.influence = max(story.votes, 1) ** site.voting.social_influence
    story.appeal[0], story.appeal[1] = story.interest * factor, story.fan_interest * factor
    story.appeal_bound = taste_bound(max(story.appeal[0], story.appeal[1]))


@jit
def _update_all_appeals(site: State) -> None:
    for story in site.stories[site.first_open : site.submitted]:
        update_appeal(site, story)


RULE = Rule(
    "voting",
    {
        "users.vote_chance": Breaks("a chance of voting of your own", STOCK_VOTE),
        "users.social_influence": Breaks("voters swayed by vote counts", 0),
        "users.novelty_half_life": Breaks("interest that fades with age", None),
    },
    Voting,
)
