"""Files of earlier versions, as people write them by hand."""

import pytest

from tabwright.store.routines import Check, Expect, RoutineFiles

STEP = '# Mine\nversion = 2\n[[steps]]\ntool = "click"\n'
NEXT = '[[steps]]\ntool = "click"  # stays\n'


@pytest.mark.parametrize(
    "expect",
    [
        'expect = { commits = true, says = ["Hi"], asks = true }\n',
        '[steps.expect]\ncommits = true\nsays = [\n  "Hi",  # why\n]\n',
        'expect.commits = true\nexpect.says = ["Hi"]\n',
        'expect.commits = true\ntab = 1\nexpect.says = ["Hi"]\n',
    ],
)
def test_it_is_rewritten_once_and_its_earlier_text_is_kept(home, expect):
    files = RoutineFiles(home.paths)
    files.path("job").write_text(STEP + expect + NEXT)
    for _ in range(2):
        assert files.read("job").steps[0].expect == Expect(commits=True, checks=[Check(["Hi"], is_partial=True)])
    text = files.path("job").read_text()
    assert ("version = 3" in text, "# Mine" in text, "# stays" in text) == (True, True, True)
    assert files.path("job").with_suffix(".toml.v2").read_text() == STEP + expect + NEXT


def test_uploads_and_radio_buttons_become_inputs(home):
    files = RoutineFiles(home.paths)
    files.path("job").write_text(
        """version = 2
[[steps]]
tool = "opfs_write"
arguments = { path = "note.txt", content = "Hello" }
[[steps]]
tool = "upload_file"
arguments = { path = "note.txt" }
find = [{ role = "file", name = "Note" }]
[[steps]]
tool = "upload_file"
arguments = { path = "invoices/ada.pdf" }
find = [{ role = "file", name = "Invoice" }]
[[steps]]
tool = "click"
find = [{ role = "radio", name = "Fast", markup = "speed=f" }]
"""
    )
    for _ in range(2):  # the second time from the rewritten file
        routine = files.read("job")
        assert {key: (given.default, given.control) for key, given in routine.parameters.items()} == {
            "invoice": ("invoices/ada.pdf", "file"),
            "speed": ("Fast", "text"),
        }
        assert [step.arguments["path"] for step in routine.steps[1:3]] == ["note.txt", "{{invoice}}"]
        radio = routine.steps[3].find[0]
        assert (radio.name, radio.markup, radio.choice.markup) == ("{{speed}}", "", "speed")
