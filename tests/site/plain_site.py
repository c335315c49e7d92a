"""The site in plain Mesa, SimPy and networkx. It shares no code with simsocial.

The tests use it as the oracle, and the benchmarks as the speed that a competent user would get.
"""

import itertools
import math
from collections import deque
from dataclasses import dataclass, field

import mesa
import networkx as nx
import numpy as np
import simpy


@dataclass(frozen=True)
class Settings:
    """The defaults are digg-2006."""

    users: int = 70_000
    visit_rate: float = 600
    upcoming_share: float = 0.3
    friends_rate: float = 0.12
    depth: tuple = (0.6, 0.6)
    friends_depth: tuple | None = None
    story_rate: float = 54
    log_interest: tuple = (-4.55, 1.43)
    lifetime: float = 96
    page_size: int = 15
    upcoming_window: float = 24
    friends_window: float = 48
    threshold: int = 40
    tree: tuple = (0.856, 0.196, math.exp(1.588))
    voter_chance: float = 0.04
    reader_chance: float = 0.003
    return_chance: float = 0.5
    return_delay: tuple = (1, 1)


def core_network(users, rng):
    """A graph with an edge from each fan to the user followed."""
    rank = np.arange(users)
    fame, following = 13 * (1 + rank / 2) ** -0.8, (1 + rank / 21) ** -1.5
    links = rng.poisson(fame.sum() * following.sum())
    fans = rng.choice(users, links, p=following / following.sum()).tolist()
    stars = rng.choice(users, links, p=fame / fame.sum()).tolist()
    graph = nx.empty_graph(users, nx.DiGraph)
    graph.add_edges_from((fan, star) for fan, star in zip(fans, stars, strict=True) if fan != star)
    return graph


@dataclass(eq=False, slots=True)
class Story:
    submitter: int
    submitted_at: float
    interest: float
    promoted_at: float = math.nan
    open: bool = True
    views: int = 0
    votes: list = field(default_factory=list)  # (time, user, via, by_fan)
    parents: list = field(default_factory=lambda: [None])
    authors: list = field(default_factory=lambda: [None])
    degrees: list = field(default_factory=lambda: [0])
    seen_by: set = field(default_factory=set)
    fans: set = field(default_factory=set)


class Reader(mesa.Agent):
    def __init__(self, model, node):
        super().__init__(model)
        self.node = node
        self.inbox = {}  # story -> when a friend last acted on it, oldest first

    def visit(self, opens_upcoming):
        site = self.model
        self.read(list(itertools.islice(site.front, site.depth(site.given.depth))), "front")
        if opens_upcoming:
            page = itertools.islice(site.upcoming, site.depth(site.given.depth))
            self.read(list(page), "upcoming")

    def hear_of(self, story):
        if not self.inbox:
            self.plan_check()
        self.inbox.pop(story, None)
        self.inbox[story] = self.model.env.now

    def plan_check(self):
        wait = self.random.expovariate(self.model.given.friends_rate)
        self.model.env.timeout(wait).callbacks.append(self.check_friends)

    def check_friends(self, _event):
        site, page = self.model, []
        given, oldest = site.given, site.env.now - site.given.friends_window
        depth = site.depth(given.friends_depth) if given.friends_depth else math.inf
        while self.inbox and len(page) < depth:
            story, time = self.inbox.popitem()
            if time >= oldest and story.open and self.node not in story.seen_by:
                page.append(story)
        if self.inbox:
            self.plan_check()
        self.read(page, "friends")

    def read(self, page, via):
        given, random = self.model.given, self.random.random
        for story in page:
            if self.node not in story.seen_by:
                story.seen_by.add(self.node)
                votes = random() < story.interest
                if votes:
                    self.vote(story, via)
                if random() < (given.voter_chance if votes else given.reader_chance):
                    self.comment(story)

    def vote(self, story, via):
        site = self.model
        story.votes.append((site.env.now, self.node, via, self.node in story.fans))
        for fan in site.graph.predecessors(self.node):
            story.fans.add(fan)
            if fan not in story.seen_by:
                site.readers[fan].hear_of(story)
        in_time = site.env.now - story.submitted_at < site.given.upcoming_window
        if len(story.votes) == site.given.threshold and in_time:
            story.promoted_at = site.env.now
            site.upcoming.remove(story)
            site.front.appendleft(story)

    def comment(self, story):
        site, parent = self.model, 0
        if len(story.degrees) > 1:
            alpha_root, alpha_comment, beta = site.given.tree
            weights = [degree**alpha_comment for degree in story.degrees]
            weights[0] = (beta * story.degrees[0]) ** alpha_root
            parent = self.random.choices(range(len(weights)), weights)[0]
        story.degrees[parent] += 1
        story.degrees.append(1)
        story.parents.append(parent)
        story.authors.append(self)
        answered = story.authors[parent]
        if answered not in (None, self) and self.random.random() < site.given.return_chance:
            site.env.process(answered.come_back(story))

    def come_back(self, story):
        median, sigma = self.model.given.return_delay
        yield self.model.env.timeout(self.random.lognormvariate(math.log(median), sigma))
        if story.open:
            self.comment(story)


class PlainSite(mesa.Model):
    def __init__(self, given, seed):
        super().__init__(rng=seed)
        self.given, self.env = given, simpy.Environment()
        self.graph = core_network(given.users, self.rng)
        self.readers = [Reader(self, node) for node in range(given.users)]
        self.activity = np.cumsum((1 + np.arange(given.users) / 125) ** -1.5).tolist()
        self.stories, self.front, self.upcoming = [], deque(), deque()
        self.env.process(self.submissions())
        self.env.process(self.visits())

    def active_reader(self):
        return self.random.choices(self.readers, cum_weights=self.activity)[0]

    def depth(self, mean_and_shape):
        return round(self.rng.wald(*mean_and_shape) * self.given.page_size)

    def visits(self):
        while True:
            yield self.env.timeout(self.random.expovariate(self.given.visit_rate))
            if self.random.random() < self.given.upcoming_share:
                self.active_reader().visit(opens_upcoming=True)
            else:
                self.random.choice(self.readers).visit(opens_upcoming=False)

    def submissions(self):
        while True:
            yield self.env.timeout(self.random.expovariate(self.given.story_rate))
            self.env.process(self.life_of_a_story())

    def life_of_a_story(self):
        submitter = self.active_reader()
        interest = min(self.random.lognormvariate(*self.given.log_interest), 1)
        story = Story(submitter.node, self.env.now, interest)
        self.stories.append(story)
        self.upcoming.appendleft(story)
        story.seen_by.add(submitter.node)
        submitter.vote(story, "submit")
        yield self.env.timeout(self.given.upcoming_window)
        if math.isnan(story.promoted_at):
            self.upcoming.remove(story)
        yield self.env.timeout(self.given.lifetime - self.given.upcoming_window)
        if not math.isnan(story.promoted_at):
            self.front.remove(story)
        story.open, story.views = False, len(story.seen_by)
        story.seen_by = story.fans = None

    def run(self, hours):
        self.env.run(until=hours)
        for story in self.stories:
            if story.open:
                story.views = len(story.seen_by)
        return self.stories
