"""Whatever is written, loading gives a scenario that round-trips, or an InputError."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from simsocial import InputError, Scenario, load_scenario
from simsocial.scenario import dump_yaml, parse_settings
from simsocial.scenario.keys import all_keys, kind_of, sections_at

KEYS = sorted({".".join(key) for key in all_keys(Scenario)})
KINDS = sorted(
    {kind_of(each) or "" for key in all_keys(Scenario) for each in sections_at(Scenario, key)}
)
WORDS = sorted({key.rpartition(".")[2] for key in KEYS})
scalars = st.one_of(
    st.sampled_from([*KINDS, "meneame", "a:b", "2d", "5%", "1/d", "1e999 h", "1_", 0.5, 10**400]),
    st.integers(-2, 50),
    st.floats(),
    st.booleans(),
    st.none(),
    st.text(max_size=6),
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3)
    ),
    max_leaves=5,
)
overrides = st.dictionaries(st.sampled_from(KEYS), values, max_size=3)


def loads_or_refuses(load):
    try:
        scenario = load()
    except InputError as error:
        assert str(error).endswith((".", "?"))
        return
    data = scenario.to_data()
    json.dumps(data)
    assert dump_yaml(load_scenario(data)) == dump_yaml(scenario)
    assert scenario.phases()[0][0] == 0 < scenario.end


@settings(max_examples=600)
@given(overrides, st.booleans())
def test_any_values(values, timed):
    values = {"changes": [{"at": 1, "set": values}]} if timed else values
    loads_or_refuses(lambda: load_scenario("digg-2006", values))


@settings(max_examples=500)
@given(
    st.sampled_from(KEYS),
    st.lists(st.sampled_from([*"[]{}:,&*!|>?-#'\"%\n\t 01.e_x", "<<", "!!int ", "!!float ", ": "])),
)
def test_any_yaml(key, pieces):
    loads_or_refuses(lambda: load_scenario({}, parse_settings([f"{key}={''.join(pieces)}"])))


@given(st.integers(1, 10**6), st.sampled_from([("min", 1 / 60), (" hours", 1), ("d", 24)]))
def test_a_time_is_its_amount_times_its_unit(thousandths, unit):
    scenario = load_scenario({"time.warmup": f"{thousandths / 1000}{unit[0]}"})
    assert scenario.time.warmup == thousandths / 1000 * unit[1]
