"""What each story knows of each user: four bits.

Most stories reach a few dozen users, and some reach most of the site. So a story starts with the
bits of the most active users only, who are the first rows, and a hash table for everyone else.
When that table grows large, the story takes a lane in a block that has a word for every user.
Stories that spread at the same time are read together, so a reader's marks lie side by side.
"""

from simsocial.jit import inline, jit, likely
from simsocial.site.engine.pools import give_back, take
from simsocial.site.engine.state import LANES, Record, State

SEEN = 1
VOTED = 2
FAN = 4  # she follows one of its voters
TOLD = 8  # it is in her inbox, and telling her again would change nothing
DID = 16  # never stored: at first sight, DID << n says that she has just had reaction n

_BITS, _WORD = 4, 32
_LANES_ORDER = 31  # a word for each user, and then a count of the lanes that are not done with
_FIRST_TABLE_ORDER = 5


@inline
def open_marks(site: State, story: Record) -> None:
    """Give a new story blank marks."""
    story.marks, story.marks_step = _WORD * _blank(site, site.marks.core_order), _BITS
    story.marks_cover = LANES << site.marks.core_order


@inline
def free_marks(site: State, story: Record) -> None:
    """Give back the story's memory."""
    block = story.marks // _WORD
    if story.marks_step == _BITS:
        give_back(site.marks, block, site.marks.core_order)
        give_back(site.marks, story.table, story.table_order)
    else:
        site.marks.items[block + len(site.users)] -= 1
        if not site.marks.items[block + len(site.users)]:
            give_back(site.marks, block, _LANES_ORDER)


@inline
def mark(site: State, story: Record, user: int, add: int, remove: int) -> int:
    """Set the bits `add` and clear the bits `remove`. Gives the marks as they were."""
    bit = _place(story, user) if likely(user < story.marks_cover) else _find(site, story, user)
    bits, shift = site.marks.items[bit >> 5], bit & 31
    site.marks.items[bit >> 5] = (bits | (add << shift)) & ~(remove << shift)
    return (bits >> shift) & 15


@inline
def peek(site: State, story: Record, user: int) -> int:
    """A user's marks. Unlike `mark`, this makes no room for a user who has none."""
    if user < story.marks_cover:
        bit = _place(story, user)
        return site.marks.items[bit >> 5] >> (bit & 31) & 15
    return site.marks.items[_probe(site, story, user)] & 15 if story.table_order else 0


@inline
def likely_word(story: Record, user: int) -> int:
    """Where the search for a user's marks starts."""
    direct, hashed = _place(story, user) >> 5, story.table + _hash(story, user)
    return direct if user < story.marks_cover else hashed


@inline
def _place(story: Record, user: int) -> int:
    """The first bit of the marks of a user whom the story covers."""
    return story.marks + user * story.marks_step


@inline
def _hash(story: Record, user: int) -> int:
    return ((user * 0x9E3779B1) & 0xFFFFFFFF) >> (32 - story.table_order)


@jit
def _find(site: State, story: Record, user: int) -> int:
    """The first bit of the marks of a user outside the core, which are made if they are new."""
    if 2 * story.table_count + 1 >= 1 << story.table_order:
        _widen(site, story)
        if user < story.marks_cover:
            return _place(story, user)
    word = _probe(site, story, user)
    story.table_count += site.marks.items[word] == 0
    site.marks.items[word] |= user << _BITS
    return word * _WORD


@inline
def _probe(site: State, story: Record, user: int) -> int:
    """The user's word in the table, or the empty one where she belongs. It holds user << 4."""
    place = _hash(story, user)
    while True:
        held = site.marks.items[story.table + place]
        if min(held, (held >> _BITS) ^ user) == 0:  # one test, since two could not be predicted
            return story.table + place
        place = (place + 1) & ((1 << story.table_order) - 1)


@jit
def _widen(site: State, story: Record) -> None:
    """Make the table larger, or change to a lane once that costs little more."""
    table, order = story.table, story.table_order
    wider = max(order + 2, _FIRST_TABLE_ORDER)
    if 8 << wider >= len(site.users) // LANES:
        cover_everyone(site, story)
        return
    story.table, story.table_order, used = _blank(site, wider), wider, table
    for word in range(table, table + (1 << order) if order else table):
        site.marks.items[used] = held = site.marks.items[word]
        used += held != 0
    for held in site.marks.items[table:used]:
        site.marks.items[_probe(site, story, held >> _BITS)] = held
    give_back(site.marks, table, order)


@jit
def cover_everyone(site: State, story: Record) -> None:
    """Move a story's marks to the next free lane, unless it has a place for every user."""
    if story.marks_cover >= len(site.users):
        return
    marks, core = site.marks, story.marks // _WORD
    if not marks.next_lane % _WORD:
        marks.next_lane = _WORD * _blank(site, _LANES_ORDER)
        marks.items[marks.next_lane // _WORD + len(site.users)] = LANES
    words, block, shift = marks.items, marks.next_lane // _WORD, marks.next_lane % _WORD
    for word in range(1 << marks.core_order):
        held = words[core + word]
        for i in range(LANES):
            words[block + LANES * word + i] |= (held >> _BITS * i & 15) << shift
    if story.table_order:
        for held in words[story.table : story.table + (1 << story.table_order)]:
            words[block + (held >> _BITS)] |= (held & 15) << shift
    give_back(marks, core, marks.core_order)
    give_back(marks, story.table, story.table_order)
    story.marks, story.marks_step, story.marks_cover = marks.next_lane, _WORD, len(site.users)
    story.table_order = 0
    marks.next_lane += _BITS


@inline
def _blank(site: State, order: int) -> int:
    offset = take(site.marks, order)
    block = site.marks.items[offset : offset + min(1 << order, site.marks.largest)]
    for i in range(len(block)):
        block[i] = 0
    return offset
