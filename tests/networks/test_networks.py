"""Exact properties of networks, from every origin."""

import inspect
from unittest import mock

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simsocial import InputError, load_scenario, networks
from simsocial.networks import core_fringe
from simsocial.scenario.generators import SIZES
from simsocial.scenario.network import Core, Generated, WellMixed


def assert_sound(network):
    assert (network.first_fan.dtype, network.fans.dtype) == (np.int64, np.int32)
    assert network.fans.flags.c_contiguous and network.fans.flags.writeable
    assert (network.first_fan[0], network.first_fan[-1]) == (0, network.links)
    followed = np.repeat(np.arange(network.users), network.fan_counts)
    assert ((network.fans >= 0) & (network.fans < network.users) & (network.fans != followed)).all()
    assert (np.diff(followed * network.users + network.fans) > 0).all()


@pytest.mark.parametrize(
    ("users", "spec", "links"),
    [
        (1, Core(), 0),
        (50, Core(density=0), 0),
        (800, Core(density=1e9, follow_exponent=0.1), 800 * 799),
        (70_000, Core(), None),
        (5000, Core(fame_exponent=10, follow_exponent=10, follow_offset=1e-9), None),
    ],
)
def test_core_networks_are_sound(users, spec, links):
    network = networks.core(users, 1, spec)
    assert_sound(network)
    assert network.users == users
    assert links in (None, network.links)


def test_a_core_network_depends_on_its_seed_alone(monkeypatch):
    first = networks.core(500, 1)
    assert not np.array_equal(first.fans, networks.core(500, 2).fans)
    too_low = core_fringe._weights(500, Core())._replace(links=0.0)
    monkeypatch.setattr(core_fringe, "_cached_weights", lambda *_: too_low)
    assert np.array_equal(first.fans, networks.core(500, 1).fans)


def test_a_network_that_cannot_fit_is_refused():
    with pytest.raises(InputError, match=r"GB .* network\.density"):
        networks.core(1_000_000, 1, Core(density=1e9, follow_exponent=0))


def test_well_mixed_has_users_and_no_links():
    network = networks.build(WellMixed(), 7, 1)
    assert (network.users, network.links) == (7, 0)


nodes = st.integers(-3, 8) | st.just(2**63 - 1)


@given(
    st.lists(st.tuples(nodes, nodes)),
    st.booleans(),
    st.sampled_from([int, str]),
    st.integers(0, 20),
)
def test_any_graph_comes_back_less_its_loops_and_repeats(edges, directed, kind, users):
    edges = [(kind(fan), kind(followed)) for fan, followed in edges]
    graph = (nx.MultiDiGraph if directed else nx.MultiGraph)(edges)
    with mock.patch("simsocial.networks.links._PART", 3):
        network = networks.from_networkx(graph, users)
    assert_sound(network)
    back = network.to_networkx()
    assert set(back.edges) == {(a, b) for a, b in graph.to_directed().edges() if a != b}
    assert len(back) == max(users, len(graph))
    assert set(graph) <= set(back)
    assert (np.diff(network.fan_counts) <= 0).all()
    assert network.ids[network.rows(graph)].tolist() == list(graph)
    shuffled = networks.from_networkx(type(graph)(edges[::-1]), users)
    assert shuffled.ids.tolist() == network.ids.tolist()


def test_the_summary_counts_what_was_dropped():
    graph = nx.MultiGraph([("a", "b"), ("b", "a"), ("c", "c"), ("c", "c"), ("b", "c")])
    summary = networks.from_networkx(graph, 5).summary
    for part in ("3 users and 4 links", "both ways", "2 self-loops and 1 repeat.", "Added 2 users"):
        assert part in summary


def test_ids_are_matched_exactly():
    big = 2**62 + 1
    numbered = networks.from_networkx(nx.DiGraph([(7, big)]))
    assert numbered.rows(["7", np.int64(big)]).tolist() == [1, 0]
    assert networks.from_networkx(nx.DiGraph([("007", 7)])).rows([7, "007"]).tolist() == [0, 1]
    for network, user in [
        (numbered, "007"),
        (numbered, big - 1),
        (networks.core(5, 1), 5),
        (networks.core(5, 1), -1),
    ]:
        with pytest.raises(InputError, match="there is no user"):
            network.rows([user])
    with pytest.raises(InputError, match="same id"):
        networks.from_networkx(nx.DiGraph([(1, "1")]))


EXAMPLES = {
    **dict(m=2, p=0.1, k=4, r=2, h=4, l=5, m1=1, m2=2, d=4, radius=0.2, p_in=0.5, p_out=0.05),
    **dict(num_cliques=4, clique_size=4, sizes=[10, 20]),
    **dict.fromkeys(["deg_sequence", "in_degree_sequence", "out_degree_sequence", "w"], (2,) * 40),
}


@pytest.mark.parametrize("name", SIZES)
def test_each_generator_runs_repeats_and_is_about_the_size_foreseen(name):
    needed = inspect.signature(getattr(nx, name)).parameters.items()
    options = {
        key: EXAMPLES[key] for key, it in needed if key in EXAMPLES and it.default is it.empty
    }
    options |= {"p": [[0.5, 0.1], [0.1, 0.5]]} if name == "stochastic_block_model" else {}
    spec = Generated(generator=name, options=options)
    network = networks.build(spec, 40, 2**62)
    assert_sound(network)
    assert network.users >= 40
    assert network.links <= 2 * spec.size(40)
    again = networks.build(spec, 40, 2**62)
    assert (again.fans.tolist(), again.ids.tolist()) == (
        network.fans.tolist(),
        network.ids.tolist(),
    )


def test_a_generator_takes_the_runs_seed_unless_it_has_its_own():
    def links(seed):
        network = {"kind": "networkx", "generator": "gnm_random_graph", "options": {"m": 30}}
        return set(
            networks.build(load_scenario({"network": network}).network, 30, seed)
            .to_networkx()
            .edges
        )

    assert links(1) != links(2)
    fixed = Generated(generator="gnm_random_graph", options={"m": 30, "seed": 5})
    assert networks.build(fixed, 30, 1).fans.tolist() == networks.build(fixed, 30, 2).fans.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"m": 2, "sed": 1}, "Did you mean seed"),
        ({"m": 50}, "m < n"),
        ({"m": 2, "create_using": 1}, "no such"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        networks.build(Generated(generator="barabasi_albert_graph", options=options), 10, 1)
