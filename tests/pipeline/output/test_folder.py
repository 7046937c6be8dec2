import errno
from pathlib import Path

import pytest

from regulars import InputError
from regulars.pipeline.output.folder import write_folder


def writers(**texts):
    return {name: lambda path, text=text: path.write_text(text) for name, text in texts.items()}


def contents(folder):
    return {path.name: path.read_text() for path in folder.rglob("*") if path.name != ".regulars"}


def test_a_second_run_replaces_its_own_files_and_leaves_all_others(tmp_path):
    write_folder(tmp_path, writers(a="1", b="1"))
    (tmp_path / "notes").write_text("mine")
    write_folder(tmp_path, writers(a="2"))
    assert contents(tmp_path) == {"a": "2", "b": "1", "notes": "mine"}


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failure_while_writing_leaves_the_earlier_output_whole(tmp_path, failure, raised):
    def fail(path):
        path.write_text("half")
        raise failure

    write_folder(tmp_path, writers(a="1", b="1"))
    with pytest.raises(raised):
        write_folder(tmp_path, writers(a="2") | {"b": fail})
    assert contents(tmp_path) == {"a": "1", "b": "1"}


@pytest.mark.parametrize("moves_allowed", range(7))
def test_an_interruption_at_any_move_leaves_the_earlier_output_whole(
    tmp_path, monkeypatch, moves_allowed
):
    write_folder(tmp_path, writers(a="1", b="1"))
    move, moves = Path.replace, iter(range(100))

    def interrupted(source, target):
        if next(moves) == moves_allowed:
            raise KeyboardInterrupt
        return move(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, writers(a="2", new="2", b="2"))
    assert contents(tmp_path) == {"a": "1", "b": "1"}


def test_an_input_is_never_replaced(tmp_path):
    write_folder(tmp_path, writers(a="1"))
    with pytest.raises(InputError, match="is an input"):
        write_folder(tmp_path, writers(a="2"), [tmp_path / ".." / tmp_path.name / "a"])
    assert contents(tmp_path) == {"a": "1"}


def test_a_file_that_the_user_wrote_or_edited_is_never_replaced(tmp_path):
    write_folder(tmp_path, writers(a="1", c="1"))
    (tmp_path / "a").write_text("edited")
    (tmp_path / "b").write_text("mine")
    with pytest.raises(InputError) as raised:
        write_folder(tmp_path, writers(a="2", b="2", c="2"))
    assert len(raised.value.problems) == 2
    assert contents(tmp_path) == {"a": "edited", "b": "mine", "c": "1"}
