import asyncio
import json
import sys

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from tabwright.errors import TabwrightError
from tests.support.scripted_model import call

pytestmark = pytest.mark.usefixtures("empty_workspace")
FILES = {"notes.txt": "alt", "数据/a.csv": "1,2", "数据/深/b.txt": "tief"}


def contents(browser, folder=""):
    found = {}
    for entry in browser.call("opfs_list", path=folder):
        path = f"{folder}/{entry['name']}".lstrip("/")
        is_file = entry["type"] == "file"
        found |= (
            {path: browser.call("opfs_read", path=path)["content"]}
            if is_file
            else contents(browser, path) or {path: None}
        )
    return found


@pytest.fixture
def files(browser, empty_workspace):
    for path, content in FILES.items():
        browser.call("opfs_write", path=path, content=content)


async def test_writes_deletions_and_commands_are_put_back_together(browser, chat, model, files):
    model.will(
        call("opfs_write", path="notes.txt", content="neu"),
        call("shell", command="echo mehr >> notes.txt; mkdir -p out/leer; echo x > out/x; echo 3 > 数据/a.csv"),
        call("opfs_write", path="notes.txt", content="neuer"),
        call("opfs_write", path="berichte/2026/q1.md", content="Q1"),
        call("opfs_delete", path="数据/深"),
        call("shell", command="rm -rf ./*"),
        "I changed nothing.",
    )
    await chat.say("Tidy up")
    assert contents(browser) == {}
    assert [(item.kind, item.subject[:9], item.can_undo) for item in chat.receipt] == [
        ("file", "notes.txt", True),
        ("command", "echo mehr", True),
        ("file", "berichte/", True),
        ("file", "数据/深", True),
        ("command", "rm -rf ./", True),
    ]
    assert {field.label for field in chat.receipt[-1].fields} == {"notes.txt", "out", "berichte", "数据"}
    model.prompts.clear()

    assert {item.outcome for item in await chat.undo()} == {"succeeded"}
    assert (contents(browser), model.prompts) == (FILES, [])
    assert browser.call("shell", command="cat notes.txt 数据/深/b.txt; ls")["stdout"].split() == [
        "alttiefnotes.txt",
        "数据",
    ]
    with pytest.raises(TabwrightError, match="left to undo"):
        await chat.undo()


async def test_a_file_that_was_changed_since_is_left_and_named(browser, chat, model, files):
    model.will(call("shell", command="echo 1 > notes.txt; rm -r 数据; echo 2 > neu.txt"), "Done")
    await chat.say("Go")
    browser.call("opfs_write", path="neu.txt", content="3\n")
    browser.call("opfs_write", path="数据/a.csv", content="meins")
    [item] = await chat.undo()
    assert item.outcome == "failed" and "neu.txt, 数据/a.csv" in item.summary
    assert contents(browser) == FILES | {"neu.txt": "3\n", "数据/a.csv": "meins"}


@pytest.mark.sampled_in_chromium
async def test_a_stopped_command_of_many_files_can_be_undone(browser, chat, model, files):
    model.will(call("shell", command="rm notes.txt; for n in $(seq 150); do echo $n > f$n; done; echo ready; sleep 60"))
    await chat.send("Go")
    await chat.until(lambda: any("ready" in getattr(event, "delta", "") for event in chat.events))
    await chat.conversation.stop()
    assert [(item.outcome, item.can_undo) for item in chat.receipt] == [("unknown", True)]
    await chat.undo()
    assert contents(browser) == FILES


@pytest.mark.sampled_in_chromium
def test_the_terminal_shows_a_receipt_and_undoes_it(browser, home, model, files):
    model.will(call("opfs_list"), "Nothing to do.", call("opfs_delete", path="数据"), "Gone.")
    assert '"receipt"' not in home.run("ask", "--json", "Look").stdout
    asked = home.run("ask", "Delete it")
    assert asked.stdout.strip() == "Gone." and "✓ 数据: Deleted." in asked.stderr and "tabwright undo" in asked.stderr
    undone = home.run("undo", "--json")
    *_, receipt, done = map(json.loads, undone.stdout.splitlines())
    assert (undone.returncode, receipt["items"][0]["outcome"], done["type"]) == (0, "succeeded", "done")
    assert contents(browser) == FILES
    again = home.run("undo")
    assert again.returncode == 1 and "left to undo" in again.stderr


@pytest.mark.sampled_in_chromium
async def test_an_mcp_client_is_undone_while_it_is_connected(browser, home, files):
    server = StdioServerParameters(command=sys.executable, args=["-m", "tabwright", "mcp"], env=home.environment)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await session.call_tool("opfs_write", {"path": "notes.txt", "content": "neu"})
        await session.call_tool("opfs_delete", {"path": "数据"})
        assert contents(browser) == {"notes.txt": "neu"}
        assert (await asyncio.to_thread(home.run, "undo")).returncode == 0
        assert contents(browser) == FILES
        await session.call_tool("opfs_write", {"path": "notes.txt", "content": "wieder"})
    assert home.run("undo").returncode == 0
    assert contents(browser) == FILES
