"""GraphML and GEXF, read by networkx.

networkx refuses a file that mixes directions or has an attribute that it cannot convert, and passes
over nested graphs. So it is given only the nodes and the edges, in one graph of one direction.
"""

import io
from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring
from xml.parsers import expat

import networkx as nx

from simsocial.errors import InputError
from simsocial.tables import File

NAMES, WEIGHTS = ("name", "label"), ("sign", "weight")
"""The attributes that are read, of nodes and of edges."""

_GROWTH = 30  # of memory, as text becomes two trees of elements and a graph


def read_graphml(file: File) -> nx.MultiGraph:
    root = _parsed(file)
    graph = _only_graph(root)
    if graph.find(".//hyperedge") is not None:
        raise ValueError("it has hyperedges, and a link joins just two users")
    keys = [
        key for key in root.findall("key") if key.get("attr.name", "").lower() in NAMES + WEIGHTS
    ]
    for key in keys:
        key.attrib |= {"attr.name": key.attrib["attr.name"].lower(), "attr.type": "string"}
        key[:] = key.findall("default")
    read = {key.get("id") for key in keys}
    nodes, edges = list(graph.iter("node")), []
    for inner in graph.iter("graph"):
        usual = str(inner.get("edgedefault", graph.get("edgedefault")) == "directed").lower()
        edges += [(e, e.get("directed", usual) in ("true", "1")) for e in inner.findall("edge")]
    for element in *nodes, *(edge for edge, _ in edges):
        element[:] = [
            data for data in element.findall("data") if data.get("key") in read and not len(data)
        ]
    direction, links = _of_one_direction(edges)
    graph.attrib, graph[:] = {"edgedefault": direction}, [*_only(nodes, "id"), *links]
    root.attrib, root[:] = {"xmlns": "http://graphml.graphdrawing.org/xmlns"}, [*keys, graph]
    return nx.parse_graphml(tostring(root, "unicode"), force_multigraph=True)


def read_gexf(file: File) -> nx.Graph:
    graph = _only_graph(_parsed(file))
    usual = graph.get("defaultedgetype", "undirected")
    nodes = list(graph.iter("node"))
    edges = [(edge, edge.get("type", usual).lower() == "directed") for edge in graph.iter("edge")]
    for element in *nodes, *(edge for edge, _ in edges):
        del element[:]
    direction, links = _of_one_direction(edges)
    root = Element("gexf", xmlns="http://www.gexf.net/1.2draft")
    graph = SubElement(root, "graph", defaultedgetype=direction)
    SubElement(graph, "nodes").extend(_only(nodes, "id", "label"))
    SubElement(graph, "edges").extend(links)
    return nx.read_gexf(io.BytesIO(tostring(root, "utf-8")))


def _parsed(file: File) -> Element:
    """The document, without its namespaces, which differ by version and by program.

    Its own word on its encoding holds. Python's parser opens no other file and no address.
    """

    def refuse_definitions(name: str, system: str | None, public: str | None, has_own: int) -> None:
        if has_own:
            raise InputError(
                f"{file.name}: its DOCTYPE has definitions, such as entities, which are not "
                "expanded. Remove the DOCTYPE, and write out any entity that is used."
            )

    content = file.contents(_GROWTH).getvalue().lstrip()
    checker = expat.ParserCreate()
    checker.StartDoctypeDeclHandler = refuse_definitions
    try:
        checker.Parse(content, True)
        root = fromstring(content)
    except (expat.ExpatError, ParseError) as error:
        raise ValueError(f"{error}, so it is not valid XML in the encoding it names") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _only_graph(root: Element) -> Element:
    if len(graphs := root.findall("graph")) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, where one belongs")
    return graphs[0]


def _of_one_direction(edges: list[tuple[Element, bool]]) -> tuple[str, list[Element]]:
    """Edges, given with whether each is directed. If any is, an undirected one becomes two."""
    links = _only((edge for edge, _ in edges), "source", "target", "weight")
    if not any(directed for _, directed in edges):
        return "undirected", links
    for edge, directed in edges:
        if not directed and (source := edge.attrib["source"]) != (target := edge.attrib["target"]):
            links.append(back := Element("edge", edge.attrib, source=target, target=source))
            back.extend(edge)
    return "directed", links


def _only(elements: Iterable[Element], *names: str) -> list[Element]:
    """The elements with no other attributes than these."""
    kept = list(elements)
    for element in kept:
        element.attrib = {name: value for name in names if (value := element.get(name, "").strip())}
        for name in {"id", "source", "target"}.intersection(names).difference(element.attrib):
            raise ValueError(f"one of its {element.tag}s has no {name}")
    return kept
