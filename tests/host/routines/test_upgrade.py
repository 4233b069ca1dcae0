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
