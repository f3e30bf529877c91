import errno
from pathlib import Path

import pytest

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import replacing_folder
from kerasenti.support.outputs import OutputFile, Outputs, check_folder, check_writable, contents


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def run(outputs, text="ours"):
    with outputs.writing():
        for name in outputs.names:
            (outputs.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (outputs.folder / name).write_text(text)


@pytest.fixture(params=["folder", "file"])
def make(request, tmp_path):
    if request.param == "file":
        return lambda command="study", **more: OutputFile(command, tmp_path / "a.csv", **more)
    return lambda command="study", **more: Outputs(command, tmp_path, ["a.csv", "sub/b.md"], **more)


def test_a_rerun_replaces_its_own_files_and_an_empty_one(make, tmp_path):
    (tmp_path / "a.csv").touch()
    (tmp_path / "notes.txt").write_text("mine")
    run(make())
    run(make(), "again")
    assert (tmp_path / "a.csv").read_text() == "again"
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_users_file_is_kept_and_checking_leaves_nothing(make, tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    with pytest.raises(KerasentiError, match="not written by kerasenti study"):
        run(make())
    assert listing(tmp_path) == ["a.csv"]


def test_an_input_another_commands_file_and_an_edited_file_are_kept(make, tmp_path):
    run(make())
    with pytest.raises(KerasentiError, match="is an input"):
        make(inputs=["hotel", None, tmp_path / "sub" / ".." / "a.csv", tmp_path / "a.csv"]).check()
    with pytest.raises(KerasentiError, match="not written by kerasenti aspects"):
        make("aspects").check()
    (tmp_path / "a.csv").write_text("edited")
    with pytest.raises(KerasentiError, match="has been changed"):
        make(recognise=lambda path: True).check()


def test_files_from_before_the_ledger_are_recognised(make, tmp_path):
    (tmp_path / "a.csv").write_text("old")
    run(make(recognise=lambda path: path.read_text() == "old"))
    assert (tmp_path / "a.csv").read_text() == "ours"


def test_a_file_in_another_ledger_is_not_recognised(tmp_path):
    run(Outputs("aspects", tmp_path, ["report.html"]))
    with pytest.raises(KerasentiError, match="not written by"):
        Outputs("study", tmp_path, ["report.html"], recognise=lambda path: True).check()


def test_a_killed_run_can_be_run_again(make, tmp_path):
    unfinished = make().writing()
    unfinished.__enter__()
    (tmp_path / "a.csv").write_text("half")
    run(make())
    assert (tmp_path / "a.csv").read_text() == "ours"


def test_only_unedited_stale_files_are_removed(tmp_path):
    run(Outputs("study", tmp_path, ["a", "b", "c"]))
    (tmp_path / "b").write_text("edited")
    Outputs("study", tmp_path, []).remove_stale(keep=["c"])
    assert [path.name for path in sorted(tmp_path.glob("[abc]"))] == ["b", "c"]


def test_unwritable_places_are_found_by_trying(tmp_path):
    (tmp_path / "file").touch()
    check_writable(tmp_path / "new" / "deeper" / "a.csv")
    for path in (tmp_path / "file" / "a.csv", tmp_path / "new" / ("n" * 300), tmp_path):
        with pytest.raises(KerasentiError):
            check_writable(path)
    assert listing(tmp_path) == ["file"]


def test_a_whole_folder_may_hold_only_its_own_files(tmp_path):
    for name in ("weights", ".DS_Store"):
        (tmp_path / name).touch()
    check_folder(tmp_path, {"weights"}, "a checkpoint")
    with pytest.raises(KerasentiError, match="holds weights"):
        check_folder(tmp_path, set(), "a checkpoint")
    with pytest.raises(KerasentiError, match="is an input"):
        check_folder(tmp_path, {"weights"}, "a checkpoint", inputs=[tmp_path])


def test_a_folder_is_replaced_without_touching_its_parent(tmp_path):
    folder = tmp_path / "mounted"
    (folder / "lost+found").mkdir(parents=True)
    (folder / "old").touch()
    before = folder.stat().st_ino, tmp_path.stat().st_mtime_ns
    with replacing_folder(folder) as scratch:
        (scratch / "new").touch()
    assert listing(folder) == ["lost+found", "new"]
    assert (folder.stat().st_ino, tmp_path.stat().st_mtime_ns) == before


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_move_restores_the_old_contents(tmp_path, monkeypatch, failing):
    for name in "ab":
        (tmp_path / name).write_text("old")
    rename, calls = Path.rename, iter(range(100))

    def flaky(source, target):
        if next(calls) == failing:
            raise OSError(errno.EIO, "failed")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", flaky)
    with pytest.raises(OSError, match="failed"), replacing_folder(tmp_path) as scratch:
        for name in "ac":
            (scratch / name).write_text("new")
    assert {name: (tmp_path / name).read_text() for name in contents(tmp_path)} == {"a": "old", "b": "old"}
