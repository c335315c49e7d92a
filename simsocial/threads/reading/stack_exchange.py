"""Stack Exchange's table of comments, which answer the questions and answers of its posts."""

import re
from collections.abc import Sequence

import pandas as pd

from simsocial import tables
from simsocial.errors import InputError
from simsocial.progress import Progress
from simsocial.tables import Column
from simsocial.tables.columns import normalized
from simsocial.threads.reading.comment_tables import COLUMNS

_POSTS = {key: COLUMNS[key] for key in ("comment_id", "parent_id", "time", "author")}
_COMMENTS = _POSTS | {"parent_id": Column("id", ("post_id",))}


def holds_comments(file: tables.File) -> bool:
    """Whether a table has the header of Stack Exchange's Comments."""
    line = file.start[:1000].decode(file.encoding or "utf-8", "replace").partition("\n")[0]
    header = set(map(normalized, re.split(r"[,;\t|]", line)))
    parents = set(map(normalized, ("parent_id", *COLUMNS["parent_id"].usual)))
    return {"id", "postid", "creationdate"} <= header and not header & parents


def posts_with_comments(files: Sequence[tables.File], progress: Progress) -> pd.DataFrame:
    """Both tables as one. Comments are numbered apart from posts, so their ids get a prefix."""
    if not (others := [file for file in files if not holds_comments(file)]):
        raise InputError(
            f"{files[0].name}: is like Stack Exchange's table of comments, which says what post "
            "each is on but not what that answers. Name the table of posts too."
        )
    posts = tables.read(others, _POSTS, progress=progress).to_frame()
    own = [file for file in files if file not in others]
    comments = tables.read(own, _COMMENTS, progress=progress).to_frame()
    comments["comment_id"] = "c" + comments["comment_id"].astype(str)
    ids = ("comment_id", "parent_id", "author")
    both = [
        each.astype({key: "string" for key in ids if key in each}) for each in (posts, comments)
    ]
    return pd.concat(both).assign(type=lambda rows: rows["parent_id"].isna().map({True: "post"}))
