"""The reference page and the JSON Schema follow the schema."""

import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from docs.reference import generate_scenario
from simsocial import Scenario, load_scenario
from simsocial.scenario import catalog
from simsocial.scenario.keys import all_keys

STALE = "Run `python docs/reference/generate_scenario.py`."


@pytest.fixture(scope="module")
def editor():
    schema = json.loads(catalog.JSON_SCHEMA.read_text(encoding="utf-8"))
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_both_are_current():
    assert generate_scenario.PAGE.read_text(encoding="utf-8") == generate_scenario.markdown(), STALE
    assert catalog.JSON_SCHEMA.read_text(encoding="utf-8") == generate_scenario.json_schema(), STALE


def test_the_page_explains_every_key():
    page = generate_scenario.markdown()
    assert [key for key in all_keys(Scenario) if f"{key[-1]}`" not in page] == []
    assert "|  |" not in page


@pytest.mark.parametrize("name", catalog.bundled())
def test_editors_accept_the_bundled_files_and_their_full_form(name, editor):
    editor.validate(YAML(typ="safe").load(catalog.find(name)))
    editor.validate(load_scenario(name).to_data())


@pytest.mark.parametrize(
    "data",
    [
        {"time": {"warmup": "48 h", "duration": "2 days"}, "users": None},
        {"users": {"count": "70_000", "visit_rate": "9/d", "upcoming_share": "30%"}},
        {"interface": {"ranking": "hacker_news", "promotion": {"votes": 60}}},
        {"interface": {"ranking": "rules.py:hot"}, "users.count": 5},
        {"comments": {"tree": {"beta": 2}, "max_depth": None}},
        {"changes": [{"at": "1d", "set": {"stories.rate": 1}}]},
    ],
)
def test_editors_accept_what_loading_does(data, editor):
    load_scenario(data)
    editor.validate(data)


@pytest.mark.parametrize(
    "data",
    [
        {"user": {}},
        {"users": {"count": 0}},
        {"users": {"count": "70,000"}},
        {"users": {"upcoming_share": 2}},
        {"time": {"warmup": "soon"}},
        {"interface": {"ranking": {"kind": "newest", "gravity": 1}}},
        {"comments": {"tree": "digg"}},
    ],
)
def test_editors_mark_mistakes(data, editor):
    assert not editor.is_valid(data)
