"""What all rules share. Each rule's own state is added to it, under the rule's name.

In the kernel a user is her row in the network, and a story is its number in order of submission.
The readers of the bulk audience come after the last row, and have no record.
"""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.site.engine.calendar import Calendar
from simsocial.site.engine.history import History
from simsocial.site.engine.hooks import Hooks
from simsocial.site.engine.logs import CommentLog, VoteLog
from simsocial.site.engine.pages import PageState
from simsocial.site.engine.pools import SMALLEST, Pool
from simsocial.site.engine.tasks import Task
from simsocial.structs import Setting, Struct

Record = Any  # one item of an array of records, whose fields are attributes

BURIED = -1

LANES = 8  # the marks that a word holds
CORE_ORDER = 8  # a new story has 2^8 words of marks, at most

# What a view needs lies in the first cache line, and what a vote needs in the second.
STORY = np.dtype(
    [
        ("taste_key", "i8"),
        ("appeal", "f8", 2),  # interest times influence: to others, and to fans
        ("marks", "i8"),  # see marks.py
        ("marks_cover", "i4"),
        ("marks_step", "i1"),
        ("table_order", "i1"),
        ("topic", "i2"),
        ("table", "i4"),
        ("table_count", "i4"),
        ("appeal_bound", "u4"),  # no less than either appeal, in 32 bits
        ("views", "i4"),
        ("votes", "i4"),
        ("listed", "i4"),  # the last friends page that it was put on, modulo 2^31; or BURIED
        ("discussion", "f8"),  # its factor on the chances of a comment
        ("dated_at", "f8"),  # what its age counts from
        ("submitted_at", "f8"),
        ("promoted_at", "f8"),  # NaN until then
        ("occasion", "i8"),  # what its draws are keyed on; unlike its number, planting keeps it
        ("votes_by_fans", "i4"),
        ("comments", "i4"),
        ("thread", "i4"),
        ("thread_order", "i4"),
        ("interest", "f8"),
        ("fan_interest", "f8"),
        ("influence", "f8"),  # of the votes that it shows
        ("submitter", "i4"),
        ("submitter_fans", "i4"),
        ("thread_depth", "i4"),  # these three are set by measure_threads
        ("thread_width", "i4"),
        ("commenters", "i4"),
        ("bulk_commenters", "i4"),
        ("downvotes", "i4"),
        ("luck", "f4"),  # the normal score of its interest, its submitter's skill aside
        ("trust", "f8"),  # the mean weight that defences give its votes, and its downvotes
        ("downvote_trust", "f8"),
    ],
    align=True,
)

USER = np.dtype(
    [
        ("next_check", "f8"),  # in the past, if none is in the calendar
        ("inbox", "i4"),
        ("notices", "i4"),
        ("views", "i4"),
        ("votes", "i4"),
        ("comments", "i4"),
        ("inbox_order", "i1"),
        ("usual_order", "i1"),  # at which her next inbox starts, to spare it the doubling
        ("in_python", "?"),
        ("counted", "?"),  # scratch, for counting a thread's commenters
    ],
    align=True,
)

NOTICE = np.dtype([("time", "f8"), ("story", "i4")])  # a friend acted on a story


class Marks(Pool):
    items: Annotated[NDArray, np.int32]
    core_order: Setting[int]
    next_lane: int  # its first bit, unless a new block is needed

    def __init__(self, users: int, expected: int) -> None:
        super().__init__(np.int32, expected, largest=(users // 8 + 1) * 8)
        self.core_order = min(max(((users - 1) // LANES).bit_length(), SMALLEST), CORE_ORDER)


class Inboxes(Pool):
    items: Annotated[NDArray, NOTICE]


class State(Struct):
    """A site at one moment."""

    now: float
    end: Setting[float]
    phase_end: Setting[float]  # the hour of the next timed change
    calendar: Calendar
    tasks: list[Task]
    hooks: list[Hooks]  # by event
    work: int  # a rough count of steps since Python last had control
    locked: bool  # whether users' actions are refused: within a rule, and once the run is over

    # The event in hand.
    user: int
    story: int
    comment: int  # of a return: the reply that she comes back to
    page: int
    rank: int

    # The stories. Those before first_open have closed, those before first_upcoming have been on
    # the upcoming list for their time, and those from submitted on are still to come.
    stories: Annotated[NDArray, STORY]
    first_open: int
    first_upcoming: int
    submitted: int
    lifetime: Setting[float]
    pages: list[PageState]
    marks: Marks
    votes: VoteLog
    comments: CommentLog
    history: History

    # The users. fans[first_fan[u] : first_fan[u + 1]] follow user u.
    users: Annotated[NDArray, USER]
    first_fan: Annotated[NDArray, np.int64]
    fans: Annotated[NDArray, np.int32]
    inboxes: Inboxes

    # Scratch, with room for every story.
    shown: Annotated[NDArray, np.int32]
    acts: Annotated[NDArray, np.int64]

    if TYPE_CHECKING:

        def __getattr__(self, rule: str) -> Any: ...
        def __setattr__(self, rule: str, value: Any) -> None: ...
