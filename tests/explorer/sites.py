"""What the explorer's tests share."""

import time

import psutil

from simsocial.explorer.controls import with_text

SMALL = """
description: A small <b>site</b>
users: {count: 600, visit_rate: 40}
time: {warmup: 12, duration: 48}
stories: {rate: 4, lifetime: 24, interest: {mu: -2.5, sigma: 1}}
interface: {promotion: {votes: 6}, upcoming_window: 12}
comments: {voter_chance: 0.3}
"""
VOTES, RANKING, SCORE = (
    f"interface.{key}" for key in ("promotion.votes", "ranking.kind", "ranking.score")
)


def typed(state, *keys_and_texts):
    """The state after entering each text in its key's control."""
    for key, text in zip(keys_and_texts[::2], keys_and_texts[1::2], strict=True):
        state = with_text(state, key, text)
    return state


def eventually(holds, seconds=30):
    """Wait until a function gives something true, and return that."""
    end = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < end, "it never came true"
        time.sleep(0.02)
    return found


def living(processes):
    """Those of some processes that have not ended."""

    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if lives(process)]
