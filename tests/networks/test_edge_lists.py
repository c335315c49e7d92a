"""Edge lists: which user is the fan, and what is a link and what a header."""

import gzip
import json

import networkx as nx
import pandas as pd
import pytest

from simsocial import InputError, load_scenario, networks

LINKS = {(1, 2), (3, 2), (2, 4)}
RECORDS = [{"source": fan, "target": followed} for fan, followed in sorted(LINKS)]


@pytest.fixture
def links(tmp_path):
    def links(text, **options):
        (tmp_path / "fans.txt").write_bytes(text.encode())
        return set(networks.read(tmp_path / "fans.txt", **options).to_networkx().edges)

    return links


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n3,2\n2,4",
        "1 2\n  3   2\n2\t4 \n",
        "1, 2\n3, 2\n2, 4\n",
        '"1", "2"\n"3", "2"\n"2", "4"\n',
        "1 2 {}\n3 2 {'weight': 1}\n2 4 {}\n",
        "1,2,\n3,2,\n2,4,\n",
        "1.0,2.0\n3.0,2.0\n2.0,4.0\n",
        "1|2\n#5|6\n3|2\n\n# the end\n2|4\n",
        "% asym\n% 3 4 4\n1 2\n3 2\n2 4\n",
        "# links from a to b\n# FromNodeId\tToNodeId\n1\t2\r\n3\t2\r\n2\t4\r\n",
        "# target source\n2 1\n2 3\n4 2\n",
        "My network\n\n1,2\n3,2\n2,4\n",
        "My network,\n,\n1,2\n3,2\n2,4\n",
        "who;whom\n1;2\n3;2\n2;4\n",
        "My network\nwho whom\n1 2\n3 2\n2 4\n",
        "Target,Weight,Source\n2,9,1\n2,9,3\n4,9,2\n",
        "user,follower\n2,1\n2,3\n4,2\n",
        "user,followers\n2,1\n2,3\n4,2\n",
        "Channel;Subscriber\n2;1\n2;3\n4;2\n",
        "user,friend,followers\n1,2,9\n3,2,9\n2,4,9\n",
        "time,user,target\n9,1,2\n9,3,2\n9,2,4\n",
        "| fan | followed |\n|---|:---:|\n| 1 | 2 |\n| 3 | 2 |\n| 2 | 4 |\n",
        " fan | followed\n-----+------\n   1 |  2\n   3 |  2\n   2 |  4\n(3 rows)\n",
        json.dumps({"data": RECORDS, "next": None}),
        json.dumps({"pages": 1, "hits": RECORDS}, indent=2),
        "\n".join(json.dumps({"data": page}) for page in (RECORDS[:2], RECORDS[2:], [])),
        "\n".join(json.dumps(record | {"data": []}) for record in RECORDS),
        "source,target,weight\n-,-,-\n1,2,1\n3,2,1\n2,4,1\n",
        "user_id,friend_id\n1,2\n3,2\n2,4\n",
        '"from" "to"\n"1" 1 2\n"2" 3 2\n"3" 2 4\n',
        "\ufefffan,followed\n1,2\n\ufefffan,followed\n3,2\n2,4\n",
        '{"source": 1, "target": 2}\n{"source": "3", "target": 2}\n{"source": 2, "target": 4}',
    ],
)
def test_forms_of_one_network(text, links):
    assert links(text) == LINKS


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("2,1\n2,3\n4,2", {"direction": "fan_second"}),
        ("source,target\n2,1\n2,3\n4,2", {"direction": "fan_second"}),
        ("user,fans\n2,1\n2,3\n4,2", {"direction": "fan_second"}),
        ("followed,fan\n2,1\n2,3\n4,2", {"direction": "fan_second"}),
        ('"0","99","1","2"\n"0","99","3","2"\n"0","0","2","4"', {"columns": (3, 4)}),
        ("w,b,a\n0,2,1\n0,2,3\n0,4,2", {"columns": ("a", "b")}),
        ("w,b,a\n0,2,1\n0,2,3\n0,4,2", {"columns": (2, "a"), "direction": "fan_second"}),
        (",0,1\n0,1,2\n1,3,2\n2,2,4", {"columns": (2, 3)}),
    ],
)
def test_direction_and_columns(text, options, links):
    assert links(text, **options) == LINKS


PAIRS = "1 2\n3 2\n2 4\n"
BOTH_WAYS = LINKS | {(followed, fan) for fan, followed in LINKS}
ONE_MUTUAL = LINKS | {(2, 3)}
DIGG = '"0","1214799565","1","2"\r\n"1","0","3","2"\r\n"0","1194104160","2","4"\r\n'
MATRIX = "%%MatrixMarket matrix coordinate "


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("% sym unweighted\n% 3 4 4\n" + PAIRS, {}, BOTH_WAYS),
        ("% sym unweighted\n" + PAIRS, {"direction": "fan_second", "columns": (1, 2)}, BOTH_WAYS),
        ("% sym positive\n1\t2\t5\t13\n3\t2\t1\t14\n2\t4\t1\t15\n", {}, BOTH_WAYS),
        ("% asym positive\n1 2 1 13\n3 2 1 14\n3 2 1 15\n4 4 1 16\n2 4 1 17\n", {}, LINKS),
        ("% asym signed\n1 2 +1\n3 2 1\n4 1 -1\n2 4 1\n", {}, LINKS),
        ("# Undirected graph: a.txt\n# FromNodeId\tToNodeId\n" + PAIRS, {}, BOTH_WAYS),
        ("# Directed graph (each unordered pair of nodes is saved once)\n" + PAIRS, {}, LINKS),
        ("# not undirected\n" + PAIRS, {}, LINKS),
        ("# FromNodeId ToNodeId Sign\n1 2 1\n3 2 1\n4 1 -1\n2 4 1\n", {}, LINKS),
        (DIGG, {}, ONE_MUTUAL),
        ("0.0,2009-06-01,1,2\n1.0,2009-06-02,3,2\n0.0,,2,4", {"columns": (3, 4)}, ONE_MUTUAL),
        ("1,1214799565,1,2\n2,1214799565,3,2\n1,0,2,4", {"columns": (3, 4)}, LINKS),
        ("day,time,a,b\n1,5,1,2\n1,6,3,2\n1,7,2,4", {"columns": (3, 4)}, LINKS),
        (DIGG, {"columns": (3, 4)}, ONE_MUTUAL),
        ("mutual,friend_date,user_id,friend_id\n" + DIGG, {}, ONE_MUTUAL),
        ("mutual,friend_date,user_id,friend_id\n" + DIGG, {"columns": (3, 4)}, ONE_MUTUAL),
        ("fan,followed,Mutual\n1,2,\n3,2,TRUE\n2,4,no\n", {}, ONE_MUTUAL),
        ("Source,Target,Type\n1,2,Directed\n3,2,Undirected\n2,4,Directed\n", {}, ONE_MUTUAL),
        (MATRIX + "pattern symmetric\n4 4 3\n2 1\n3 2\n4 2\n", {}, BOTH_WAYS),
        (MATRIX + "pattern symmetric\n4 4 3\n" + PAIRS, {"columns": (1, 2)}, BOTH_WAYS),
        (MATRIX[1:] + "pattern general\n% a note\n4 4 3\n" + PAIRS, {}, LINKS),
        (MATRIX + "pattern general\n4 4 3\n2 1\n2 3\n4 2\n", {"direction": "fan_second"}, LINKS),
        (MATRIX + "real general\n4 4 5\n1 2 .5\n3 2 1\n2 4 9\n1 3 0\n1 4 -1\n", {}, LINKS),
        ("*Vertices 4\n*Edges\n" + PAIRS, {}, BOTH_WAYS),
        ("% a\n*Network b\n*Vertices 4\n\n*Arcs\n1 2\n2 4 3\n*Edges\n2 3\n", {}, ONE_MUTUAL),
        ("*vertices 4\n*edges\n*arcs\n" + PAIRS, {"columns": (1, 2)}, LINKS),
        ("*Vertices 4\n*Arcs\n1: 1 2 1\n2: 3 2 1\n2: 2 4 1\n", {}, LINKS),
        ("*Vertices 4\n*Edgeslist\n2 1 3 4\n", {}, BOTH_WAYS),
        ("*Vertices 4\n*Matrix\n0 1 0 0\n0 0 0 1\n0 1 0 0\n0 0 0 0\n", {}, LINKS),
        (
            '*Vertices 3\n1 "ann b" 0.1 0.2\n2 O\'Neil\n3 "c"\n*Arcs\n1 2\n',
            {},
            {("ann b", "O'Neil")},
        ),
        ("fan,followed\na,Zo\xeb\nb,Zoe\u0308", {}, {("a", "Zo\xeb"), ("b", "Zo\xeb")}),
    ],
)
def test_what_a_format_says_of_its_links(text, options, expected, links):
    assert links(text, **options) == expected


def test_the_summary_counts_mutual_links_and_foes():
    rows = dict(fan=[1, 2, 3, 3, 4], followed=[2, 1, 2, 2, 1], mutual=[1, 1, 0, 0, 0])
    network = networks.read(pd.DataFrame(rows).assign(sign=[1, 1, 1, 1, -1]))
    assert network.summary == (
        "Read 4 users and 3 links from the DataFrame, where fan follows followed, and the reverse "
        "too in 2 mutual links. Dropped 0 self-loops, 1 repeat and 1 negative link."
    )


def test_users_without_links_are_kept_where_a_format_lists_them(tmp_path):
    for text in MATRIX + "pattern symmetric\n9 9 1\n2 1\n", "*Vertices 9\n*Edges\n1 2\n":
        (path := tmp_path / "fans.gz").write_bytes(gzip.compress(text.encode()))
        assert sorted(networks.read(path).ids) == list(range(1, 10))


def test_either_spelling_of_an_accent_finds_its_user():
    for spelling in "Zo\xeb", "Zoe\u0308":
        network = networks.from_networkx(nx.DiGraph([("a", spelling)]))
        assert network.rows(["Zo\xeb", "Zoe\u0308"]).tolist() == [0, 0]


def test_both_directions(links):
    assert links("1,2\n2,1\n2,3", direction="both") == {(1, 2), (2, 1), (2, 3), (3, 2)}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("ann,bob\nbob,cy", {}, {("ann", "bob"), ("bob", "cy")}),
        ("5 4\n0 1\n0 1\n0 1\n0 1", {"columns": (1, 2)}, {(5, 4), (0, 1)}),
        ("fan,followed\n[deleted],[1st]", {}, {("[deleted]", "[1st]")}),
        ("u1,u2\nu3,u4", {}, {("u1", "u2"), ("u3", "u4")}),
        ("ann,bob\ncy,di", {"columns": (1, 2)}, {("ann", "bob"), ("cy", "di")}),
        ("ann,bob\ncy,di", {"columns": ("ann", "bob")}, {("cy", "di")}),
        ("from,to\ncy,di", {"columns": (1, 2)}, {("cy", "di")}),
        ("NA,bob\n1,NA", {}, {("NA", "bob"), ("1", "NA")}),
        ("NA,1\n1,2\n2,1\n1,2", {}, {("NA", "1"), ("1", "2"), ("2", "1")}),
        ("NA,7\n007,7", {}, {("NA", "7"), ("007", "7")}),
        ("fan,followed\nann,bob\n#cats,bob", {}, {("ann", "bob"), ("#cats", "bob")}),
        ("fan,followed\n1e+05,100001", {}, {(100_000, 100_001)}),
        ("fan,followed\n", {}, set()),
    ],
)
def test_names_as_ids(text, options, expected, links):
    assert links(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("ann,bob\ncy,di", {}, "line 1: .* could be a header or data"),
        ("user1,user2\nuser5,user1", {}, "could be a header or data"),
        ("user,likes\nuser,bob", {}, "could be a header or data"),
        ("Nodes: 4\n1 2\n3 2\n2 4", {}, "could be a header or data"),
        ("0,99,1,2\n1,99,3,2", {}, r"which of the columns .* network\.columns"),
        ("1 2\n3 2 4 5\n2 4\n", {}, "line 2: has 4 cells"),
        ("1 2\n3 2\n2", {}, "line 3: has 1 cell"),
        ("1\n3 2\n2 4", {}, "line 1: has 1 cell"),
        ("1,2\n3,4\nfan,followed\n5,6", {}, "line 3: this looks like the header"),
        ("source,target,following\n1,2,0", {}, "each of .* could hold users"),
        ("user,friend,source\n1,2,web", {}, "each of .* could hold users"),
        ("5 4\n0 1\n1 2\n2 3\n3 4", {}, "line 1: 5 and 4 look like the numbers of users"),
        ('user,friend\n2,1\n1,"2,3"', {}, "line 3: .* is a list"),
        ('user,following\n1,"[2, 3]"', {}, "line 2: .* is a list"),
        ('{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 1}]}', {}, "nodes and links"),
        ("fan,followed\n1,2 # best\n2,3", {}, "line 2: .* has a comment"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 12", {}, "raw file"),
        ("who,fan\n1,2", {}, "no column is called followed"),
        ("fan,followed\n1,2", {"direction": "fan_second"}, "in doubt"),
        ("target,source\n1,2", {"direction": "fan_second"}, "in doubt"),
        ("fan,followed\n1,2\n3,2\nTotal,4", {}, "line 4: .* totals"),
        ("1,2\n#REF!,2\n", {}, "line 2: .* spreadsheet's error"),
        ("1\t2\n1,500\t2\n", {}, "line 2: .* thousands"),
        ("1,2\n1.23457E+18,2\n", {}, "line 2: .* rounded"),
        ("1.0,2.0\n9007199254740992.0,2.0\n", {}, "line 2: .* rounded"),
        ("% bip unweighted\n" + PAIRS, {}, "two kinds of thing"),
        ("% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", {}, "made and removed"),
        ("fan,followed,mutual\n1,2,1\n2,3,17\n", {}, "line 3: '17' does not say"),
        (MATRIX + "pattern general\n4 5 3\n" + PAIRS, {}, "4 rows and 5 columns"),
        (MATRIX + "pattern general\n4 4 4\n" + PAIRS, {}, "cut short"),
        (MATRIX + f"pattern general\n4 4 {10**15}\n" + PAIRS, {}, "memory"),
        (f"*Vertices {10**15}\n", {}, "memory"),
        ("*Vertices 3\n*Arcs\n" + PAIRS, {}, "'4', which is not listed"),
        ('*Vertices 2\n1 "7"\n2 "8"\n*Arcs\n1 7\n', {}, "'7', which is not listed"),
        ("*Vertices 4\n*Arcs\n1 2\n3", {}, "only one end"),
        ("*Vertices 4 2\n*Arcs\n" + PAIRS, {}, "two kinds of vertex"),
        ("1,2\n", {"columns": (1, 1)}, "two purposes"),
        ("1,2\n", {"columns": (1, 3)}, "only 2 columns"),
        ("a,b\n1,2\n", {"columns": ("aa", "b")}, "Did you mean 'a'"),
    ],
)
def test_doubt_is_refused(text, options, message, links):
    with pytest.raises(InputError, match=message):
        links(text, **options)


def test_a_file_a_frame_and_a_graph_give_the_same_rows(tmp_path):
    graph = nx.gnm_random_graph(60, 400, seed=1, directed=True)
    frame = nx.to_pandas_edgelist(graph).sample(frac=1, random_state=1)
    frame.to_parquet(tmp_path / "fans.parquet")
    spec = load_scenario({"network": {"kind": "file", "path": tmp_path / "fans.parquet"}}).network
    expected = networks.from_networkx(graph, 70)
    for network in (networks.build(spec, 70, 1), networks.read(frame, users=70)):
        assert network.ids.tolist() == expected.ids.tolist()
        assert network.fans.tolist() == expected.fans.tolist()


def test_words_among_numbers_are_reported():
    network = networks.read(pd.DataFrame({"fan": [1, 2, "NA"], "followed": [2, 3, 1]}))
    assert "1 word like 'NA'" in network.summary


def test_slashdot(data):
    network = networks.read(data / "soc-Slashdot0902.txt.gz")
    assert (network.users, network.links) == (82_168, 948_464 - 78_303)
    assert "FromNodeId follows ToNodeId. Dropped 78,303 self-loops and 0 repeats" in network.summary
