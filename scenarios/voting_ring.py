"""A worked example of users with rules of their own: a ring that votes for its members' stories."""

import math
from collections.abc import Iterator

import simpy

from simsocial import Site, User
from simsocial.site import Story


class RingMember(User):
    """She browses like anyone, and votes for whatever another member submits, good or not.

    She hears of it outside the site. She answers with chance `loyalty`, after an exponential
    wait whose mean is `delay` hours.
    """

    def __init__(self, model: Site, row: int, loyalty: float = 1, delay: float = 1) -> None:
        super().__init__(model, row)
        self.loyalty, self.delay = loyalty, delay

    def submit(self, story: Story) -> None:
        super().submit(story)
        for member in self.model.users_of(RingMember):
            if member is not self and member.luck(story, "answers") < member.loyalty:
                self.model.env.process(member.answer_the_call(story))

    def answer_the_call(self, story: Story) -> Iterator[simpy.Event]:
        yield self.model.env.timeout(-self.delay * math.log(self.luck(story, "delay")))
        self.vote(story)
