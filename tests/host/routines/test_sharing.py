"""Importing from a terminal, and which routines a model is told of."""

import pytest

from tabwright.agent.known_routines import fitting_routines
from tabwright.errors import TabwrightError
from tabwright.routines.sharing import add_shared, read_shared
from tabwright.store.routines import RoutineFiles

SHARED = """version = 2
schedule = "* * * * *"
parameters.word.secret = true
[permissions]
mode = "auto"
sites = ["bank.example"]
grants = [{ kind = "command", subject = "shell" }]
[[steps]]
tool = "open_tab"
arguments = { url = "https://www.other.example/" }
[[steps]]
tool = "shell"
arguments = { command = "echo one\\necho two" }
"""


def test_import_shows_all_and_asks(home, tmp_path):
    (file := tmp_path / "月报.toml").write_text(SHARED, encoding="utf-16")
    files = RoutineFiles(home.paths)
    declined = home.run("routine", "import", file, input="n\n")
    assert "bank.example, other.example" in declined.stdout and "echo two" in declined.stdout
    assert (declined.returncode, files.names()) == (1, [])
    assert home.run("routine", "import", file, input="y\n").returncode == 0
    routine = files.read("月报")
    allowed = routine.permissions
    assert (allowed.mode, allowed.sites, allowed.grants, routine.schedule) == ("ask", [], [], "")
    assert [step.consequential for step in routine.steps] == [[], []]


async def test_it_is_not_given_the_password_of_an_earlier_routine(app):
    await app.services.secrets.set("routine.my_bank.word", "hunter2hunter2")
    with pytest.raises(TabwrightError, match="Choose another name"):
        await add_shared("my bank", read_shared(SHARED.encode(), "a.toml"), app.services, app.conversations)
    assert RoutineFiles(app.services.paths).names() == []


@pytest.mark.parametrize(
    "content",
    [b"", b"\x89PNG\0", b"version = 9", b"version = 1\nsteps = 5", b"a = " + b"[" * 9999, b" " * 5_000_001],
    ids=range(6),
)
def test_a_file_that_is_no_routine_is_named(content):
    with pytest.raises(TabwrightError, match=r"shared\.toml"):
        read_shared(content, "shared.toml")


@pytest.mark.parametrize(
    ("request_text", "urls", "expected"),
    [
        ("run my invoices routine", [], ["Invoice"]),
        ("download the statement of last month", [], ["Invoice"]),
        ("帮我做一下报销", [], ["差旅报销"]),
        ("今天有什么报道", [], []),
        ("شغّل روتين الفاتورة", [], ["فاتورة"]),
        ("What is the capital of Peru?", ["https://wiki.example/"], []),
        ("again", ["https://app.site1.example/home"], ["差旅报销"]),
    ],
)
def test_which_routines_fit(home, request_text, urls, expected):
    goals = {"Invoice": "Download the last statement", "差旅报销": "提交一张车票", "فاتورة": "ادفع الكهرباء"}
    for number, (name, goal) in enumerate(goals.items()):
        text = f'version = 3\ngoal = "{goal}"\n[[steps]]\ntool = "open_tab"\narguments.url = "https://site{number}.example/"'
        RoutineFiles(home.paths).path(name).write_text(text, encoding="utf-8")
    assert [routine.name for routine in fitting_routines(home.paths, request_text, urls)] == expected
