import os
from contextlib import closing

import pytest

from tabwright.errors import TabwrightError
from tabwright.models.embedded.catalog import options_for
from tabwright.models.embedded.machine import Machine
from tests.support.hub import CONTENT, Hub
from tests.support.terminal import Terminal

GB = 10**9


@pytest.fixture
def hub(home):
    with closing(Hub(home)) as hub:
        os.environ.update(home.environment)  # `home` restores it
        yield hub


@pytest.mark.parametrize(
    ("machine", "labels"),
    [
        (Machine(4 * GB), ["Qwen3-1.7B", "SmolLM3-3B"]),
        (Machine(6 * GB), ["SmolLM3-3B", "Qwen3-1.7B"]),
        (Machine(64 * GB, 2 * GB), ["SmolLM3-3B", "Qwen3-4B-Instruct-2507", "Qwen3-1.7B"]),
        (Machine(16 * GB, 8 * GB), ["Qwen3-4B-Instruct-2507", "SmolLM3-3B", "Qwen3-1.7B"]),
    ],
)
def test_the_offer_follows_memory_and_gpu(machine, labels):
    options = options_for(machine)
    assert [option.label for option in options] == labels
    assert [option.label for option in options if option.recommended] == labels[:1]
    assert [option.label for option in options if option.tested] == ["SmolLM3-3B"]


async def test_a_run_joins_a_download_but_starts_only_a_chosen_one(hub, app):
    default, named = app.services.models.weights(), app.services.models.weights("unsloth/Qwen3-1.7B-GGUF")
    with pytest.raises(TabwrightError, match="tabwright model download") as raised:
        await default.ready(print, chosen=False)
    assert (raised.value.code, hub.requests) == ("model_absent", [])
    default.start()
    assert (await default.ready(print, chosen=False)).read_bytes() == CONTENT
    assert (await named.ready(print, chosen=True)).read_bytes() == CONTENT


def test_the_model_command_downloads_and_lists(hub, home):
    home.configure({"model.provider": "ollama", "model.base_url": "http://localhost:1"})
    assert home.run("model", "download", "--use", "qwen3-1.7b").returncode == 0
    saved = home.config.settings.model
    assert (saved.provider, saved.name, saved.base_url) == ("local", "unsloth/Qwen3-1.7B-GGUF", None)
    listed = home.run("model", "list").stdout
    assert "not tested with Tabwright, downloaded" in listed and listed.count("downloaded") == 1
    assert "HuggingFaceTB/SmolLM3-3B\t1.9 GB" in listed


def test_ask_without_a_terminal_names_the_command_and_downloads_nothing(hub, home):
    asked = home.run("ask", "Hello")
    assert (asked.returncode, hub.downloads) == (1, [])
    assert "`tabwright model download`" in asked.stderr


def test_a_terminal_is_asked_with_the_size(hub, home):
    terminal = Terminal(home, "ask")
    try:
        terminal.expect("You: ", "Hello\n")
        terminal.expect("Download 2 MB now? [y/N] ", "n\n")
        terminal.expect("You: ", "Hello\n")
        assert hub.downloads == []
        terminal.expect("[y/N] ", "y\n")
        terminal.expect("Loading")
        assert hub.downloads == ["ggml-org/SmolLM3-3B-GGUF"]
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.descriptor)
