"""What is typed at a field of the settings page."""

import msgspec
import pytest

from tabwright.errors import TabwrightError
from tabwright.events import UserSaid
from tabwright.store.config import RefusedChange, typed_changes
from tabwright.store.provider_choice import choose_provider
from tabwright.store.toml_edits import key_path
from tests.support.chat import Chat
from tests.support.settings_page import SettingsPage

SITES = "permissions.block_sites"
BOTH = ["a.example", "b.example"]


def entered(home, key, typed):
    value = msgspec.to_builtins(home.config.update(typed_changes({key: typed})))
    for part in key_path(key):
        value = value[part]
    return value


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("runtime.docker.memory_limit", "512 MB", "512m"),
        ("runtime.docker.memory_limit", "1,5 GiB", "1.5g"),
        ("runtime.docker.cpu_limit", "1,5", "1.5"),
        ("runtime.docker.cpu_limit", "1,500", "1.500"),
        ("runtime.default_timeout_secs", "1,5", 1.5),
        ("runtime.default_timeout_secs", "0,500", 0.5),
        ("runtime.default_timeout_secs", "٢٫٥", 2.5),
        ("runtime.default_timeout_secs", "2 min", 120),
        ("runtime.max_output_bytes", "2 MB", 2 * 2**20),
        ("runtime.wasm.max_memory_mb", "1 GB", 1024),
        *(
            ("agent.budget_tokens", typed, 50_000)
            for typed in ("50,000", "50.000", "50\u202f000", "５００００", "50k", "5万")
        ),
        *((SITES, [separator.join(BOTH)], BOTH) for separator in (", ", ",", ";", " ", "\t", "، ", "，", "、", " | ")),
        (SITES, ['"a.example", "b.example",', "a.example"], BOTH),
        (
            SITES,
            ["https://a.example/x?y=1,https://b.example/, \u200f*.c.example"],
            ["https://a.example", "https://b.example", "*.c.example"],
        ),
        (SITES, ["localhost:3000 [::1] 银行.中国 *"], ["localhost:3000", "[::1]", "银行.中国", "*"]),
        ('mcp.servers."a.b".url', "example.org/mcp", "https://example.org/mcp"),
        ("mcp.servers.a.secrets", ["ONE, Two-Words"], ["ONE", "Two-Words"]),
    ],
)
def test_it_is_read_as_it_was_meant(home, key, typed, meant):
    assert entered(home, key, typed) == meant


@pytest.mark.parametrize(
    ("key", "typed", "reason"),
    [
        *(
            ("agent.max_steps", typed, "This must be a whole number, 1 or more.")
            for typed in ("0", "-1", "1,5", "many", "5 MB")
        ),
        ("agent.max_steps", "9" * 30, "That number is too large."),
        *(("runtime.max_timeout_secs", typed, "This must be a number above 0.") for typed in ("0", "inf", "1,2,3")),
        *(("runtime.docker.memory_limit", typed, "such as 512 MB") for typed in ("512", "lots")),
        ("runtime.docker.cpu_limit", "0", "a number above 0"),
        ("runtime.docker.image", "my image", "an image's name"),
        ("model.base_url", "ftp://example.org", "must be an address"),
        ("mcp.servers.a.command", "https://example.org/mcp", "That is an address"),
        ("mcp.servers.a.secrets", ["TOKEN=abc"], "only names"),
        (SITES, ["a.example and b.example"], "“and” is not a site"),
        *(
            (SITES, [typed], "is not a site")
            for typed in ("bank.*", "me@a.example", "file:///etc", "a.example/,b.example")
        ),
        pytest.param("agent.instructions", "x" * 1_000_001, "too long", id="long", marks=pytest.mark.full),
    ],
)
def test_the_rest_is_refused_in_plain_words(home, key, typed, reason):
    with pytest.raises(RefusedChange) as refusal:
        entered(home, key, typed)
    assert reason in str(refusal.value.reason) and "config.toml" not in str(refusal.value.reason)
    assert not home.paths.config_file.exists()


def test_the_file_takes_the_same_spellings(home):
    home.paths.config_file.write_text(
        '[permissions]\nblock_sites = ["a.example, b.example"]\n[runtime.docker]\nmemory_limit = "512 MB"\ncpu_limit = "1,5"'
    )
    docker = home.config.settings.runtime.docker
    assert (home.config.settings.permissions.block_sites, docker.memory_limit, docker.cpu_limit) == (
        BOTH,
        "512m",
        "1.5",
    )


async def test_a_stored_entry_that_is_no_site_refuses_a_chat_until_its_field_mends_it(app, home, model):
    home.configure({SITES: ["bank.*"]})
    chat, page = Chat(app), SettingsPage(app)
    with pytest.raises(TabwrightError, match=r"block_sites.*bank\.\*"):
        await chat.send("Hello")
    assert chat.of(UserSaid) == []
    assert list((await page.ask("settings.read")).mistakes) == [SITES]
    assert (await page.save({SITES: ["bank.example"]})).mistakes == {}
    model.will("Hi")
    assert (await chat.say("Hello")).text == "Hi"


LAYOUTS = [
    '[model]\nprovider = "ollama"\nname = "qwen"  # the quick one\nvision = true\n\n[agent]\nmax_steps = 3\n\n[model.summary]\nname = "brief"\n',
    'model.provider = "ollama"\nmodel.name = "qwen"\nmodel.vision = true\nmodel.summary.name = "brief"\n[agent]\nmax_steps = 3\n',
    'model = { provider = "ollama", name = "qwen", vision = true, summary = { name = "brief" } }\n[agent]\nmax_steps = 3\n',
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=["scattered", "dotted", "inline"])
def test_each_provider_keeps_its_own_settings(home, layout):
    config, providers = home.config, ["openai", "openai", "openai-compatible", "ollama", "openai"]
    config.path.write_text(layout)
    expected = {"ollama": ("qwen", None, True, "brief")}
    for provider in [*providers, "ollama"]:
        choose_provider(config, provider)
        model = config.settings.model
        name, address, vision, summary = expected.get(provider, (None,) * 4)
        assert (model.provider, model.name, model.base_url, model.vision, model.summary.name) == (
            provider,
            name,
            address,
            vision,
            summary,
        )
        config.update({"model.base_url": f"http://{provider}.example"})
        expected[provider] = name, f"http://{provider}.example", vision, summary
    assert config.settings.agent.max_steps == 3 and config.warnings == []
    assert ("# the quick one" in layout) == ("# the quick one" in config.path.read_text())


async def test_a_host_of_one_word_in_the_file_does_not_lock_its_list(app, home):
    home.configure({"permissions.block_sites": ["nas"]})
    await SettingsPage(app).save({"permissions.block_sites": ["nas", "a.example"]})
    assert home.config.settings.permissions.block_sites == ["nas", "a.example"]
