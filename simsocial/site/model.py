"""The site as a Mesa model, in SimPy time."""

import functools
import itertools
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import mesa

from simsocial import networks
from simsocial.errors import InputError
from simsocial.jit import Bound
from simsocial.progress import Progress, silent
from simsocial.scenario import Scenario, load_scenario
from simsocial.scenario.code import resolve
from simsocial.scenario.network import WellMixed
from simsocial.site import assembly, classes, crowd, guards, mesa_support, sizing
from simsocial.site.agents import User, story_finder
from simsocial.site.clock import Clock, Process
from simsocial.site.crowd import ARRIVED, PAUSED
from simsocial.site.engine.calendar import CHECK, SUBMISSION, VISIT
from simsocial.site.log_storage import Logs, LogStorage
from simsocial.site.mesa_support import NOT_GIVEN
from simsocial.site.rules.submissions import rows_of
from simsocial.site.run import Run, stamp
from simsocial.site.stories import Story, StoryList
from simsocial.site.tables import rules_tables, stories_table
from simsocial.streams import Seeds

if TYPE_CHECKING:
    import networkx as nx

SomeUser = TypeVar("SomeUser", bound=User)

ENGINES = ("compiled", "agents")


class Site(mesa.Model):
    """A social news site that can be stepped, watched and joined by SimPy processes of your own.

    The arguments are those of `simulate`, and three more. `step_size` is the hours that `step`
    moves on, and `datacollector` is a Mesa DataCollector that collects after each step. `rng` is
    Mesa's name for `seed`. As in Mesa, None asks for a fresh seed, and so does `batch_run`.

    `env` is the SimPy environment, in hours. `config` is the scenario: Mesa keeps the name
    `scenario` for itself.
    """

    def __init__(
        self,
        scenario: Scenario | str | Path = "digg-2006",
        seed: int | Seeds | None = NOT_GIVEN,
        engine: str = "compiled",
        *,
        network: "nx.Graph | networks.Network | None" = None,
        agents: classes.Agents | None = None,
        allow_code: bool = False,
        logs: Logs = True,
        step_size: float = 1.0,
        datacollector: mesa.DataCollector | None = None,
        rng: Any = NOT_GIVEN,
    ) -> None:
        if engine not in ENGINES:
            raise InputError(f"The engine is {' or '.join(ENGINES)}, not {engine!r}.")
        if not 1e-6 <= step_size < math.inf:
            raise InputError(
                f"step_size must be a number of hours, at least 1e-6, not {step_size}."
            )
        config = load_scenario(scenario)
        if agents:
            config = classes.with_agents(config, agents)
        if network is not None and isinstance(config.network, WellMixed):
            config = config.with_values({"network": {"kind": "core"}})
        seed = mesa_support.chosen_seed(seed, rng, config.seed)
        self._run_seed: int | None = None if isinstance(seed, Seeds) else seed
        self.seeds = seed if isinstance(seed, Seeds) else Seeds.of(seed)
        super().__init__(rng=self.seeds.audience)
        self.config = config
        self.engine, self.step_size, self.datacollector = engine, step_size, datacollector
        self.env = Clock()
        self.running: bool = True
        self._progress: Progress = silent
        self._result: Run | None = None

        self._stamps = {file: stamp(file) for file in config.files()}
        for code in config.code():  # so that a bad name stops the run before it has cost anything
            resolve(code, allow_code)
        phases = config.phases()
        sizing.check_memory(phases, keeps_logs=logs is True)
        self.fan_network = _network(config, network, self.seeds.network)
        self._logs = LogStorage(logs)
        self._setup, self._book = assembly.start(
            phases, self.fan_network, self.seeds, self._logs, self.env, allow_code
        )
        self._state = self._setup.state
        self._kernel, self._story = Bound(guards, self._state), story_finder(self._book)
        self._logs.attach(self._book)
        mesa_support.free_dropped_sites(self._state)
        if datacollector:
            mesa_support.claim(datacollector, self)
        if len(phases) > 1:
            self.env.start(self._make_changes())
        self.env.start(self._crowd())

        self._users: dict[int, User] = {}
        self._custom: list[User] = []  # the users of subclasses
        self._dismissed: set[int] = set()
        self._other_ids = itertools.count(-1, -1)
        if engine == "agents":
            self._state.users["in_python"] = True
        makers = classes.assign(config, self.fan_network, self.seeds, allow_code)
        for row in sorted(makers):  # at once, since each may start processes of her own
            makers[row](self, row)

    def __repr__(self) -> str:
        return (
            f"<Site at hour {self.env.now:g} of {self.config.end:g}: {self.story_count:,} stories, "
            f"{self.vote_count:,} votes, {self.comment_count:,} comments>"
        )

    # Running.

    def step(self) -> None:
        """Move on by `step_size` hours, and then call the `step` of each user who has one.

        After the last step, `running` is False.
        """
        if self.running:
            self.run_until(round(self.env.now + self.step_size, 9))  # so that ten 0.1s make 1
            for user in self._steppers():
                user.step()
            if self.datacollector:
                self.datacollector.collect(self)

    def run_until(self, hour: float) -> None:
        """Move on to an hour, or to the end of the run if that is sooner."""
        self.env.advance(min(hour, self.config.end))
        if self.env.now >= self.config.end:
            self.running = False

    def run_for(self, hours: float) -> None:
        """Move on by some hours."""
        self.run_until(self.env.now + hours)

    def run(self, progress: Progress = silent) -> Run:
        """Run to the end, and give the tables. A site that has something to do each step steps."""
        self._progress = progress
        has_steps = type(self).step is not Site.step or mesa_support.has_scheduled_events(self)
        if self.datacollector or has_steps or self._steppers():
            self.run_model()
        else:
            self.run_until(math.inf)
        run = self.result()
        if run.stopped_at is None:
            self._release()
        return run

    def _release(self) -> None:
        """Let go of all that refers back to the site or its state."""
        self.env.stop()
        self._logs.abandon()
        assembly.release(self._setup)
        mesa_support.release(self)

    def run_model(self) -> None:
        """Step until `running` is False."""
        while self.running:
            before = self.env.now
            self.step()
            if self.running and self.env.now == before:
                raise InputError("A step left the clock where it was. Call super().step() in it.")

    def _steppers(self) -> list[User]:
        custom = (user for user in self._custom if user._row not in self._dismissed)
        return [user for user in custom if type(user).step is not User.step]

    def result(self) -> Run:
        """The tables as they stand. Logs that are streamed can be read only at the end."""
        if self._result:
            return self._result
        self.env.check()
        ended = self.env.now >= self.config.end
        stories = stories_table(self._book, self.config)  # first, as rules complete the logs in it
        logs = self._logs.collect(self._book, ended) | rules_tables(self._book)
        run = Run(
            *(self.config, self._run_seed, self.seeds, self.engine, self.fan_network),
            *(stories, logs, None if ended else self.env.now),
            stamps=self._stamps,
        )
        if ended:
            self._result, self._state.locked = run, True
        return run

    # Looking.

    @property
    def settings(self) -> Scenario:
        """The scenario, with the timed changes that have been made so far."""
        return self._setup.scenario

    @functools.cached_property
    def network(self) -> "nx.DiGraph":
        """The fan network, with an edge from each fan to the user followed. It is a copy."""
        return self.fan_network.to_networkx()

    @property
    def front(self) -> StoryList:
        """The front list, from its first place down."""
        return self.page("front")

    @property
    def upcoming(self) -> StoryList:
        """The upcoming list, from its first place down."""
        return self.page("upcoming")

    def page(self, name: str) -> StoryList:
        """A list, from its first place down."""
        return StoryList(self._book, self._state.pages[self._book.page(name)].stories[::-1], name)

    @property
    def story_count(self) -> int:
        """How many stories have been submitted."""
        return self._state.submitted

    @property
    def vote_count(self) -> int:
        """How many votes have been cast."""
        return self._state.votes.forgotten + self._state.votes.length

    @property
    def comment_count(self) -> int:
        """How many comments have been written."""
        return self._state.comments.forgotten + self._state.comments.length

    def story(self, number: int) -> Story:
        """A story that has been submitted."""
        if not 0 <= number < self.story_count:
            raise InputError(f"There is no story {number}: {self.story_count} have been submitted.")
        return Story(self._book, number)

    def user(self, id_: Any) -> User:
        """The user with this id."""
        return self._user(int(rows_of(self.fan_network, [id_], "user")[0]))

    def users_of(self, kind: type[SomeUser]) -> list[SomeUser]:
        """The users of a class. For a subclass of `User` this is quick, unlike `agents`."""
        users = self.agents if kind is User else self._custom
        return [user for user in users if isinstance(user, kind)]

    @property
    def agents(self) -> Any:
        """Every user, the most active first. They are made on first use, which takes a moment."""
        if len(self._users) < self.fan_network.users:
            for row in range(self.fan_network.users):
                self._user(row)
            super().agents.sort(lambda agent: getattr(agent, "_row", math.inf), True, inplace=True)
        return super().agents

    @property
    def agents_by_type(self) -> Any:
        """Every user, by class."""
        return self.agents and super().agents_by_type

    @property
    def agent_types(self) -> list[type]:
        """The classes of user."""
        return list(self.agents_by_type)

    def register_agent(self, agent: mesa.Agent) -> None:
        """Mesa calls this for each new agent. Those that are not users get the ids -1, -2, ..."""
        super().register_agent(agent)
        if not isinstance(agent, User):
            agent.unique_id = next(self._other_ids)
        # Mesa 3.3 would keep the model alive for ever, as a key of its table of counters.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

    def remove_all_agents(self) -> None:
        """Remove every agent, the users who have not yet been made included."""
        for agent in list(self.agents):
            agent.remove()

    def _user(self, row: int) -> User:
        return self._users[row] if row in self._users else User(self, row)

    def _seat(self, user: User) -> None:
        """Give a new `User` her row. If she is of a subclass, she now plays it in Python."""
        row, rows = user._row, self.fan_network.users
        if row in self._users or not 0 <= row < rows:
            raise InputError(
                f"Row {row} is not a free row from 0 to {rows - 1}. Use site.user(id)."
            )
        self._users[row] = user
        if type(user) is not User:
            self._custom.append(user)
            self._state.users["in_python"][row] = True

    def _dismiss(self, row: int) -> None:
        self._dismissed.add(row)
        self._state.users["in_python"][row] = True

    # The crowd.

    def _make_changes(self) -> Process:
        for phase, (hour, _) in enumerate(self._setup.phases[1:], 1):
            yield from self.env.wait_until(hour)
            assembly.enter_phase(self._setup, phase)

    def _crowd(self) -> Process:
        """Run the kernel up to SimPy's next event, or up to an event of a Python user's."""
        env, state, end = self.env, self._state, self.config.end
        run_crowd = Bound(crowd, state).run_crowd
        while env.now < end:
            kind = run_crowd(min(env.peek(), end))
            self._progress("Simulating", reached := state.now, end)
            if kind in (ARRIVED, PAUSED):
                if kind == ARRIVED and reached == env.now:
                    yield env.timeout(0)  # SimPy's events win ties
                yield from env.wait_until(reached)
            else:
                env.skip_to(reached)
                self._play(kind, state.user)

    def _play(self, kind: int, row: int) -> None:
        user, state = self._user(row), self._state
        if kind == SUBMISSION:
            user.submit(Story(self._book, state.story))
        elif row in self._dismissed:
            pass
        elif kind == VISIT:
            user.visit()
        elif kind == CHECK:
            user.browse_friends()
        else:
            user.come_back(Story(self._book, state.story), state.comment)


def simulate(
    scenario: Scenario | str | Path = "digg-2006",
    seed: int | Seeds | None = None,
    engine: str = "compiled",
    *,
    network: "nx.Graph | networks.Network | None" = None,
    agents: classes.Agents | None = None,
    allow_code: bool = False,
    logs: Logs = True,
    progress: Progress = silent,
) -> Run:
    """Run a scenario, given loaded, by name or by path, from start to end.

    `seed` replaces the scenario's. With `engine="agents"` every user runs through Python, which is
    far slower and gives the same tables. `network` replaces the scenario's: its edges run from the
    fan to the user followed. `agents` maps subclasses of `User` to a share of the users, or to ids.
    `allow_code` lets the scenario import the Python code that it names. `logs` says whether to keep
    each vote and comment, or is a folder to stream them to.
    """
    scenario = load_scenario(scenario)
    seed = scenario.seed if seed is None else seed
    site = Site(
        scenario, seed, engine, network=network, agents=agents, allow_code=allow_code, logs=logs
    )
    try:
        run = site.run(progress)
    finally:
        site._release()
        site.__dict__.clear()  # its agents refer to it, so Python would free its arrays late
    if run.stopped_at is not None:
        raise InputError(
            f"A rule stopped the site at hour {run.stopped_at:g} of {run.scenario.end:g}, so its "
            "counts are not final. Leave `running` alone, or shorten time.duration."
        )
    return run


def _network(scenario: Scenario, given: Any, seed: int) -> networks.Network:
    if given is None:
        return networks.build(scenario.network, scenario.users.count, seed)
    if isinstance(given, networks.Network):
        return given.checked().with_users(scenario.users.count)
    return networks.from_networkx(given, scenario.users.count)
