"""Edge lists: which user is the fan, and what is a link and what a header."""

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
        "% sym\n% 3 4 4\n1 2\n3 2\n2 4\n",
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
        ('"0","99","1","2"\n"1","99","3","2"\n"0","0","2","4"', {"columns": (3, 4)}),
        ("w,b,a\n0,2,1\n0,2,3\n0,4,2", {"columns": ("a", "b")}),
        ("w,b,a\n0,2,1\n0,2,3\n0,4,2", {"columns": (2, "a"), "direction": "fan_second"}),
        (",0,1\n0,1,2\n1,3,2\n2,2,4", {"columns": (2, 3)}),
    ],
)
def test_direction_and_columns(text, options, links):
    assert links(text, **options) == LINKS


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
        ('{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 1}]}', {}, "is a list"),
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
