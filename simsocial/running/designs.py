"""A design: a scenario with its code imported and its edge list read, so that it needs no file."""

import contextlib
import functools
import pickle
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import psutil
from pydantic import BaseModel

from simsocial import networks, site
from simsocial.errors import InputError
from simsocial.results.hashes import network_hash
from simsocial.scenario.network import Core, Generated
from simsocial.scenario.record import Record
from simsocial.scenario.schema import Change, Scenario, Time
from simsocial.streams import Seeds

Seed = int | Seeds

_MARGIN = 1.5  # for the network's links, which a run's estimate leaves out
_WORKER_BYTES = 150e6


class Links(NamedTuple):
    """A network that is the same in every run, and a fingerprint of its users and links."""

    network: "networks.Network"
    fingerprint: str

    @classmethod
    def of(cls, network: Any) -> "Links":
        if not isinstance(network, networks.Network):
            network = networks.from_networkx(network)
        return cls(network, network_hash(network))


@dataclass(frozen=True, eq=False)
class Design:
    """All that a worker needs to turn a seed into a run."""

    scenario: Scenario
    links: Links | None
    fingerprint: str
    """Equal for two designs only if they make the same run of every seed."""

    @property
    def generates_graph(self) -> bool:
        """Whether networkx makes its network, which can take far longer than a run."""
        return not self.links and isinstance(self.scenario.network, Generated)

    def simulate(self, seed: Seed, **options: Any) -> "site.Run":
        """One whole run. `options` are `simsocial.simulate`'s."""
        network = self.links.network if self.links else None
        if self.generates_graph:
            seeds = seed if isinstance(seed, Seeds) else Seeds.of(seed)
            spec, users = self.scenario.network, self.scenario.users.count
            network = _latest_graph(pickle.dumps(spec), users, seeds.network)
        return site.simulate(self.scenario, seed, network=network, **options)


@functools.lru_cache(maxsize=1)
def _latest_graph(spec: bytes, users: int, seed: int) -> "networks.Network":
    """The arms of a replication share a graph, and so do the worlds of a variance study."""
    return networks.build(pickle.loads(spec), users, seed)


def runs_that_fit(designs: Iterable[Design], logs: bool) -> int:
    """How many runs the free memory can hold at once.

    Each run checks that it fits, but workers that start together would all find the same room.
    """
    from simsocial.site.sizing import memory_needed  # a cluster's client needs no simulator

    largest = max(memory_needed(each.scenario.phases(), logs) for each in designs)
    return max(1, int(psutil.virtual_memory().available / (_MARGIN * largest + _WORKER_BYTES)))


def warm_up(designs: Collection[Design], compiled: set[str]) -> None:
    """Compile the simulator and the designs' rules, or load them, so that each worker need not.

    `compiled` holds the sets of rules that have been, and is added to.
    """
    _compile_engine("compiled")
    if any(design.scenario.users.classes for design in designs):
        _compile_engine(
            "agents"
        )  # Python users enter the compiled rules by entry points of their own
    for design in designs:
        if (rules := repr(_switches(design.scenario))) not in compiled:
            compiled.add(rules)
            with contextlib.suppress(InputError):  # its runs will say what is wrong
                _compile_rules(design.scenario)


def _switches(value: Any) -> Any:
    """A scenario with each number reduced to whether it is 0 or 1, at which a rule may be off."""
    if isinstance(value, BaseModel | dict):
        return [(key, _switches(item)) for key, item in dict(value).items()]
    if isinstance(value, tuple):
        return [_switches(item) for item in value if isinstance(item, Change)]
    return (value == 0, value == 1) if isinstance(value, int | float) else value


def _compile_rules(scenario: Scenario) -> None:
    """Set up a small site with the same rules. Run it briefly, unless that calls a user's code."""
    users = scenario.users.model_copy(update={"count": 30, "classes": ()})
    stories = scenario.stories.model_copy(update={"planted": ()})
    small = scenario.model_copy(update={"users": users, "stories": stories, "network": Core()})
    site.Site(small, logs=False)
    if not small.code():  # some rules compile a part only as their tables are made
        stories = stories.model_copy(update={"lifetime": 0.5})
        brief = {"time": Time(warmup=0, duration=0.5), "changes": (), "record": Record()}
        site.simulate(small.model_copy(update={**brief, "stories": stories}), logs=False)


@functools.cache
def _compile_engine(engine: str) -> None:
    lively = {
        "users": {"count": 30, "visit_rate": 30, "friends_rate": 1},
        "time": {"warmup": 0, "duration": 1},
        "stories": {"rate": 5, "lifetime": 2, "interest": {"kind": "fixed", "value": 0.5}},
        "interface": {"promotion": "best", "ranking": "random"},
        "comments.voter_chance": 0.5,
    }
    site.simulate(Scenario().with_values(lively), engine=engine, logs=False)
