"""Imports point down the layers only, and quick commands load no slow library."""

import ast
import functools
import graphlib
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import simsocial

PACKAGE = Path(simsocial.__file__).parent
# Packages that share a line know nothing of each other. Everything else is shared ground.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"explorer"},
    {"report"},
    {"studies"},
    {"running"},
    {"results"},
    {"metrics"},
    {"site"},
    {"voting", "threads", "networks"},
    {"scenario"},
]
# `from simsocial import simulate` reaches the layer that the name comes from.
EXPORTS = {
    alias.name: (node.module or alias.name).partition(".")[0]
    for node in ast.parse((PACKAGE / "__init__.pyi").read_text()).body
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
}


def depth(part):
    return next((i for i, layer in enumerate(LAYERS) if part in layer), len(LAYERS))


def names_used(source, package):
    """Dotted names that a module imports anywhere in it, or reaches as `simsocial.name`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "simsocial":
            yield f"simsocial.{node.attr}"


def breaches(source, part):
    used = (name.split(".") for name in names_used(source, f"simsocial.{part}"))
    parts = {EXPORTS.get(name[1], name[1]) for name in used if name[1:] and name[0] == "simsocial"}
    return sorted(
        other for other in parts - {part} if depth(other) <= min(depth(part), len(LAYERS) - 1)
    )


def test_imports_point_down():
    found = {}
    for file in PACKAGE.rglob("*.py"):
        path = file.relative_to(PACKAGE)
        if upward := breaches(file.read_text(encoding="utf-8"), path.with_suffix("").parts[0]):
            found[str(path)] = upward
    assert not found


@pytest.mark.parametrize(
    ("source", "part", "expected"),
    [
        ("def f():\n    from simsocial.report import page", "studies", ["report"]),
        ("import simsocial.threads.fit", "voting", ["threads"]),
        ("from simsocial import simulate", "scenario", ["site"]),
        ("import simsocial\nsimsocial.load_scenario()", "streams", ["scenario"]),
        ("from simsocial import voting, errors", "site", []),
        ("from simsocial.errors import InputError", "tables", []),
    ],
)
def test_the_check_sees_every_way_of_reaching_up(source, part, expected):
    assert breaches(source, part) == expected


def stub_of(package):
    """Where each name comes from that a package loads on first use."""
    stub = package / "__init__.pyi"
    nodes = ast.parse(stub.read_text(encoding="utf-8")).body if stub.exists() else []
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    return {
        alias.name: [*(node.module or "").split("."), alias.name][not node.module :]
        for node in imports
        for alias in node.names
    }


def import_graph(root):
    """For each file, those that it imports: inside functions, for types, or through a package."""
    stubs = functools.cache(stub_of)

    def file_of(words, place):
        if not words:
            return place / "__init__.py"
        if (place / words[0]).is_dir():
            return file_of(words[1:], place / words[0])
        if (place / f"{words[0]}.py").exists():
            return place / f"{words[0]}.py"
        return file_of(stubs(place).get(words[0], []), place)

    graph = {}
    for file in root.rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        names = set(names_used(source, ".".join(file.parent.relative_to(root.parent).parts)))
        short = {name.rpartition(".")[2]: name for name in names}
        names |= {  # `from simsocial import networks`, and then `networks.build`
            f"{short[node.value.id]}.{node.attr}"
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in short
        }
        used = [name.split(".") for name in names]
        graph[file] = {file_of(name[1:], root) for name in used if name[0] == root.name} - {file}
    return graph


def circle_in(root):
    graph = import_graph(root)
    # A package that lists its own modules is in no circle with those that import their siblings.
    for file, imported in graph.items():
        imported -= {folder / "__init__.py" for folder in file.parents}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [file.relative_to(root).as_posix() for file in reversed(error.args[1])]
    return []


def test_no_files_import_each_other_in_a_circle():
    assert not circle_in(PACKAGE)


@pytest.mark.parametrize(
    "back",
    [
        "from simsocial.part.a import f",
        "def g():\n    import simsocial.part.a",
        "if TYPE_CHECKING:\n    from simsocial.part import a",
        "from simsocial import part\npart.f()",
    ],
)
def test_the_check_sees_every_way_of_closing_a_circle(back, tmp_path):
    part = tmp_path / "simsocial" / "part"
    part.mkdir(parents=True)
    (part / "__init__.pyi").write_text("from .a import f as f")
    (part / "a.py").write_text("from simsocial.part import b")
    assert not circle_in(part.parent)
    (part / "b.py").write_text(back)
    assert set(circle_in(part.parent)) == {"part/a.py", "part/b.py"}


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["run", "--help"], ["check", "digg-2006"], ["scenarios"]],
    ids=" ".join,
)
def test_quick_commands_load_no_slow_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "simsocial", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "mesa", "pandas", "scipy", "matplotlib", "networkx", "pyarrow"}
