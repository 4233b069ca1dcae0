import codecs

import pytest

from tabwright.errors import TabwrightError
from tabwright.store.settings import Settings

CLEAN = """# My settings
[model]
provider = "ollama"  # runs at home
name = "qwen"

[search]
fallback = ["brave", "baidu"]

[permissions]
mode = "auto"
"""


def load(home, content):
    home.paths.config_file.write_bytes(content.encode() if isinstance(content, str) else content)
    return home.config.settings


def test_no_file_is_needed(home):
    assert home.config.settings == Settings()
    assert not home.paths.config_file.exists()


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("ollama", "Ollama").replace("auto", "AUTO ").replace("brave", "Brave"),
    ],
    ids=["byte-order mark", "CRLF", "CR", "no last line break", "UTF-16", "letter case"],
)
def test_a_file_as_people_save_it_loads_and_edits_as_a_clean_one(home, saved):
    clean = load(home, CLEAN)
    assert load(home, saved) == clean
    clean.model.name = "llama"
    assert home.config.update({"model.name": "llama"}) == clean


@pytest.mark.parametrize(
    ("broken", "named"),
    [
        (CLEAN.replace('"qwen"', "qwen"), "line 4"),
        (CLEAN.replace('"qwen"', "“qwen”"), "line 4"),
        (CLEAN + 'allow_sites = ["a.example"', "line 11"),
        (CLEAN.replace('"auto"', '"yolo"'), r"permissions.mode \(line 10\) is 'yolo'.*read"),
        (CLEAN.replace('"qwen"', "7"), r"model.name \(line 4\) must be text in quotes"),
        (
            CLEAN + "[tools.web_fetch]\ntimeout_secs = -1\n",
            r"tools.web_fetch.timeout_secs \(line 12\) must be a number above 0",
        ),
        (CLEAN.replace("qwen", "café").encode("latin-1"), "Line 4 .* Windows-1252"),
        (CLEAN.encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        ("a = " + "[" * 100_000, "can't be used"),
        ("#" * 2_000_000, "larger than"),
    ],
    ids=["unquoted", "curly", "open", "choice", "type", "range", "latin-1", "utf-16", "deep", "huge"],
)
def test_a_broken_file_is_explained_and_never_overwritten(home, broken, named):
    with pytest.raises(TabwrightError, match=named):
        load(home, broken)
    before = home.paths.config_file.read_bytes()
    with pytest.raises(TabwrightError, match=named):
        home.configure({"model.name": "llama"})
    assert home.paths.config_file.read_bytes() == before


def test_an_unknown_key_is_a_warning_that_names_the_nearest(home):
    assert load(home, CLEAN + 'alow_sites = ["a.example"]\n').permissions.mode == "auto"
    assert list(map(str, home.config.warnings)) == [
        "Unknown key permissions.alow_sites (line 11); the nearest known one is allow_sites."
    ]


def test_an_edit_keeps_comments_and_text_stays_text(home):
    load(home, CLEAN)
    text = 'Say "hi"\n[permissions]\nmode = "read" \\ مرحبا'
    settings = home.config.update({"agent.instructions": text, "model.name": None})
    assert (settings.agent.instructions, settings.model.name, settings.permissions.mode) == (text, None, "auto")
    assert home.paths.config_file.read_text().startswith('# My settings\n[model]\nprovider = "ollama"  # runs at home')


def test_a_wrong_edit_is_refused(home):
    load(home, CLEAN)
    with pytest.raises(TabwrightError, match=r"agent\.max_steps"):
        home.configure({"agent.max_steps": 0})
    assert home.paths.config_file.read_text() == CLEAN


def test_a_linked_file_stays_a_link(home, tmp_path):
    (target := tmp_path / "dotfiles.toml").write_text(CLEAN)
    home.paths.config_file.symlink_to(target)
    home.configure({"model.name": "llama"})
    assert "llama" in target.read_text()
