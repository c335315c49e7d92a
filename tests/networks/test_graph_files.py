"""Networks in the formats of graph programs, each with its own word on direction."""

import gzip

import networkx as nx
import pytest

from simsocial import InputError, networks, voting
from simsocial.cli import invoke

LINKS = {("ash", "birch"), ("birch", "Zoë"), ("cedar", "birch")}
NODES = '<node id="a"/><node id="b"/><node id="c"/>'
AB, BC = '<edge source="a" target="b"/>', '<edge source="b" target="c" {}/>'
MIXED = {("a", "b"), ("b", "c"), ("c", "b")}


def graphml(body, default="directed", keys=""):
    return f'<graphml>{keys}<graph edgedefault="{default}">{body}</graph></graphml>'


def gexf(edges, default='defaultedgetype="directed"', nodes=NODES):
    return (
        f'<?xml version="1.0"?><gexf xmlns="http://gexf.net/1.2"><graph {default}>'
        f"<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    )


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "fans").write_bytes(content.encode() if isinstance(content, str) else content)
        return networks.read(tmp_path / "fans", **options)

    return read


def links_of(network):
    return set(network.to_networkx().edges)


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_pajek])
@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph, nx.MultiDiGraph])
def test_what_networkx_writes(write, kind, tmp_path, read):
    graph = kind([*LINKS, ("ash", "birch")])
    graph.add_node("alone")
    write(graph, tmp_path / "written")
    content = gzip.compress((tmp_path / "written").read_bytes())
    expected = set(graph.to_directed().edges())
    assert (read(content).users, links_of(read(content))) == (5, expected)
    assert links_of(read(content, direction="fan_second")) == {link[::-1] for link in expected}


@pytest.mark.parametrize(
    ("text", "users", "links"),
    [
        ("% sym unweighted\n% 4 4 4\n1 2\n1 3\n2 3\n3 4\n", 4, 8),
        ("% asym positive\n1 2 1 130\n3 2 1 135\n3 2 1 139\n4 4 1 141\n2 4 1 142\n", 4, 3),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 4\n2 1\n3 1\n3 2\n4 3", 4, 8),
        ('*Vertices 4\n1 "ash"\n2 "birch"\n3 "cedar"\n4 "elm"\n*Edges\n1 2\n1 3\n2 3\n3 4', 4, 8),
        ("A title\n\n*Vertices 2\n*Matrix\n0 0.5\n0 0\n*Partition p\n*Vertices 2\n1\n2\n", 2, 1),
        ("fan,followed\nash,Zo\xeb\nbirch,Zoe\u0308\n", 3, 2),
    ],
)
def test_sizes(text, users, links, read):
    assert (read(text).users, read(text).links) == (users, links)


@pytest.mark.parametrize(
    "text",
    [
        graphml(NODES + AB + BC.format('directed="false"')),
        graphml(NODES + AB.replace("/", ' directed="true"/') + BC.format(""), "undirected"),
        graphml(
            '<node id="a"><graph edgedefault="undirected"><node id="b"/><node id="c"/>'
            f"{BC.format('')}</graph></node>{AB}"
        ),
        '<!DOCTYPE graphml SYSTEM "graphml.dtd">'
        + graphml(
            '<node id="a"><data key="k">many</data></node>' + AB + BC.format('directed="false"'),
            keys='<key id="k" attr.name="age" attr.type="int"/><key id="nameless"/>',
        ),
        gexf(AB + BC.format('type="mutual"')),
        gexf(AB + BC.format('type="undirected" start="2009-01-01"')),
        gexf(AB.replace("/", ' type="directed"/') + BC.format(""), default=""),
        gexf(AB + BC.format('type="mutual"') + '<edge source="c" target="a" weight="-2"/>'),
        'Creator "graph [ tool"\ngraph [ directed 1 comment "two\n\nlines" # a "note\n'
        'node [ id 1 label "a" _pos "0" age NaN ] node [ id 2 label "b" ] node [ id 3 label "c" ]'
        " edge [ source 1 target 2 ] edge [ source 1 target 2 ] edge [ source 2 target 3 ]"
        " edge [ source 3 target 2 value 1e5 ] edge [ source 3 target 1 value -1 ] ]",
    ],
)
def test_each_link_has_its_own_direction_and_other_details_do_not_matter(text, read):
    assert links_of(read(text)) == MIXED


@pytest.mark.parametrize(
    ("ids", "labels", "expected", "said"),
    [
        (["0", "1"], ["ann", "bob"], ("ann", "bob"), "by their labels"),
        (["n0", "n1"], ["70", "80"], (70, 80), "by their labels"),
        (["1", "2"], ["ann", "ann"], (1, 2), "missing or shared"),
        (["70", "80"], ["ann", "bob"], (70, 80), "the target. Dropped"),
    ],
)
def test_labels_are_the_ids_where_ids_only_count(ids, labels, expected, said, read):
    edge = '<edge source="{}" target="{}"/>'.format(*ids)
    pairs = list(zip(ids, labels, strict=True))
    nodes = "".join(f'<node id="{id}"><data key="k">{name}</data></node>' for id, name in pairs)
    for text in (
        graphml(nodes + edge, keys='<key id="k" attr.name="name"/>'),
        gexf(edge, nodes="".join(f'<node id="{id}" label="{name}"/>' for id, name in pairs)),
    ):
        assert links_of(read(text)) == {expected}
        assert said in read(text).summary


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_xml_names_its_own_encoding_and_other_formats_are_told(encoding, read):
    body = graphml('<edge source="Zoë" target="b"/>')
    declared = f'<?xml version="1.0" encoding="{encoding}"?>{body}'
    assert links_of(read(declared.encode(encoding))) == {("Zoë", "b")}
    for text in '*Vertices 2\n1 "Zoë"\n2 "b"\n*Arcs\n1 2', "fan,followed\nZoë,b":
        with pytest.raises(InputError, match="--encoding"):
            read(text.encode(encoding))
        assert links_of(read(text.encode(encoding), encoding=encoding)) == {("Zoë", "b")}


def test_xml_stays_within_its_file(read, tmp_path):
    (other := tmp_path / "other.dtd").write_text('<!ENTITY who "outsider">')
    body = graphml('<edge source="a" target="b"><desc>&who;</desc></edge>')
    with pytest.raises(InputError, match="undefined entity"):
        read(f'<!DOCTYPE graphml SYSTEM "{other}">{body}')
    for definition in f'SYSTEM "{other}"', '"ha"':
        with pytest.raises(InputError, match="not expanded"):
            read(f"<!DOCTYPE graphml [<!ENTITY who {definition}>]>{body}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graphml(NODES + AB)[:-9], "as a network in GraphML .* cut short"),
        (graphml("</graph><graph>"), "holds 2 graphs"),
        (graphml("<hyperedge/>"), "hyperedges"),
        (gexf('<edge source="a" target=""/>'), "has no target"),
        (graphml('<node id="Zo\xeb"/><node id="Zoe\u0308"/>'), "the same name"),
        ("graph [ edge [ source 1 target 2 ] ]", "as a network in GML .*undefined source"),
        ("graph [ " + "a [ " * 5000, "nested too deeply"),
        ("digraph G { a -> b }", "Graphviz"),
        ("time,user,story\n1,ann,7\n", "votes or comments"),
    ],
    ids=lambda text: text[:30],
)
def test_faults_are_named(text, message, read):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text", [graphml(AB), "% asym positive\n1 2 7\n", "*Vertices 2\n*Arcs\n1 2 7\n"]
)
def test_a_network_given_as_votes_is_sent_where_it_belongs(text, read, tmp_path):
    assert read(text).links == 1
    with pytest.raises(InputError, match=r"cannot be read as a table\. Give it where a network"):
        voting.read_votes(tmp_path / "fans")


def test_check_opens_the_network(tmp_path, capsys):
    (tmp_path / "fans.txt").write_text("fan\tfollowed\nann\tbob\n", "utf-16")
    (site := tmp_path / "site.yaml").write_text("network: {kind: file, path: fans.txt}")
    (study := tmp_path / "study.yaml").write_text("{base: site.yaml, arms: {a: {stories.rate: 3}}}")
    for file in site, study:
        assert invoke(["check", file]) == 2
        assert "--encoding utf-16" in " ".join(capsys.readouterr().err.split())
        assert invoke(["check", file, "--set", "network.encoding=utf-16"]) == 0
        assert capsys.readouterr().out.count("Read 2 users and 1 link") == 1


def test_a_default_sign_holds_where_an_edge_gives_none(read):
    key = '<key id="s" for="edge" attr.name="sign" attr.type="int"><default>-1</default></key>'
    friendly = '<edge source="b" target="c"><data key="s">1</data></edge>'
    assert links_of(read(graphml(NODES + AB + friendly, keys=key))) == {("b", "c")}
