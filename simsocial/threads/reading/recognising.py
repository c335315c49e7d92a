"""Which site's JSON a file is, or whether it is a plain table, by the keys in its text."""

import re
from collections.abc import Mapping, Sequence

from simsocial import tables
from simsocial.tables.columns import normalized
from simsocial.tables.files import LONGEST_ROW
from simsocial.threads.reading import sites
from simsocial.threads.reading.any_site import ANY
from simsocial.threads.reading.comment_tables import COLUMNS, SITES_PARENTS
from simsocial.threads.reading.site import Site
from simsocial.threads.reading.sites import HACKER_NEWS

TABLE = "table"

_WRAPPED = (sites.REDDIT, sites.YOUTUBE)  # their posts lie within objects, and name parents
_OTHERS = (sites.DISCOURSE, sites.BLUESKY, sites.MASTODON, sites.TWEETS, sites.LOBSTERS)
_PLAIN_KEY = re.compile(r'"([\w .-]{1,40})"\s*:\s*[^\s{\[]')
_PARENTS = {normalized(name) for name in ("parent_id", *COLUMNS["parent_id"].usual)}
_TABLES_PARENTS = _PARENTS - set(map(normalized, SITES_PARENTS))
_ITEM = r'"type"\s*:\s*"comment"'


def sites_of(files: Sequence[tables.File], names: Mapping[str, str | int]) -> list[Site | str]:
    """For each file of JSON, its site or TABLE. One that does not show it goes with the others."""
    found = [_site_of(file, names) for file in files]
    usual = next(filter(None, found), ANY)
    if HACKER_NEWS in found:  # Firebase's comments make a table, but not its story on its own
        found = [
            HACKER_NEWS if site == TABLE and re.search(_ITEM, _text(file, file.start)) else site
            for file, site in zip(files, found, strict=True)
        ]
    return [site or usual for site in found]


def _site_of(file: tables.File, names: Mapping[str, str | int]) -> Site | str | None:
    text = _text(file, file.start)
    if (site := _shown_by(text, names)) is None:
        with file.open() as content:  # stories without a comment may come first, or a long text
            if len(more := content.read(LONGEST_ROW)) > len(file.start):
                site = _shown_by(text := _text(file, more), names)
    return site or (HACKER_NEWS if re.search(HACKER_NEWS.mark, text) else None)


def _text(file: tables.File, start: bytes) -> str:
    return start.decode(file.encoding or "utf-8", "replace").lstrip("\ufeff")


def _shown_by(text: str, names: Mapping[str, str | int]) -> Site | str | None:
    nests = "replies" in names or re.search(ANY.mark, text)
    for site in _WRAPPED:
        if "comment_id" not in names and re.search(site.mark, text):
            return site
    if not nests and ("parent_id" in names or _has_key(text, _TABLES_PARENTS)):
        return TABLE
    for site in _OTHERS:
        if re.search(site.mark, text):
            return site
    if nests:
        return HACKER_NEWS if re.search(HACKER_NEWS.mark, text) else ANY
    return TABLE if _has_key(text, _PARENTS) else None


def _has_key(text: str, names: set[str]) -> bool:
    """Whether one of these keys has a plain value. In a table, the first lines show it."""
    parts = text[:10_000], text
    return any(names & {*map(normalized, {*_PLAIN_KEY.findall(part)})} for part in parts)
