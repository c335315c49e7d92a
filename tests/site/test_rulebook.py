"""What every rule must declare."""

import re
from collections import Counter
from pathlib import Path

import pytest

import simsocial.site.model
from simsocial import Scenario
from simsocial.scenario import facts
from simsocial.scenario.keys import all_keys, related, split, value_at
from simsocial.site.engine import purposes
from simsocial.site.own_rules.facts import expressions
from simsocial.site.rulebook import RULES
from simsocial.site.rules.rule import Breaks
from tests.site.sites import small

OF_THE_RUN = ("description", "seed", "changes")
CLAIMED = [split(key) for rule in RULES for key in rule.settings]


def claims(keys):
    """For each key that has none within it, how many rules speak for it."""
    keys = set(keys)
    leaves = keys - {key[:-1] for key in keys}
    return {key: sum(key[: len(claim)] == claim for claim in CLAIMED) for key in leaves}


def test_each_setting_has_one_rule_that_says_whether_the_equation_holds():
    counts = claims(key for key in all_keys(Scenario) if key[0] not in OF_THE_RUN)
    assert {".".join(key) for key, count in counts.items() if count != 1} == set()
    assert all(any(related(claim, key) for key in counts) for claim in CLAIMED)
    assert claims([*all_keys(Scenario), ("users", "patience")])[("users", "patience")] == 0


@pytest.mark.parametrize(
    "key", [key for rule in RULES for key, it in rule.settings.items() if isinstance(it, Breaks)]
)
def test_a_setting_that_is_off_breaks_nothing(key):
    verdict = next(rule.settings[key] for rule in RULES if key in rule.settings)
    off = small({key: verdict.off(small()) if callable(verdict.off) else verdict.off})
    assert not verdict.is_broken_by(off, value_at(off, key))


def shared_keys():
    return [purpose for purpose, count in Counter(purposes.DECLARED).items() if count > 1]


def test_no_two_purposes_share_a_key(monkeypatch):
    assert shared_keys() == []
    monkeypatch.setattr(purposes, "DECLARED", [*purposes.DECLARED])
    purposes.Purpose("audience", "visits").draw(4)  # as a new page's depth might
    assert shared_keys() == [("audience", "visits"), ("audience", "visits", 4)]


def test_the_site_takes_keys_from_its_seeds_only_through_purposes():
    files = Path(simsocial.site.model.__file__).parent.rglob("*.py")
    direct = re.compile(r"key_for\([\w.]*seed")
    assert [file.name for file in files if direct.search(file.read_text(encoding="utf-8"))] == []


def test_every_fact_can_be_compiled():
    pages, variables = ["submit", "front"], {"heat": "story", "karma": "submitter"}
    named = facts.facts_of(pages, variables)
    assert named.keys() <= expressions(facts.Scope.REACTION, pages, variables).keys()
