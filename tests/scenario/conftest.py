import textwrap

import pytest


@pytest.fixture
def write(tmp_path):
    """Write a file in the test's folder, and return its path."""

    def write(text, name="site.yaml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    return write
