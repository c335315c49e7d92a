"""Networks in GraphML, GEXF, GML, Pajek and Matrix Market files, read by networkx and SciPy."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from simsocial import memory
from simsocial.errors import InputError
from simsocial.networks import xml_graphs
from simsocial.networks.links import Links
from simsocial.tables import File, cells, formats, identifiers

_ONE_KIND = "A fan network links users to users. Give a file of that kind."
_WEIGHTS, _NEGATIVE = {*xml_graphs.WEIGHTS, "value"}, re.compile(r"\s*-[\d.]*[1-9]")
_NOT_NETWORK = re.compile(r"\*(partition|vector|permutation)", re.IGNORECASE)
_GML_PIECES = re.compile(
    r'(?P<text>"[^"]*")|(?P<comment>#.*)|(?P<graph>\bgraph\s*\[)|(?<=\s)(?:'
    r'(?P<nan>[-+]?(?i:nan|inf)\b(?!\s+[-\d"\[]))|(?P<real>[-+]?\d+(?=[eE][-+]?\d))|(?P<key>_+))'
)
_GML_EASED = {
    "comment": "",
    "graph": "graph [ multigraph 1 ",
    "nan": "NAN",
    "real": "{}.",
    "key": "x",
}


def read(file: File) -> tuple[Links, str]:
    """A file's links, each from its source to its target, and a sentence on its ids, if needed."""
    try:
        with memory.paused_collector():
            return _READERS[file.format](file)
    except InputError:
        raise
    except cells.BadCell as bad:
        raise InputError(f"{file.name}: the user {bad}") from None
    except MemoryError:
        raise InputError(f"{file.name}: does not fit in memory. Save it as an edge list.") from None
    except RecursionError:
        raise InputError(f"{file.name}: is nested too deeply. Save it as an edge list.") from None
    except (
        nx.NetworkXError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
    ) as error:
        raise InputError(
            f"{file.name}: cannot be read as {formats.called(file.format)} ({error!s:.200}). "
            "Correct it, or see whether it is cut short."
        ) from None


def _from_graph(graph: nx.Graph) -> tuple[Links, str]:
    place = {node: number for number, node in enumerate(graph)}
    usual = graph.graph.get("edge_default", {})
    links = [
        (place[one], place[other], _is_foe(usual | data))
        for one, other, data in graph.edges(data=True)
    ]
    fans, followed, negative = np.array(links, np.int32).reshape(-1, 3).T
    labels = [[data.get(key) for data in graph.nodes.values()] for key in xml_graphs.NAMES]
    ids, note = _ids([str(node) for node in graph], labels)
    return Links(fans, followed, ids, not graph.is_directed(), negative > 0), note


def _is_foe(data: dict[str, Any]) -> bool:
    return any(key in _WEIGHTS and _NEGATIVE.match(str(value)) for key, value in data.items())


def _ids(own: list[str], labellings: Sequence[Sequence[Any]]) -> tuple[NDArray[Any], str]:
    """The nodes' own ids, unless those only count them and each node has a label to itself."""
    counts = {re.sub(r"^n", "", node) for node in own}
    only_count = any(counts == set(map(str, range(at, at + len(own)))) for at in (0, 1))
    note = ""
    for labels in labellings if only_count else ():
        given = [None if label is None else str(label) for label in labels]
        if any(given) and given != own:
            if (ids := _distinct(given)) is not None:
                return ids, " Users are known by their labels."
            note = " Some labels are missing or shared, so users are known by their ids."
    if (ids := _distinct(own)) is None:
        raise ValueError("two nodes have ids that are blank or spell the same name")
    return ids, note


def _distinct(names: Sequence[str | None]) -> NDArray[Any] | None:
    """Names as an edge list would have them, whole numbers or text, if all differ."""
    ids = identifiers.composed(identifiers.compact(pa.array(names, pa.string())))
    is_distinct = not ids.null_count and len(ids.unique()) == len(ids)
    return ids.to_numpy(zero_copy_only=False, writable=True) if is_distinct else None


def _gml(file: File) -> nx.Graph:
    """networkx refuses repeated edges, and some of what igraph and graph-tool write."""

    def eased(piece: re.Match[str]) -> str:
        if piece.lastgroup == "text":
            return " ".join(piece[0].splitlines())
        return _GML_EASED[str(piece.lastgroup)].format(piece[0])

    return nx.parse_gml(_GML_PIECES.sub(eased, file.text(40)), label=None)


def _matrix_market(file: File) -> tuple[Links, str]:
    """An adjacency matrix, in which the row follows the column. Users count from 1."""
    import scipy.io
    import scipy.sparse

    text = f"{file.text(4).strip()}\n".encode()
    rows, columns, entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(text))
    memory.require(60 * (rows + entries), f"Reading {file.name}", "Use a part of it.")
    if rows != columns:
        raise InputError(f"{file.name}: has {rows:,} rows and {columns:,} columns. {_ONE_KIND}")
    matrix = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(text)))
    mutual = symmetry in ("symmetric", "hermitian")
    # SciPy has mirrored a symmetric matrix already.
    given = (matrix.data != 0) & ((matrix.row >= matrix.col) | (not mutual))
    ids, negative = np.arange(1, rows + 1), matrix.data[given].real < 0
    return Links(matrix.row[given], matrix.col[given], ids, mutual, negative), ""


def _pajek(file: File) -> tuple[Links, str]:
    """Pajek's arcs, from the fan to the user followed, and its edges, which go both ways."""
    lines = (line.strip() for line in file.text(100).split("\n"))
    sections = list(_sections(line for line in lines if line and not line.startswith("%")))
    # A project lists the vertices again for each of its partitions and vectors.
    others = {at for at, (heading, _) in enumerate(sections) if _NOT_NETWORK.match(heading)}
    sections = [each for at, each in enumerate(sections) if not {at, at - 1} & others]
    labels = _labels(sections, file)
    links = [link for section in sections for link in _links(*section, len(labels))]
    fans, followed, mutual, negative = np.array(links, np.int32).reshape(-1, 4).T
    ids, note = _ids(list(labels), [list(labels.values())])
    return Links(fans, followed, ids, mutual > 0, negative > 0), note


def _links(heading: str, body: list[str], vertices: int) -> Iterator[tuple[int, int, bool, bool]]:
    """A section's links: the two vertices from 0, whether it is mutual, and whether negative.

    networkx takes all that follows a heading for one kind of link, and knows no lists.
    """
    kind = heading.split()[0].lower()
    rows = [re.sub(r"^\d+:", "", line).split() for line in body]  # less a relation's number
    if kind in ("*network", "*vertices"):
        return
    if kind == "*matrix":
        entries = [entry for row in rows for entry in row]
        if len(entries) != vertices**2:
            raise ValueError(f"its matrix has {len(entries):,} entries")
        rows = [
            [str(at // vertices + 1), str(at % vertices + 1), entry]
            for at, entry in enumerate(entries)
            if float(entry)
        ]
    elif kind in ("*arcslist", "*edgeslist"):
        rows = [[one, other] for one, *others in rows for other in others]
    elif kind not in ("*arcs", "*edges"):
        raise ValueError(f"it has the section {heading!r:.40}")
    if any(len(row) < 2 for row in rows):
        raise ValueError("a link has only one end")
    kind = "*edges" if kind.startswith("*edges") else "*arcs"
    links = (" ".join(row[:3]).replace('"', "") for row in rows)
    graph = nx.parse_pajek(["*vertices 0", kind, *links])
    if unknown := [node for node in graph if not (node.isdecimal() and 0 < int(node) <= vertices)]:
        raise ValueError(f"a link names the vertex {unknown[0]!r:.40}, which is not listed")
    for one, other, weight in graph.edges(data="weight", default=1):
        yield int(one) - 1, int(other) - 1, kind == "*edges", weight < 0


def _sections(lines: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    heading = next(line for line in lines if line.startswith("*"))
    body: list[str] = []
    for line in lines:
        if line.startswith("*"):
            yield heading, body
            heading, body = line, []
        else:
            body.append(line)
    yield heading, body


def _labels(sections: list[tuple[str, list[str]]], file: File) -> dict[str, str]:
    """Each vertex's label, or its number if it has none."""
    found = [each for each in sections if each[0].lower().startswith("*vertices")]
    if len(found) != 1:
        raise ValueError(f"it has {len(found)} networks, where one belongs")
    ((heading, body),) = found
    count, *first_mode = map(int, heading.split()[1:])
    if first_mode:
        raise InputError(f"{file.name}: has two kinds of vertex. {_ONE_KIND}")
    memory.require(500 * count, f"Reading {file.name}", "Save it as an edge list.")
    labels = {str(number): str(number) for number in range(1, count + 1)}
    for line in body:
        number, label = re.findall(r'^(\S+)\s*("[^"]*"|\S*)', line)[0]
        if number not in labels:
            raise ValueError(f"the vertex {number!r:.40} is not among the {count:,} announced")
        labels[number] = label.strip('" ') or number
    return labels


_READERS: dict[str, Callable[[File], tuple[Links, str]]] = {
    "graphml": lambda file: _from_graph(xml_graphs.read_graphml(file)),
    "gexf": lambda file: _from_graph(xml_graphs.read_gexf(file)),
    "gml": lambda file: _from_graph(_gml(file)),
    "pajek": _pajek,
    "mtx": _matrix_market,
}
