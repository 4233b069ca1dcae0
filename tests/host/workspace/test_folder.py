"""The mirror's side on disk. These run on every system."""

import json
import os
import stat

import pytest

from tabwright.errors import TabwrightError
from tabwright.workspace.comparing import compare, examine
from tabwright.workspace.folder import Folder
from tabwright.workspace.record import UNSURE, read_record
from tests.support.waiting import wait


def settled(folder, path):
    """What the record holds once the file is old enough for its stamp to be trusted."""
    wait(lambda: examine(folder, path).stamp == folder.scan()[path])
    return examine(folder, path)


def test_only_a_new_content_counts_as_a_change(tmp_path):
    folder, names = Folder(tmp_path), ["same", "touched", "rewritten"]
    for name in names:
        (tmp_path / name).write_text("one")
    entries = {name: settled(folder, name) for name in names}
    before = (tmp_path / "rewritten").stat()
    (tmp_path / "rewritten").write_text("two")
    os.utime(tmp_path / "rewritten", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.utime(tmp_path / "touched", (1, 1))
    comparison = compare(folder, folder.scan(), entries)
    assert (comparison.changed, list(comparison.restamped)) == ({"rewritten"}, ["touched"])


def test_read_only_files_are_replaced_and_removed(tmp_path):
    (root := tmp_path / "files").mkdir()
    folder = Folder(root)
    for path in ("a", "b", "git/objects/c", "a"):
        (draft := tmp_path / "draft").write_text(path)
        folder.put(path, draft)
        (root / path).chmod(stat.S_IREAD)
    folder.remove("b")
    folder.remove("git")
    assert list(folder.scan()) == ["a"]


def test_a_record_of_the_first_format_keeps_its_place_and_what_was_in_step(tmp_path):
    files = {"gone": [1, 1, 1], "d": [-1, 0, 0]}
    (tmp_path / "d").mkdir()
    for name in ("same", "changed"):
        (tmp_path / name).write_text("one")
        status = (tmp_path / name).stat()
        files[name] = [status.st_size, status.st_mtime_ns, status.st_ino]
    (tmp_path / "changed").write_text("longer")
    old, folder = {"version": 1, "token": "t", "revision": 7, "files": files}, Folder(tmp_path)
    record = read_record(json.dumps(old).encode(), folder)
    assert (record.version, record.token, record.revision, record.entries["gone"]) == (2, "t", 7, UNSURE)
    assert compare(folder, folder.scan(), record.entries).changed == {"changed"}
    with pytest.raises(TabwrightError, match="newer Tabwright"):
        read_record(json.dumps(old | {"version": 3}).encode(), folder)
