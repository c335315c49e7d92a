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
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from simsocial.errors import InputError
from simsocial.scenario import mistakes
from simsocial.scenario.keys import Key, Where, split
from simsocial.scenario.mistakes import Model
from simsocial.scenario.units import absolute, decimal, plain

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
MOST_KEYS = 5_000
MOST_LEVELS = 32

_TOO_DEEP = f"values are nested over {MOST_LEVELS} deep, or an alias holds itself. Flatten them."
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

    def within(self, *outer: Any) -> Where:
        """`where`, for keys that are written under `outer`."""
        return lambda key: self.where((*outer, *key))

    def validate(self, model: type[Model]) -> Model:
        """The file as a `model`."""
        return mistakes.validate(model, self.data, lambda keys: self.where(keys[0]))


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
    return Document(path, _anchored(data, (), path.absolute().parent), lines)


def read_value(text: str, origin: str) -> Any:
    """One value, as YAML reads it. `origin` starts any message."""
    return _anchored(_parse(os.fsencode(text), origin)[0], (), Path.cwd())


def dump_yaml(data: Any) -> str:
    """Plain data, or a scenario, as YAML that reads back the same."""
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style = False
    writer.representer.sort_base_mapping_type_on_output = False
    writer.representer.ignore_aliases = lambda _: True
    writer.dump(plain(data), text)
    return text.getvalue()


def _anchored(value: Any, key: Key, folder: Path) -> Any:
    """A copy in which the files named are relative to `folder` no longer."""
    if isinstance(value, dict):
        return {name: _anchored(item, key + split(name), folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, key, folder) for item in value]
    if not isinstance(value, str) or "options" in key or key == ("description",):
        return value
    if key[-2:] == ("network", "path"):
        return str(absolute(value, folder))
    code = _FILE_CODE.fullmatch(value)
    return f"{absolute(code[1], folder)}{code[2]}" if code else value


@functools.lru_cache(maxsize=32)  # a loop that loads one scenario often parses it once
def _parse(content: bytes, origin: str) -> tuple[Any, dict[Key, int]]:
    # ruamel would take seconds to get far enough to show either of these.
    if re.search(rb"[\[{]{%d}" % (MOST_LEVELS + 1), content):
        raise InputError(f"{origin}: {_TOO_DEEP}")
    if max(content.count(b","), content.count(b"\n")) > MOST_VALUES:
        raise InputError(f"{origin}: has over {MOST_VALUES:,} values or lines. Use fewer.")
    reader = _Reader(origin)
    try:
        with warnings.catch_warnings(action="ignore"):  # a reused anchor is legal
            root = reader.yaml.compose(content)
    except RecursionError:
        raise InputError(f"{origin}: {_TOO_DEEP}") from None
    except MarkedYAMLError as error:
        raise InputError(_bad_syntax(error, content, origin)) from None
    except (YAMLError, ValueError, AssertionError):  # ruamel asserts on an unknown %YAML version
        raise InputError(f"{origin}: is not YAML in UTF-8. Save it as UTF-8 text.") from None
    return (None if root is None else reader.read(root, (), 0)), reader.lines


def _bad_syntax(error: MarkedYAMLError, content: bytes, origin: str) -> str:
    problem = ", ".join(filter(None, [error.context, error.problem]))
    mark = error.problem_mark or error.context_mark
    mend = "Check the indentation, brackets and quotes, and that a space follows each colon."
    if "'\\t'" in problem:
        mend = "Indent with spaces, not tabs."
    elif "single document" in problem:
        mend = "Remove the `---` line, or split the file."
    elif b"\xc2\xa0" in content:
        mend += " Replace the file's non-breaking spaces with plain ones."
    elif "mapping values" in problem:
        mend += " Put text that holds a colon in quotes."
    elif "escape" in problem:
        mend = "Put text with backslashes in single quotes."
    return f"{origin}, line {mark.line + 1}: this is not valid YAML ({problem}). {mend}"


class _Reader:
    """Builds data from ruamel's nodes, counting as it goes, since aliases can multiply them."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.yaml = YAML(typ="safe", pure=True)
        self.lines: dict[Key, int] = {}
        self.values = 0

    def refuse(self, node: Node, cause: str) -> InputError:
        return InputError(f"{self.origin}, line {node.start_mark.line + 1}: {cause}")

    def read(self, node: Node, key: Key, level: int) -> Any:
        self.values += 1 + (len(node.value) // 100 if isinstance(node, ScalarNode) else 0)
        if self.values > MOST_VALUES:
            raise self.refuse(
                node, f"with aliases written out there are over {MOST_VALUES:,} values. Use fewer."
            )
        if max(level, len(key)) > MOST_LEVELS:
            raise self.refuse(node, _TOO_DEEP)
        if not str(node.tag).startswith("tag:yaml.org,2002:") or "python" in str(node.tag):
            raise self.refuse(node, f"the tag {node.tag!s:.60} has no meaning here. Remove it.")
        if isinstance(node, MappingNode):
            return self.mapping(node, key, level + 1)
        if isinstance(node, SequenceNode):
            return self.sequence(node, key, level + 1)
        return self.scalar(node)

    def mapping(self, node: MappingNode, key: Key, level: int) -> dict[str, Any]:
        if len(node.value) > MOST_KEYS:
            raise self.refuse(node, f"this mapping has over {MOST_KEYS:,} keys. Use fewer.")
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for (_, value), (name, _) in pairwise(node.value):
            if _parted_by_comma(value, name):
                raise self.comma(value, name)
        for name, value in node.value:
            if not isinstance(name, ScalarNode):
                raise self.refuse(name, "a key must be a word. Remove the brackets around it.")
            if name.value == "<<":
                merged |= self.merged(value, key, level)
                continue
            inner = key + split(name.value)
            if name.value in own:
                first = f"{'.'.join(inner)} is given twice, first on line {self.lines[inner]}"
                raise self.refuse(name, f"{first}. Keep one.")
            self.lines[inner] = name.start_mark.line + 1
            for length in range(len(key) + 1, len(inner)):
                self.lines.setdefault(inner[:length], self.lines[inner])
            own[name.value] = self.read(value, inner, level)
        return merged | own

    def merged(self, node: Node, key: Key, level: int) -> dict[str, Any]:
        """What `<<` brings in. Of several mappings, the first wins."""
        sources = node.value if isinstance(node, SequenceNode) else [node]
        if not all(isinstance(source, MappingNode) for source in sources):
            raise self.refuse(node, "`<<` merges mappings only. Name one, as in `<<: *common`.")
        return {
            name: value
            for source in reversed(sources)
            for name, value in self.read(source, key, level).items()
        }

    def sequence(self, node: SequenceNode, key: Key, level: int) -> list[Any]:
        # [1,2,3] is three numbers, but [1,000] and [0,5, 1,5] were meant as fewer than they hold.
        tight = [pair for pair in pairwise(node.value) if _parted_by_comma(*pair)]
        for left, right in tight:
            if len(tight) < len(node.value) - 1 or re.match(r"0\d", right.value):
                raise self.comma(left, right)
        items = []
        for place, item in enumerate(node.value):
            self.lines[(*key, str(place))] = item.start_mark.line + 1
            items.append(self.read(item, (*key, str(place)), level))
        return items

    def comma(self, left: Node, right: Node) -> InputError:
        return self.refuse(
            left,
            f"the comma in {left.value},{right.value} parts two values. Write numbers like "
            "70000, 70_000 or 0.3, and put a space after a comma that parts values.",
        )

    def scalar(self, node: Node) -> Any:
        kind, text = str(node.tag).rpartition(":")[2], node.value
        # An id such as 007 must stay as it is written, and so must 24:00 under YAML 1.1.
        if kind not in ("int", "float", "bool", "null") or re.match(r"0\d+$|.*:", text):
            return text
        try:
            value = self.yaml.constructor.construct_object(node)
        except (ValueError, KeyError, IndexError):
            return text
        return decimal(text) if kind == "float" and text.replace(".", "").isdecimal() else value


def _parted_by_comma(left: Node, right: Node) -> bool:
    """Whether two values stand as digits, a comma and more digits, with no space."""
    return (
        all(isinstance(node, ScalarNode) and not node.style for node in (left, right))
        and right.start_mark.index == left.end_mark.index + 1
        and right.start_mark.line == left.end_mark.line
        and left.value[-1:].isdigit()
        and right.value[:1].isdigit()
    )
