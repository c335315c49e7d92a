"""Many threads, held as flat arrays."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from simsocial.errors import InputError
from simsocial.jit import jit
from simsocial.words import count

if TYPE_CHECKING:
    import networkx as nx

    from simsocial.threads.reading.assembly import Reading

_BATCH = 1_000_000  # comments for one compiled call, so that Ctrl-C is heard


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Forest:
    """Threads, each a story with its comments in the order in which they were written.

    Within a thread the story is node 0 and comments count from 1. `forest[i]` is the i-th thread's
    parent vector: the node that each of its comments answers.
    """

    sizes: NDArray[np.int64]
    """The number of comments in each thread."""
    parents: NDArray[np.int32]
    """All parent vectors, end to end."""
    authors: NDArray[np.int32] | None = None
    """Each comment's author, as a place in `author_ids`. Anonymous authors are -1."""
    times: NDArray[np.float64] | None = None
    """When each comment was written, in the source's unit. Dates become Unix seconds."""
    ids: NDArray[Any] | None = None
    """Each thread's id in the source."""
    groups: NDArray[Any] | None = None
    """Each thread's topic or subreddit."""
    author_ids: Any = None
    """The authors' ids in the source, as an array."""
    comment_ids: Any = None
    """The comments' ids in the source, as an array."""
    reading: Reading | None = None
    """What was read, repaired and dropped, if the forest came from a file."""

    @classmethod
    def from_parents(cls, vectors: Iterable[ArrayLike]) -> Forest:
        """A forest of parent vectors, such as `[[0, 0, 1], [0]]`."""
        threads = [np.ravel(vector) for vector in vectors]
        sizes = np.array([len(thread) for thread in threads], np.int64)
        return cls.checked(sizes, np.concatenate([np.zeros(0), *threads]))

    @classmethod
    def from_comments(cls, comments: pd.DataFrame) -> Forest:
        """The threads in a run's `comments` table, or in some stories' rows of it."""
        order = np.lexsort((comments["comment"], comments["story"]))
        ids, sizes = np.unique(comments["story"], return_counts=True)
        authors, author_ids = pd.factorize(comments["user"])
        forest = cls.checked(
            sizes,
            comments["parent"].to_numpy()[order],
            authors=authors[order].astype(np.int32),
            author_ids=np.asarray(author_ids),
            times=comments["time"].to_numpy()[order] if "time" in comments else None,
            ids=ids,
        )
        if not np.array_equal(comments["comment"].to_numpy()[order], forest.numbers):
            raise InputError(
                "The comments of each story must be numbered 1, 2, 3 and so on. "
                "Use `threads.read` for a table with gaps or other ids."
            )
        return forest

    @classmethod
    def checked(cls, sizes: NDArray[np.int64], parents: NDArray[Any], **details: Any) -> Forest:
        """A forest, once every parent is known to be the story or an earlier comment."""
        draft = cls(sizes, parents)
        valid = (parents >= 0) & (parents < draft.numbers) & (parents % 1 == 0)
        if not valid.all():
            row = int(valid.argmin())
            thread = np.searchsorted(draft.first, row, side="right")
            raise InputError(
                f"In thread {thread} (counted from 1), comment {draft.numbers[row]} answers "
                f"{parents[row]:g}, which is neither the story (0) nor an earlier comment."
            )
        return cls(sizes, parents.astype(np.int32), **details)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, thread: int) -> NDArray[np.int32]:
        thread = range(len(self))[thread]
        return self.parents[self.first[thread] : self.first[thread + 1]]

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        return (self[thread] for thread in range(len(self)))

    def __repr__(self) -> str:
        return f"<Forest of {count(len(self), 'thread')} with {count(self.comments, 'comment')}>"

    @property
    def comments(self) -> int:
        """The number of comments in all."""
        return len(self.parents)

    @functools.cached_property
    def first(self) -> NDArray[np.int64]:
        """The row at which each thread starts, and then the number of rows."""
        return np.concatenate(([0], np.cumsum(self.sizes)))

    @property
    def numbers(self) -> NDArray[np.int64]:
        """Each comment's number in its thread, from 1."""
        return np.arange(1, self.comments + 1) - np.repeat(self.first[:-1], self.sizes)

    @property
    def depths(self) -> NDArray[np.int32]:
        """Each comment's depth. A direct reply to the story has depth 1."""
        return self._history[0]

    @property
    def parent_degrees(self) -> NDArray[np.int32]:
        """The degree that each comment's parent had when chosen, or 0 if it is the story."""
        return self._history[1]

    @functools.cached_property
    def _history(self) -> NDArray[np.int32]:
        history = np.empty((2, self.comments), np.int32)
        _replay(self.first, self.parents, history[0], history[1])
        return history

    def batches(self, threads: NDArray[np.int64] | None = None) -> list[NDArray[np.int64]]:
        """Some threads, or all, in runs of about a million comments."""
        threads = np.arange(len(self)) if threads is None else threads
        ends = np.cumsum(self.sizes[threads])
        cuts = np.searchsorted(ends, np.arange(_BATCH, ends[-1] if len(ends) else 0, _BATCH))
        return np.split(threads, np.unique(cuts + 1))

    def select(self, threads: ArrayLike) -> Forest:
        """The threads at some positions, or under a mask."""
        chosen = np.atleast_1d(np.arange(len(self))[np.asarray(threads)])
        sizes = self.sizes[chosen]
        rows = np.repeat(self.first[chosen] - (np.cumsum(sizes) - sizes), sizes)
        rows += np.arange(len(rows))
        places = dict(authors=rows, times=rows, comment_ids=rows, ids=chosen, groups=chosen)
        details = {
            name: values.take(places[name])
            for name in places
            if (values := getattr(self, name)) is not None
        }
        return Forest(sizes, self.parents[rows], author_ids=self.author_ids, **details)

    def to_frame(self) -> pd.DataFrame:
        """A row for each comment, in the form of a run's `comments` table, which `read` takes."""
        ids = np.arange(len(self)) if self.ids is None else self.ids
        columns: dict[str, Any] = {
            "story": np.repeat(ids, self.sizes),
            "comment": self.numbers,
            "parent": self.parents,
            "depth": self.depths,
        }
        if self.times is not None:
            columns["time"] = self.times
        if self.authors is not None:
            known = np.arange(self.authors.max(initial=-1) + 1)
            names = pd.array(np.asarray(known if self.author_ids is None else self.author_ids))
            columns["user"] = names.take(self.authors, allow_fill=True)
        if self.groups is not None:
            columns["group"] = np.repeat(self.groups, self.sizes)
        if self.comment_ids is not None:
            columns["source_comment"] = np.asarray(self.comment_ids)
        return pd.DataFrame(columns)

    def to_networkx(self, thread: int | None = None) -> nx.DiGraph:
        """One thread, or all, with an edge from each comment to what it answers.

        One thread's nodes are numbers, and the story is 0. All threads' are (story, number).
        """
        import networkx as nx

        forest = self if thread is None else self.select([thread])
        graph = nx.DiGraph()
        for row in forest.to_frame().to_dict("records"):
            story, comment, parent = row.pop("story"), row.pop("comment"), row.pop("parent")
            if thread is None:
                comment, parent = (story, comment), (story, parent)
            if row["depth"] == 1:
                graph.add_node(parent, depth=0)
            graph.add_node(comment, **row)
            graph.add_edge(comment, parent)
        return graph


@jit
def _replay(
    first: NDArray[np.int64],
    parents: NDArray[np.int32],
    depths: NDArray[np.int32],
    parent_degrees: NDArray[np.int32],
) -> None:
    longest = 0
    for thread in range(len(first) - 1):
        longest = max(longest, first[thread + 1] - first[thread])
    depth, degree = np.zeros(longest + 1, np.int32), np.zeros(longest + 1, np.int32)
    for thread in range(len(first) - 1):
        for row in range(first[thread], first[thread + 1]):
            node, parent = row - first[thread] + 1, parents[row]
            depths[row] = depth[node] = depth[parent] + 1
            parent_degrees[row] = degree[parent]
            degree[parent] += parent > 0
            degree[node] = 1
