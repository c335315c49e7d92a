"""Scenarios: the schema, and loading from YAML."""

from simsocial.scenario.schema import Scenario

__all__ = ["Scenario"]
