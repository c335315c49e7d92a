"""How large a run will be, roughly, before it starts."""

from typing import NamedTuple

from simsocial import memory
from simsocial.site.engine.logs import LOG_ADVICE
from simsocial.site.engine.state import CORE_ORDER, STORY, USER
from simsocial.site.rules.rule import Phases, spans


class Sizes(NamedTuple):
    """Rough numbers for a whole run."""

    stories: float
    mark_words: float
    """Of the stories that are open at once, if few of them reach many users."""
    votes: float

    @classmethod
    def of(cls, phases: Phases) -> "Sizes":
        """The audience's votes are left out, since its visits say little about them."""
        scenario = phases[0][1]
        users, stories, visits = scenario.users.count, float(len(scenario.stories.catalogue)), 0.0
        for start, stop, settings in spans(phases):
            stories += settings.stories.rate * (stop - start)
            visits += settings.users.visit_rate * (stop - start)
        open_stories = stories * min(scenario.stories.lifetime / scenario.end, 1)
        words = 2 * min(users / 8, 1 << CORE_ORDER) + users / 800
        return cls(stories, open_stories * words, min(stories + 3 * visits, stories * users))


def check_memory(phases: Phases, keeps_logs: bool) -> None:
    """Refuse a run that is not going to fit, and name the keys that weigh most."""
    needs = _needs(phases, keeps_logs)
    memory.require(sum(needs.values()), "This run", max(needs, key=needs.__getitem__))


def memory_needed(phases: Phases, keeps_logs: bool) -> float:
    """A run's bytes, the network's links aside. The estimate is low if cascades run away."""
    return sum(_needs(phases, keeps_logs).values())


def _needs(phases: Phases, keeps_logs: bool) -> dict[str, float]:
    scenario, sizes = phases[0][1], Sizes.of(phases)
    story = STORY.itemsize + 400 + 200 * bool(scenario.audience.visit_rate)
    return {
        "Lower users.count.": scenario.users.count * (USER.itemsize + 120),
        "Lower stories.rate or time.duration.": sizes.stories * story,
        "Lower stories.rate or stories.lifetime.": sizes.mark_words * 4,
        LOG_ADVICE: sizes.votes * 22 * keeps_logs,
    }
