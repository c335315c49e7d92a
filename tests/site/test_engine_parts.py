"""The engine's containers, each against the plain Python that it stands for."""

import gc
import heapq
import math

import numpy as np
import pytest

from simsocial import Site, buffers
from simsocial.site.engine import calendar as calendars
from simsocial.site.engine.state import STORY
from tests.site.sites import small


@pytest.mark.parametrize("spread", [500, 0.5, 1e-4, 0])
def test_the_calendar_gives_appointments_in_order(spread):
    """Some wait for several turns of the wheel, some are crowded, and some are tied."""
    random, calendar, plain = np.random.default_rng(1), calendars.Calendar(1000), []

    def add(time, user):
        story = int(random.integers(-1, 3))
        calendars.add_appointment(calendar, time, user, story, user % 7)
        heapq.heappush(plain, (time, story, user))

    for user in range(1500):
        add(1.01 + spread * random.random(), user)
    while plain:
        if calendars.next_kind(calendar) == calendars.NEW_SLOT:
            calendars.start_slot(calendar)
            continue
        time, story, user = heapq.heappop(plain)
        assert calendar.due[calendars.CHECK] == time
        assert calendars.take_appointment(calendar) == (user, story, user % 7)
        if user < 500:
            add(time + random.exponential(0.05), user + 2000)
    assert calendar.due[calendars.CHECK] == math.inf


@pytest.mark.parametrize("users", [40, 2049, 20_000])
def test_marks_survive_each_change_of_their_storage(users):
    values = {"users": {"count": users, "visit_rate": 0, "friends_rate": 0}, "stories.rate": 2}
    site, random, seen = Site(small(values), 1), np.random.default_rng(1), set()
    readers = [site.user(int(row)) for row in random.choice(users, min(users, 600), replace=False)]
    for hour in range(6, 66, 6):  # stories close, and new ones are given their memory
        site.run_until(hour)
        stories = [site.story(n) for n in range(site.story_count) if site.story(n).is_open]
        for story in stories:
            seen.add((story.submitter, story))
            for reader in readers[: random.integers(len(readers)) // (1 + story % 3 * 20)][::-1]:
                assert reader.see(story) == ((reader.unique_id, story) not in seen)
                seen.add((reader.unique_id, story))
        for story in stories:
            expected = [(reader.unique_id, story) in seen for reader in readers[::9]]
            assert [reader.has_seen(story) for reader in readers[::9]] == expected


def test_a_story_fills_whole_cache_lines():
    assert STORY.itemsize % 64 == 0


def test_memory_serves_again_only_when_no_view_of_it_is_left():
    size = 987_654
    first = buffers.zeros(size, np.int64)
    address, view = first.ctypes.data, first[5:].reshape(-1, 1).view(np.uint8)
    del first
    gc.collect()
    second = buffers.empty(size, np.int64)
    second[:] = 7
    assert not view.any()
    del view
    third = buffers.zeros(size, np.int64)
    assert third.ctypes.data == address
    assert not third.any()


def test_a_runs_tables_are_untouched_by_later_runs():
    site = small({"users.visit_rate": 2000})
    votes = Site(site, 1).run().votes["time"].to_numpy()
    kept = votes.copy()
    for seed in (2, 3):
        gc.collect()
        Site(site, seed).run()
    assert votes.nbytes > 2**18
    assert (votes == kept).all()
