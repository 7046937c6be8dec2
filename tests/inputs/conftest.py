import textwrap

import pytest


@pytest.fixture
def write(tmp_path):
    """Saves text, without its indentation, and gives the path."""

    def save(text, name="orders.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode(encoding))
        return path

    return save
