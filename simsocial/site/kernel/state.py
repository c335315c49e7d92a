"""Everything that the rules read and write.

In the kernel a user is her row in the network, and a story is its number in order of submission.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simsocial.site.kernel.calendar import Calendar
from simsocial.site.kernel.chance import Lookup, Pace
from simsocial.site.kernel.lists import Listing
from simsocial.site.kernel.logs import CommentLog, VoteLog, Window
from simsocial.site.kernel.pools import Pool
from simsocial.structs import Struct
from simsocial.threads.attachment import NODE, RULE

PAGES = ("submit", "front", "upcoming", "friends")
SUBMIT, FRONT, UPCOMING, FRIENDS = range(len(PAGES))

Record = Any  # one item of an array of records, whose fields are attributes

# What a view needs comes first, so that it lies in one cache line.
STORY = np.dtype(
    [
        ("taste_key", "i8"),
        ("appeal", "f8", 2),  # interest as swayed by the votes shown: to others, and to fans
        ("listed", "i8"),  # the last friends page that it was put on
        ("marks", "i4"),  # see marks.py
        ("marks_cover", "i4"),
        ("table", "i4"),
        ("table_order", "i4"),
        ("table_count", "i4"),
        ("views", "i4"),
        ("votes", "i4"),
        ("votes_by_fans", "i4"),
        ("votes_via", "i4", len(PAGES)),
        ("submitted_at", "f8"),
        ("promoted_at", "f8"),  # NaN until then
        ("interest", "f8"),
        ("fan_interest", "f8"),
        ("occasion", "i8"),  # what its draws are keyed on; unlike its number, planting keeps it
        ("entered", "i4"),  # its turn in entering the list that it is on
        ("submitter", "i4"),  # -1 until she is drawn
        ("submitter_fans", "i4"),
        ("comments", "i4"),
        ("thread", "i4"),
        ("thread_order", "i4"),
        ("thread_depth", "i4"),  # these three are set by measure_thread
        ("thread_width", "i4"),
        ("commenters", "i4"),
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
        ("in_python", "?"),
        ("counted", "?"),  # scratch, for counting a thread's commenters
    ],
    align=True,
)

NOTICE = np.dtype([("time", "f8"), ("story", "i4")])  # a friend acted on a story


class Marks(Pool):
    items: Annotated[NDArray, np.int32]


class Inboxes(Pool):
    items: Annotated[NDArray, NOTICE]


class Threads(Pool):
    items: Annotated[NDArray, NODE]


class State(Struct):
    """A site at one moment."""

    now: float
    end: float
    calendar: Calendar

    # The event in hand.
    user: int
    story: int
    comment: int  # of a return: the reply that she comes back to
    visits: int  # how many have begun
    visit_key: int
    opens_upcoming: bool

    # The stories. Those before first_open have closed, those before first_upcoming have been on
    # the upcoming list for their time, and those from submitted on are still to come.
    stories: Annotated[NDArray, STORY]
    first_open: int
    first_upcoming: int
    submitted: int
    front: Listing
    upcoming: Listing
    marks: Marks
    threads: Threads
    votes: VoteLog
    comments: CommentLog

    # The users. fans[first_fan[u] : first_fan[u + 1]] follow user u.
    users: Annotated[NDArray, USER]
    first_fan: Annotated[NDArray, np.int64]
    fans: Annotated[NDArray, np.int32]
    inboxes: Inboxes
    activity: Lookup
    visit_pace: Pace
    visit_count: float  # the next visit's place in the process of rate 1
    check_pace: Pace
    well_mixed: bool
    fan_scale: float  # the papers' a, b and S, if well mixed
    fan_decay: float
    submitter_fans: int

    # The settings in force; scenario/ says what each means.
    lifetime: float
    upcoming_share: float
    depth: Lookup
    friends_depth: Lookup
    limits_friends: bool
    upcoming_window: float
    friends_window: float
    friends_steady_until: float  # when the friends page's window or depth next changes
    shows_comments: bool
    threshold: float  # infinite if promotion is not by threshold
    fan_weight: float
    recent: Window  # its hours are infinite if all votes count
    late_promotion: bool
    social_influence: float
    novelty_decay: float
    tree: Annotated[NDArray, RULE]
    comment_chance: Annotated[NDArray, np.float64]  # of a non-voter, and of a voter
    return_chance: float
    return_median: float
    return_sigma: float
    notifications: float
    max_depth: int

    # A key for each purpose.
    submitters_key: int
    visits_key: int
    tastes_key: int
    checks_key: int
    friends_depth_key: int
    mixing_key: int
    comments_key: int

    # Scratch.
    page: Annotated[NDArray, np.int32]
    pages_made: int
    acts: Annotated[NDArray, np.int64]
    told: Annotated[NDArray, np.int32]
    blank_node: Annotated[NDArray, NODE]
    work: int  # a rough count of steps since Python last had control
