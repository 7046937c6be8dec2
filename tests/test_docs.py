"""Every `regulars` command and every Python block in the docs is run, page by page."""

import ast
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import regulars
from regulars.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_page(page):
    """A block whose fence names a file is written to it. Other kinds of block are only shown."""
    names = {}
    for language, file, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                if line.startswith("regulars "):
                    words = shlex.split(line, comments=True)[1:]
                    result = CliRunner().invoke(app, words, catch_exceptions=False)
                    assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.fixture
def shop_folder(small_shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in small_shop.tables.items():
        table.write_csv(f"{name}.csv")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_code_run(page, shop_folder, request):
    if page.name == "spark.md":
        request.getfixturevalue("spark")
    run_page(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_is_typed_and_documented():
    stub = ast.parse(Path(regulars.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    typed = {alias.name for alias in ast.walk(stub) if isinstance(alias, ast.alias)}
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert typed == set(regulars.__all__)
    assert [name for name in typed if f"`{getattr(regulars, name).__name__}" not in page] == []
