"""What makes saved runs stale, and what does not."""

import subprocess
import sys

import pytest

from simsocial.studies.running.fingerprints import fingerprint

CODE = """
import functools
import numpy as np
import simsocial

RING = {"ann", "bob", "cy"}
WEIGHTS = np.array([1.0, 2.0])
LOG = open(__import__("os").devnull)

@functools.cache
def helper(n):
    return 1 if n < 2 else n * helper(n - 1)

def make(power):
    def score(stories, floor=3):
        print(file=LOG)
        return [helper(4) * WEIGHTS[0] ** power for _ in stories]
    return score

class Loyal(simsocial.User):
    zeal = 0.5
    score = staticmethod(make(5))

    @property
    def keen(self):
        return self.zeal > 0.25

    def wants_to_vote(self, story):
        return story.submitter in RING or super().wants_to_vote(story)
"""


def of(code):
    scope = {"__name__": "__main__"}
    exec(code, scope)
    with scope["LOG"]:
        return fingerprint(scope["Loyal"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"cy"', '"di"'),
        ("2.0", "2.5"),
        ("n * helper", "n + helper"),
        ("make(5)", "make(6)"),
        ("floor=3", "floor=4"),
        ("zeal = 0.5", "zeal = 0.6"),
        ("0.25", "0.35"),
        (" or super", " and super"),
    ],
)
def test_an_edit_to_anything_that_code_uses_changes_it(old, new):
    assert of(CODE.replace(old, new)) != of(CODE)


def test_comments_and_unused_code_do_not_change_it():
    assert of("# A note.\nsubmitter = 1\n" + CODE) == of(CODE)


def test_it_is_the_same_in_another_process():
    script = (
        CODE + "from simsocial.studies.running.fingerprints import *\nprint(fingerprint(Loyal))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == of(CODE)
