from contextlib import aclosing

import pytest

from tabwright.app import open_app
from tabwright.bridge.cli_socket import RemoteBrowser
from tests.support.chat import Chat
from tests.support.disks import small_disk
from tests.support.scripted_model import call


@pytest.mark.full
async def test_a_chat_goes_on_after_its_command_filled_the_disk_of_the_history(home, model):
    model.will(call("shell", command="cat /dev/zero > big"), call("shell", command="rm big; ls"), "Freed")
    with small_disk(home.paths.data, "24m"):
        home.configure(model.settings)
        async with aclosing(RemoteBrowser(home.paths)) as browser, open_app(home.paths, browser) as app:
            await (chat := Chat(app, "auto")).say("Fill the disk, then free it")
    filled, freed = chat.results
    assert "No space left" in filled["stderr"]
    assert (freed["exit_code"], freed["stdout"]) == (0, "")


async def test_a_command_runs_after_one_that_took_every_permission(use):
    await use("shell", command="mkdir -p a/b; echo kept > a/b/f; chmod 0 a/b a .")
    assert (await use("shell", command="cat a/b/f"))["stdout"] == "kept\n"
