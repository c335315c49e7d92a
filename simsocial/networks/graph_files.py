"""Networks in Matrix Market's and Pajek's formats, read by SciPy and by networkx."""

import io
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from simsocial import memory
from simsocial.errors import InputError
from simsocial.networks.links import Links
from simsocial.tables import identifiers
from simsocial.tables.files import File

_ONE_KIND = "A fan network links users to users. Give a file of that kind."


def read_matrix_market(file: File) -> Links:
    """An adjacency matrix, in which the row follows the column. Users count from 1."""
    import scipy.io
    import scipy.sparse

    text = "".join(file.blocks()).lstrip().encode()
    try:
        rows, columns, entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(text))
        memory.require(60 * (rows + entries), f"Reading {file.name}", "Use a part of it.")
        matrix = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(text)))
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{file.name}: cannot be read as a Matrix Market file ({error}). "
            "Correct it, or see whether it is cut short."
        ) from None
    if rows != columns:
        raise InputError(f"{file.name}: has {rows:,} rows and {columns:,} columns. {_ONE_KIND}")
    mutual = symmetry == "symmetric"
    # SciPy has mirrored a symmetric matrix already.
    given = (matrix.data != 0) & ((matrix.row >= matrix.col) | (not mutual))
    return Links(
        matrix.row[given],
        matrix.col[given],
        np.arange(1, rows + 1),
        mutual,
        negative=matrix.data[given].real < 0,
    )


def read_pajek(file: File) -> Links:
    """Pajek's arcs, from the fan to the user followed, and its edges, which go both ways."""
    lines = (line.strip() for line in file.lines())
    sections = list(_sections(line for line in lines if line and not line.startswith("%")))
    try:
        labels = _labels(sections, file)
        links = [link for section in sections for link in _links(*section, len(labels))]
    except InputError:
        raise
    except (ValueError, LookupError) as error:
        raise InputError(
            f"{file.name}: cannot be read as a Pajek network ({error}). Correct it."
        ) from None
    # Labels become ids as an edge list's would: whole numbers if all are, and else text.
    ids = identifiers.joined([identifiers.compact(pa.array(labels, pa.string()))]).to_numpy()
    if len(set(ids)) < len(ids):
        raise InputError(f"{file.name}: two vertices have the same label. Give each user her own.")
    fans, followed, mutual, negative = np.array(links, np.int32).reshape(-1, 4).T
    return Links(fans, followed, ids, mutual > 0, negative > 0)


def _links(heading: str, body: list[str], vertices: int) -> Iterator[tuple[int, int, bool, bool]]:
    """A section's links: the two vertices from 0, whether it is mutual, and whether negative.

    networkx takes all that follows a heading for one kind of link, and needs every vertex listed.
    """
    import networkx as nx

    kind = heading.split()[0].lower()
    if kind in ("*network", "*vertices"):
        return
    if kind not in ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"):
        raise ValueError(f"it has the section {heading!r:.40}")
    if kind.endswith("list"):
        body = [f"{one} {other}" for one, *others in map(str.split, body) for other in others]
    if any(len(line.split()) < 2 for line in body):
        raise ValueError("a link has only one end")
    places = {str(place + 1): place for place in range(vertices)}
    listed = [f"*vertices {vertices}", *(f"{number} {number}" for number in places)]
    graph = nx.parse_pajek([*listed, kind.removesuffix("list"), *body])
    if unknown := graph.nodes - places.keys():
        raise ValueError(f"a link names the vertex {min(unknown)!r:.40}, which is not listed")
    for one, other, weight in graph.edges(data="weight", default=1):
        yield places[one], places[other], not graph.is_directed(), weight < 0


def _sections(lines: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    heading = next(lines)
    body: list[str] = []
    for line in lines:
        if line.startswith("*"):
            yield heading, body
            heading, body = line, []
        else:
            body.append(line)
    yield heading, body


def _labels(sections: list[tuple[str, list[str]]], file: File) -> list[str]:
    """Each vertex's label, or its number if it has none."""
    found = [each for each in sections if each[0].lower().startswith("*vertices")]
    if len(found) != 1:
        raise ValueError(f"it has {len(found)} sections of vertices")
    ((heading, body),) = found
    count, *first_mode = map(int, heading.split()[1:])
    if first_mode:
        raise InputError(f"{file.name}: has two kinds of vertex. {_ONE_KIND}")
    memory.require(2000 * count, f"Reading {file.name}", "Save it as an edge list.")
    labels = {str(number): str(number) for number in range(1, count + 1)}
    for line in body:
        number, label = re.findall(r'^(\S+)\s*("[^"]*"|\S*)', line)[0]
        if number not in labels:
            raise ValueError(f"the vertex {number!r:.40} is not among the {count:,} announced")
        labels[number] = label.strip('" ') or number
    return list(labels.values())
