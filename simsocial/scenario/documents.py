"""YAML files, read within limits into plain data that remembers its lines."""

import functools
import io
import os
import re
import warnings
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.scanner import Scanner

from simsocial.errors import InputError
from simsocial.scenario.keys import MOST_LEVELS, Key, split
from simsocial.scenario.units import absolute, decimal, plain

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
MOST_KEYS = 5_000

_TOO_DEEP = f"values are nested over {MOST_LEVELS} deep, or an alias holds itself. Flatten them."
_TAG = "tag:yaml.org,2002:"
_FILE_CODE = re.compile(r"(.+\.py)(:[\w.]+)")


@dataclass(frozen=True)
class Document:
    """A YAML file's keys and values. The files that it names are given by absolute paths."""

    path: Path
    data: dict[str, Any]
    lines: dict[Key, int]

    def where(self, key: Key = ()) -> str:
        """The file, and the line of `key` or of the nearest key around it."""
        key = split(*key)
        while key and key not in self.lines:
            key = key[:-1]
        return f"{self.path}, line {self.lines[key]}" if key else str(self.path)


def read_document(path: str | Path) -> Document:
    """Read a YAML file that holds a mapping."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path}: is larger than {MOST_BYTES:,} bytes. Is it the right file?")
    data, lines = _parse(content, str(path))
    if data is None:
        raise InputError(
            f"{path}: is empty. Write some keys, such as `extends: digg-2006` in a scenario "
            "or `base: digg-2006` in an experiment."
        )
    if not isinstance(data, dict):
        raise InputError(f"{path}: holds no keys. Write lines of the form `key: value`.")
    return Document(path, _with_absolute_paths(data, (), path.absolute().parent), lines)


def read_value(text: str, origin: str) -> Any:
    """One value, as YAML reads it. `origin` starts any message."""
    return _with_absolute_paths(_parse(os.fsencode(text), origin)[0], (), Path.cwd())


def dump_yaml(data: Any) -> str:
    """Plain data, or a scenario, as YAML that reads back the same."""
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = False
    writer.representer.sort_base_mapping_type_on_output = False
    writer.representer.ignore_aliases = lambda _: True
    writer.dump(plain(data), text)
    return text.getvalue()


def _with_absolute_paths(value: Any, key: Key, folder: Path) -> Any:
    """A copy in which the files named are relative to `folder` no longer."""
    if isinstance(value, dict):
        return {
            name: _with_absolute_paths(item, key + split(name), folder)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_with_absolute_paths(item, key, folder) for item in value]
    if not isinstance(value, str) or "options" in key or key == ("description",):
        return value
    if key[-2:] == ("network", "path"):
        return str(absolute(value, folder))
    code = _FILE_CODE.fullmatch(value)
    return f"{absolute(code[1], folder)}{code[2]}" if code else value


@functools.lru_cache(maxsize=32)  # a loop that loads one scenario often parses it once
def _parse(content: bytes, origin: str) -> tuple[Any, dict[Key, int]]:
    # Each of these marks starts a value. ruamel would take seconds to show that there are too many.
    if max(sum(map(content.count, [b",", b"[", b"{", b"- "])), content.count(b"\n")) > MOST_VALUES:
        raise InputError(f"{origin}: has over {MOST_VALUES:,} values or lines. Use fewer.")
    yaml, checker = YAML(typ="safe", pure=True), _Checker(origin)
    yaml.Scanner, yaml.Constructor = _Scanner, _Constructor
    try:
        with warnings.catch_warnings(action="ignore"):  # a reused anchor is legal
            if (root := yaml.compose(content)) is None:
                return None, {}
            checker.visit(root, (), 0)
            return yaml.constructor.construct_document(root), checker.lines
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{origin}: {_TOO_DEEP}") from None
    except MarkedYAMLError as error:
        raise InputError(_bad_syntax(error, content, origin)) from None
    except (YAMLError, ValueError, AssertionError):  # ruamel asserts on an unknown %YAML version
        raise InputError(f"{origin}: is not YAML in UTF-8. Save it as UTF-8 text.") from None


def _bad_syntax(error: MarkedYAMLError, content: bytes, origin: str) -> str:
    problem = ", ".join(filter(None, [error.context, error.problem]))
    mark = error.problem_mark or error.context_mark
    advice = "Check the indentation, brackets and quotes, and that a space follows each colon."
    if "'\\t'" in problem:
        advice = "Indent with spaces, not tabs."
    elif "single document" in problem:
        advice = "Remove the `---` line, or split the file."
    elif b"\xc2\xa0" in content:
        advice += " Replace the file's non-breaking spaces with plain ones."
    elif "mapping values" in problem:
        advice += " Put text that holds a colon in quotes."
    elif "for merging" in problem:
        advice = "`<<` merges mappings only. Name one, as in `<<: *common`."
    elif "escape" in problem:
        advice = "Put text with backslashes in single quotes."
    return f"{origin}, line {mark.line + 1}: this is not valid YAML ({problem}). {advice}"


class _Scanner(Scanner):
    """Stops at deep brackets, since ruamel's time for each token grows with their depth."""

    def fetch_flow_collection_start(self, *arguments: Any, **keywords: Any) -> None:
        if self.flow_level > MOST_LEVELS:
            raise RecursionError
        super().fetch_flow_collection_start(*arguments, **keywords)


class _Constructor(SafeConstructor):
    """Leaves as text what only looks like a number or a date."""

    def construct_object(self, node: Node, deep: bool = False) -> Any:
        if not isinstance(node, ScalarNode):
            return super().construct_object(node, deep)
        kind, text = str(node.tag).removeprefix(_TAG), node.value
        # An id such as 007 must stay as it is written, and so must 24:00 under YAML 1.1.
        if kind not in ("int", "float", "bool", "null") or re.match(r"0\d+$|.*:|.{100}", text):
            return text
        if kind == "float" and text.replace(".", "", 1).isdecimal():
            return decimal(text)
        try:
            return super().construct_object(node)
        except (ValueError, KeyError, IndexError):
            self.recursive_objects.pop(node)
            return text


class _Checker:
    """Walks ruamel's nodes before it builds them, for the limits and for each key's line.

    Aliases are followed, since they can multiply a small file. ruamel has no limit on that, and
    lets a key stand twice in a mapping that has a `<<`.
    """

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.lines: dict[Key, int] = {}
        self.values = 0

    def refuse(self, node: Node, cause: str) -> InputError:
        return InputError(f"{self.origin}, line {node.start_mark.line + 1}: {cause}")

    def visit(self, node: Node, key: Key, level: int) -> None:
        self.values += 1 + (len(node.value) // 100 if isinstance(node, ScalarNode) else 0)
        if self.values > MOST_VALUES:
            raise self.refuse(
                node, f"with aliases written out there are over {MOST_VALUES:,} values. Use fewer."
            )
        if max(level, len(key)) > MOST_LEVELS:
            raise self.refuse(node, _TOO_DEEP)
        tag = str(node.tag)
        usual = {"mapping": "map", "sequence": "seq"}.get(node.id, "")  # type: ignore[attr-defined]
        if not tag.startswith(_TAG + usual) or "python" in tag:
            raise self.refuse(node, f"the tag {tag:.60} has no meaning here. Remove it.")
        if isinstance(node, MappingNode):
            self.mapping(node, key, level + 1)
        elif isinstance(node, SequenceNode):
            self.sequence(node, key, level + 1)

    def mapping(self, node: MappingNode, key: Key, level: int) -> None:
        if len(node.value) > MOST_KEYS:
            raise self.refuse(node, f"this mapping has over {MOST_KEYS:,} keys. Use fewer.")
        for (_, value), (name, _) in pairwise(node.value):
            if _split_by_comma(value, name):
                raise self.comma(value, name)
        first_lines: dict[str, int] = {}
        for place, (name, value) in enumerate(node.value):
            inner, line = self.key_of(name, key), name.start_mark.line + 1
            if name.value in first_lines:
                first = f"{'.'.join(inner)} is given twice, first on line {first_lines[name.value]}"
                raise self.refuse(name, f"{first}. Keep one.")
            first_lines[name.value] = line
            if str(name.tag) == _TAG + "merge":
                for source in value.value if isinstance(value, SequenceNode) else [value]:
                    self.visit(source, key, level)
                continue
            # A key is text, even an arm called 1.50 or true.
            text = ScalarNode(_TAG + "str", name.value, name.start_mark, name.end_mark, name.style)
            node.value[place] = text, value
            self.lines[inner] = line
            for length in range(len(key) + 1, len(inner)):
                self.lines.setdefault(inner[:length], line)
            self.visit(value, inner, level)

    def key_of(self, name: Node, outer: Key) -> Key:
        if not isinstance(name, ScalarNode):
            raise self.refuse(name, "a key must be a word. Remove the brackets around it.")
        try:
            return outer + split(name.value)
        except InputError as error:
            raise self.refuse(name, str(error)) from None

    def sequence(self, node: SequenceNode, key: Key, level: int) -> None:
        # [1,2,3] is three numbers, but [1,000] and [0,5, 1,5] were meant as fewer than they hold.
        tight = [pair for pair in pairwise(node.value) if _split_by_comma(*pair)]
        for left, right in tight:
            if len(tight) < len(node.value) - 1 or re.match(r"0\d", right.value):
                raise self.comma(left, right)
        for place, item in enumerate(node.value):
            self.lines[(*key, str(place))] = item.start_mark.line + 1
            self.visit(item, (*key, str(place)), level)

    def comma(self, left: Node, right: Node) -> InputError:
        return self.refuse(
            left,
            f"the comma in {left.value:.60},{right.value:.60} parts two values. Write numbers like "
            "70000, 70_000 or 0.3, and put a space after a comma that parts values.",
        )


def _split_by_comma(left: Node, right: Node) -> bool:
    """Whether two values stand as digits, a comma and more digits, with no space."""
    return (
        all(isinstance(node, ScalarNode) and not node.style for node in (left, right))
        and right.start_mark.index == left.end_mark.index + 1
        and right.start_mark.line == left.end_mark.line
        and left.value[-1:].isdigit()
        and right.value[:1].isdigit()
    )
