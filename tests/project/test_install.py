"""The product as a new user gets it: from a wheel or from git, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simsocial import streams

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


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


@pytest.mark.slow
@pytest.mark.parametrize("other", [False, True], ids=["this Python", "another Python"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works(source, other, tmp_path):
    run(*UV, "venv", "--python", interpreter(other), "env", cwd=tmp_path)
    python, simsocial = (tmp_path / "env/bin" / name for name in ("python", "simsocial"))
    package = f"simsocial @ git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    install = [*UV, "pip", "install", "--python", python, "-c", ROOT / "requirements.lock"]
    run(*install, package, cwd=tmp_path)

    assert "voting-ring" in run(simsocial, "scenarios", cwd=tmp_path)
    short = ["--set", "time.duration=1d"]
    run(simsocial, "run", "voting-ring", "--allow-code", *short, "--out", "run", cwd=tmp_path)
    assert json.loads((tmp_path / "run/manifest.json").read_text())["seed"] == 1
    assert "<h1" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    study = ["promotion-threshold", "--replications", "3", *short, "--out", "study"]
    run(simsocial, "experiment", *study, cwd=tmp_path)
    assert (tmp_path / "study/effects.csv").stat().st_size

    if other and source == "wheel":  # another Python brings another Mesa
        run(*install, "pytest", "hypothesis", cwd=tmp_path)
        shutil.copytree(ROOT / "tests", tmp_path / "tests")
        shutil.copy(ROOT / "pyproject.toml", tmp_path)
        files = [f"tests/site/test_{name}.py" for name in ("mesa", "engines", "theory")]
        run(python, "-m", "pytest", "-q", *files, cwd=tmp_path)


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
