"""The product as a new user gets it: from a wheel or from git, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from simsocial import streams

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]
# Another Python brings another Mesa.
MESA_TESTS = ["site/test_mesa.py", "site/test_engines.py", "site/test_theory.py"]
# The quick tests that lean most on Arrow, pandas, SciPy, networkx, ruamel, pydantic and Dask.
LIBRARY_TESTS = [
    "tables/test_reading.py",
    "tables/test_values.py",
    "explorer/test_server.py",
    "networks/test_edge_lists.py",
    "scenario/test_refusals.py",
    "search/test_search.py::test_it_finds_a_known_optimum_on_the_edge_of_a_constraint",
    "search/test_sensitivity.py::test_the_indices_are_those_of_ishigamis_function",
    "threads/test_commands.py::test_from_grown_threads_to_a_fit_to_a_scenario",
    "experiments/test_cluster.py::test_workers_that_can_read_no_file_give_identical_tables",
]


def run(*command, cwd, **variables):
    environment = {
        k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "NUMBA_CACHE_DIR")
    }
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def interpreter(newer):
    """This Python, or the one of another version that SIMSOCIAL_OTHER_PYTHON names."""
    if not newer:
        return sys.executable
    if not os.environ.get("SIMSOCIAL_OTHER_PYTHON"):
        pytest.skip("set SIMSOCIAL_OTHER_PYTHON to a Python of another version")
    return os.environ["SIMSOCIAL_OTHER_PYTHON"]


def install_lowest_versions(install, python, folder):
    """Install each direct dependency, extras included, at the lowest version declared."""
    file = ROOT / "pyproject.toml"
    options = ["--extra", "cluster", "--extra", "explore"]
    options += ["--resolution", "lowest-direct", "--only-binary", ":all:"]
    run(*install, "-r", file, *options, cwd=folder)
    if sys.version_info[:2] > (3, 11):  # some of them have no wheels for a later Python
        return
    listed = json.loads(
        run(*UV[:-1], "pip", "list", "--python", python, "--format", "json", cwd=folder)
    )
    installed = {canonicalize_name(each["name"]): Version(each["version"]) for each in listed}
    project = tomllib.loads(file.read_text())["project"]
    extras = project["optional-dependencies"]
    for text in project["dependencies"] + extras["cluster"] + extras["explore"]:
        requirement = Requirement(text)
        floors = [Version(each.version) for each in requirement.specifier if each.operator == ">="]
        assert floors == [installed[canonicalize_name(requirement.name)]], text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "other", "lowest"),
    [
        pytest.param("wheel", False, True, id="wheel, lowest versions"),
        pytest.param("git", False, False, id="git"),
        pytest.param("wheel", True, False, id="wheel, another Python"),
        pytest.param("git", True, False, id="git, another Python"),
    ],
)
def test_an_installed_copy_works(source, other, lowest, tmp_path):
    run(*UV, "venv", "--python", interpreter(other), "env", cwd=tmp_path)
    python, simsocial = (tmp_path / "env/bin" / name for name in ("python", "simsocial"))
    package = f"simsocial @ git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    install = [*UV, "pip", "install", "--python", python]
    if lowest:
        install_lowest_versions(install, python, tmp_path)
    else:
        install += ["-c", ROOT / "requirements.lock"]
    run(*install, package, cwd=tmp_path)

    assert "voting-ring" in run(simsocial, "scenarios", cwd=tmp_path)
    short = ["--set", "time.duration=1d"]
    run(simsocial, "run", "voting-ring", "--allow-code", *short, "--out", "run", cwd=tmp_path)
    assert json.loads((tmp_path / "run/manifest.json").read_text())["seed"] == 1
    assert "<h1" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    study = ["promotion-threshold", "--replications", "3", *short, "--out", "study"]
    run(simsocial, "experiment", *study, cwd=tmp_path)
    assert (tmp_path / "study/effects.csv").stat().st_size

    if source == "wheel":
        run(*install, "pytest", "hypothesis", cwd=tmp_path)
        for folder in ("tests", "analysis"):
            shutil.copytree(ROOT / folder, tmp_path / folder)
        shutil.copy(ROOT / "pyproject.toml", tmp_path)
        files = [f"tests/{name}" for name in (LIBRARY_TESTS if lowest else MESA_TESTS)]
        run(python, "-m", "pytest", "-q", *files, cwd=tmp_path)
    if lowest:
        assert "A scenario file" in run(simsocial, "run", "--help", cwd=tmp_path, COLUMNS="200")


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_still_compiles(home_is_writable, tmp_path):
    package = tmp_path / "simsocial"
    shutil.copytree(ROOT / "simsocial", package, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root. A file where a folder should be stops anyone.
    (package / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    draw = "from simsocial import streams; print(streams.__file__, streams.uniform(1, 2))"
    folders = {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}
    file, drawn = run(sys.executable, "-c", draw, cwd=tmp_path, **folders).split()
    assert Path(file).parent == package
    assert float(drawn) == streams.uniform(1, 2)
    assert any(tmp_path.rglob("*.nbi")) == home_is_writable
