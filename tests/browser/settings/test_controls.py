"""Each control of the settings page is changed, outlives a reload, and is obeyed by the next chat."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from tests.support.browser import Browser
from tests.support.docker_daemon import IMAGE, DockerDaemon
from tests.support.home import Home
from tests.support.hub import Hub
from tests.support.mcp_site import McpSite
from tests.support.scripted_model import call, offered
from tests.support.settings_screen import SettingsScreen
from tests.support.waiting import wait

pytestmark = [pytest.mark.timeout(400), pytest.mark.xdist_group("controls")]

SECTIONS = ["settings", "details", "prompts", "tools", "permissions", "runtime", "skills", "mcp"]
# These change no setting. A control that is neither here nor used by a test below fails that test.
NO_SETTINGS = {
    "test-model",
    "test-search",
    "search-query",
    "test-run",
    "command",
    "test-server",
    "show-earlier",
    "Copy",
}
LIGHT = "unsloth/Qwen3-1.7B-GGUF"
SHOW_SURROUNDINGS = """
import os, socket, sys
from mcp.server.mcpserver import MCPServer
server = MCPServer("local")
@server.tool()
def show() -> str:
    return f"{sys.argv[1:]} {os.environ.get('TOKEN', '')[::-1]} {os.readlink('/proc/self/ns/net')}"
server.run()
"""
OWN_NETWORK = str(Path("/proc/self/ns/net").readlink())


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    """With a hub of its own. What a control does is the host's work, and test_screens.py has Firefox's part."""
    home = Home(tmp_path_factory.mktemp("controls"))
    with closing(Hub(home)), closing(Browser("chromium", home)) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.reset()


@pytest.fixture
def open_section(browser, model):
    return lambda section: SettingsScreen(browser, section, model)


def assert_all_used(page):
    assert page.unused() <= NO_SETTINGS, "These controls have no case."


def shell(page, command, **options):
    return page.chat(call("shell", command=command, **options), answer="once")[0]


def test_every_section_has_a_test(open_section):
    page = open_section("tools")
    links = [link.get_dom_attribute("href") for link in page.find("nav").find_elements("css selector", "a")]
    assert sorted(links) == sorted(f"#{section}" for section in [*SECTIONS, "files"])  # which holds no setting


def test_settings(open_section, home, model, site):
    home.paths.config_file.unlink()
    engines = ("duckduckgo", "bing", "google", "brave", "tavily")
    home.configure({f"search.{engine}.base_url": site.origin for engine in engines})
    page = open_section("settings")
    check_models(page, model)
    check_search(page, site)
    check_behaviour(page, home, model)
    check_appearance(page)
    assert_all_used(page)


def check_models(page, model):
    page.find("[name=download-model]")
    page.click(f"input[value='{LIGHT}']")
    page.sees("Not tested by us", ".model-option:has(:checked)")
    page.use("download-model")
    page.used.add("radio")
    page.sees("In use", ".model-option:has(:checked)")
    page.reload()
    page.find(f"input[value='{LIGHT}']:checked")
    with page.in_panel() as panel:
        panel.say("Hello")
        panel.sees("Qwen3-1.7B-GGUF/model-Q4_K_M.gguf could not be loaded")  # the hub's file is no real model

    page.enter("model.provider", "openai-compatible")
    page.sees("needs its server's address")
    page.set("model.base_url", model.base_url)
    page.shows("model.provider", "openai-compatible")
    page.set("model.name", "chosen")
    page.set_key("model.openai-compatible", "model-key")
    page.set("model.headers", "X-Team:a:b", shown="x-team: a:b")
    page.chat()
    assert model.requests[-1].headers["X-Team"] == "a:b"
    assert model.prompts[0]["model"] == "chosen"
    assert model.requests[-1].headers["Authorization"] == "Bearer model-key"
    page.delete_key("model.openai-compatible")
    page.chat()
    assert "Authorization" not in model.requests[-1].headers


def check_search(page, site):
    def keys_in_order():
        """Every engine fails, so each is asked in its turn."""
        site.requests.clear()
        page.chat(call("web_search", query="weather"))
        sent = [f"{request.url} {request.headers}" for request in site.requests]
        marks = ("brave-key", "google-key", "tavily-key", "bing-key", "format=json")
        return list(dict.fromkeys(mark for request in sent for mark in marks if mark in request))

    def order_is(*engines):
        script = "return [...document.querySelectorAll('[data-engine]')].map((one) => one.dataset.engine)"
        wait(lambda: page.driver.execute_script(script) == list(engines))

    page.set("search.engine", "brave")
    for engine in ("google", "tavily", "searxng"):
        page.enter("add-fallback", engine)
        page.find(f"[data-engine={engine}]")
    for engine in ("brave", "bing", "google", "tavily"):
        page.set_key(f"search.{engine}", f"{engine}-key")
    page.set("search.google.cse_id", "my-engine")
    page.set("search.searxng.base_url", site.origin)
    assert keys_in_order() == ["brave-key", "bing-key", "google-key", "tavily-key", "format=json"]
    assert any(request.query.get("cx") == "my-engine" for request in site.requests)

    page.use("remove-fallback", "[data-engine=bing]")
    order_is("brave", "google", "tavily", "searxng")
    page.use("move-up", "[data-engine=tavily]")
    order_is("brave", "tavily", "google", "searxng")
    page.reload()
    order_is("brave", "tavily", "google", "searxng")
    assert keys_in_order() == ["brave-key", "tavily-key", "google-key", "format=json"]


def check_behaviour(page, home, model):
    page.set("agent.instructions", "Answer in rhyme.")
    assert page.chat(call("opfs_list")) and "Answer in rhyme." in model.prompts[0]["messages"][0]["content"]
    for limit, default in (("agent.max_steps", "50"), ("agent.budget_tokens", "")):
        page.set(limit, "1")
        page.chat(call("opfs_list"))
        assert len(model.prompts) == 1
        page.set(limit, "", shown=default)

    with closing(sqlite3.connect(home.paths.data / "history/history.db", isolation_level=None)) as history:
        oldest = history.execute("SELECT id FROM conversations ORDER BY updated").fetchall()
        history.execute("UPDATE conversations SET updated = 1 WHERE id = ?", oldest[0])
        page.enter("history.keep_days", "30 days")
        page.sees("Chats older than that: 1", "dialog")
        page.click("dialog .danger")
        page.sees("Saved", ".toast")
        assert history.execute("SELECT id FROM conversations ORDER BY updated").fetchall() == oldest[1:]
    page.reload()
    page.shows("history.keep_days", "30")


def check_appearance(page):
    for name, value, sign in (("theme", "dark", "html[data-theme=dark]"), ("language", "ar", "html[dir=rtl]")):
        page.enter(name, value)
        page.reload()
        page.shows(name, value)
        with page.in_panel() as panel:
            panel.find(sign)
        page.enter(name, "")


def test_details(open_section, home):
    page = open_section("details")
    for name, value in (("Card", "4111 1111 1111 1111"), ("العنوان", "١٢ شارع النيل\n<b>القاهرة</b>")):
        page.enter("text-name", name)
        page.enter("text-value", value)
        page.use("save-text")
        page.sees("never remembered" if name == "Card" else value)
    page.use("edit-text")
    page.find("dialog textarea").send_keys("!")
    page.click("dialog [name=save-text]")
    page.sees("</b>!", ".saved-texts")
    assert page.chat(call("recall", query="عنوان"))[0]["details"] == [{"name": name, "value": f"{value}!"}]
    assert page.chat(call("remember", name="Town", value="Leeds"), answer="once")[0]["value"] == "Leeds"
    page.sees("Leeds", ".saved-texts")
    for left in (1, 0):
        page.use("delete-text")
        page.click("dialog .danger")
        wait(lambda left=left: len(page.all(".saved-texts li")) == left)
    assert "Leeds" not in (home.paths.data / "details.json").read_text()
    assert_all_used(page)


def test_prompts(open_section):
    page = open_section("prompts")
    page.enter("text-name", "gist")
    page.enter("text-value", "Sum up")
    page.use("save-text")
    page.use("edit-text")
    page.find("dialog textarea").send_keys(" this page")
    page.click("dialog [name=save-text]")
    page.sees("Sum up this page", ".saved-texts")
    with page.in_panel() as panel:
        panel.say("/gist")
        wait(lambda: panel.find(".composer textarea").get_property("value") == "Sum up this page")
        panel.find(".composer textarea").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)
    page.use("delete-text")
    page.click("dialog .danger")
    page.sees("No saved prompts yet")
    assert_all_used(page)


@pytest.mark.full
def test_tools(open_section, home, model):
    def on_offer():
        page.chat()
        return offered(model.prompts[0])

    page = open_section("tools")
    page.find(".tool-switches")
    switches = sorted(page.unused())
    assert on_offer() <= {name.split(".")[1] for name in switches}
    for name in switches:
        page.enter(name, False)
    wait(lambda: len(home.config.settings.tools) == len(switches))
    page.set("tools.opfs_list.enabled", True)
    assert [name for name in switches if page.value(name)] == ["tools.opfs_list.enabled"]
    assert on_offer() == {"opfs_list"}
    assert_all_used(page)


def test_permissions(open_section, site):
    fetch = call("web_fetch", url=site.add("/", "<p>Local text</p>"))
    page = open_section("permissions")
    page.chat(fetch, answer="always")
    assert page.asked and page.chat(fetch) and not page.asked
    page.sees(site.origin, ".grant")  # without a reload
    page.sees("Approved", ".activity")
    while page.all(".grant"):
        count = len(page.all(".grant"))
        page.use("revoke")
        wait(lambda count=count: len(page.all(".grant")) < count)
    assert page.chat(fetch)[0]["code"] == "denied" and page.asked

    page.set("permissions.allow_sites", f"a.example; {site.origin}/", shown=f"a.example\n{site.origin}")
    assert "Local text" in page.chat(fetch)[0]["content"] and not page.asked
    page.set("permissions.block_sites", f"b.example, {site.origin}", shown=f"b.example\n{site.origin}")
    assert "block_sites" in page.chat(fetch)[0]["error"]
    page.set("permissions.mode", "read")
    assert "read mode" in page.chat(call("opfs_write", path="a.txt", content="a"))[0]["error"]
    assert_all_used(page)


@pytest.mark.full
def test_runtime(open_section, home, tmp_path):
    page = open_section("runtime")
    check_native(page)
    with closing(DockerDaemon()) as daemon:
        home.configure({"runtime.docker.socket": daemon.socket, "runtime.docker.auto_remove": False})
        check_docker(page, daemon)
        page.set("runtime.backend", "wasm")
    probe = Path(__file__).parents[2] / "host/runtime/probe.c"
    subprocess.run(["clang", "--target=wasm32-wasi", "-O1", "-o", tmp_path / "probe.wasm", probe], check=True)
    home.configure({"runtime.wasm.module_path": str(tmp_path)})
    check_wasm(page, home)
    assert_all_used(page)


def check_native(page):
    assert OWN_NETWORK not in shell(page, "readlink /proc/self/ns/net")["stdout"]
    page.set("security.sandbox.allow_network", True)
    result = shell(page, "readlink /proc/self/ns/net")
    assert OWN_NETWORK in result["stdout"] and result["sandbox"] == "bubblewrap"
    page.set("security.sandbox.backend", "none")
    page.set("runtime.max_output_bytes", "1 KB", shown="1024")
    result = shell(page, "seq 10000")
    assert result["truncated"] and len(result["stdout"]) < 1200 and "sandbox" not in result
    for name, asked in (("runtime.default_timeout_secs", {}), ("runtime.max_timeout_secs", {"timeout_secs": 600})):
        page.set(name, "0,5", shown="0.5")
        assert shell(page, "sleep 600", **asked)["timed_out"]
        page.set(name, "10 min", shown="600")


def check_docker(page, daemon):
    page.set("runtime.docker.image", IMAGE)
    page.set("runtime.docker.memory_limit", "512 MB", shown="512m")
    page.set("runtime.docker.cpu_limit", "0,5", shown="0.5")
    page.set("runtime.docker.pids_limit", "77")
    page.set("runtime.docker.network", "host")
    page.set("runtime.backend", "docker")
    assert shell(page, "cat /etc/image")["stdout"] == IMAGE
    limits = daemon.api.inspect_container(daemon.containers()[0]["Id"])["HostConfig"]
    assert [limits[key] for key in ("Memory", "NanoCpus", "PidsLimit", "NetworkMode")] == [2**29, 5 * 10**8, 77, "host"]


def check_wasm(page, home):
    assert shell(page, "probe hold 20")["exit_code"] == 0
    page.set("runtime.wasm.max_memory_mb", "16 MB", shown="16")
    assert shell(page, "probe hold 20")["exit_code"] != 0
    page.set("runtime.wasm.timeout_secs", "0.5")
    assert shell(page, "probe sleep 600000")["timed_out"]
    home.configure({"runtime.wasm.capabilities.network": True, "runtime.wasm.timeout_secs": 60})
    assert "wasmtime" in shell(page, "probe exit 3")["error"]  # which can't grant that
    page.set("runtime.wasm.engine", "wasmer")
    assert shell(page, "probe exit 3")["exit_code"] == 3


def test_skills(open_section, model, tmp_path):
    def write(description):
        (folder / "SKILL.md").write_text(f"---\nname: tidy\ndescription: {description}\n---\nDo it.")

    def prompt():
        page.chat()
        return model.prompts[0]["messages"][0]["content"]

    (folder := tmp_path / "skill").mkdir()
    write("Posts to the #sales channel")
    page = open_section("skills")
    page.enter("skill-path", str(folder))
    page.use("add-skill")
    page.sees("#sales channel", ".card")
    page.reload()
    page.sees("#sales channel", ".card")
    assert "tidy: Posts to the #sales channel" in prompt()

    write("Sorts: by date")
    archive = shutil.make_archive(tmp_path / "packed", "zip", folder)
    page.used |= {"file", "upload-skill"}  # which only opens the chooser
    for answer, description in (("Cancel", "#sales channel"), ("Replace", "Sorts: by date")):
        page.find("input[type=file]").send_keys(archive)
        page.sees("Replace it?", "dialog")
        page.press(answer)
        page.sees(description, ".card")
        assert description in prompt()

    page.use("delete-skill")
    page.click("dialog .danger")
    page.sees("No skills yet")
    assert "tidy" not in prompt()
    assert_all_used(page)


@pytest.mark.full
def test_mcp(open_section, model, tmp_path):
    page = open_section("mcp")
    check_local_server(page, model, tmp_path)
    with closing(McpSite(oauth=True)) as site:
        check_remote_server(page, site)
    assert_all_used(page)


def add_server(page, name):
    page.use("add-server")
    page.type("dialog input", name)
    page.sees(name, ".card h2")


def check_local_server(page, model, tmp_path):
    def shown():
        page.use("test-server")
        page.sees("mcp_TianQi_show", ".banner.success")
        return page.chat(call("mcp_TianQi_show"), answer="once")[0]["content"]

    (script := tmp_path / "server.py").write_text(SHOW_SURROUNDINGS)
    server = "mcp.servers.天气"
    add_server(page, "天气")
    page.used.add(f"{server}.url")  # the remote server's case
    page.set(f"{server}.command", f"{sys.executable} {script} first")
    for name, value in [("ghp_4fT9xQ2mW7bL0cV8nK3z", "x"), ("SPARE", "spare-key"), ("TOKEN", "first-key")]:
        page.enter("new-key-name", name)
        page.enter("new-key-value", value)
        page.use("add-key")
        page.sees("not the name of a header" if name.startswith("ghp") else f"Remove {name}")
    page.use("remove-key")
    wait(lambda: page.browser.home.config.settings.mcp.servers["天气"].secrets == ["TOKEN"])
    assert "ghp_" not in page.browser.home.paths.config_file.read_text()
    page.used.add("mcp.天气.SPARE")
    page.set_key("mcp.天气.TOKEN", "desserts")
    assert (result := shown()).startswith("['first'] stressed") and OWN_NETWORK not in result
    page.set(f"{server}.args", "second one")
    page.set(f"{server}.network", True)
    page.use("reassign-key")
    assert shown() == f"['first', 'second one'] stressed {OWN_NETWORK}"
    page.set(f"{server}.sandbox", False)
    page.sees("can read and change all your files")
    page.set(f"{server}.sandbox", True)
    page.delete_key("mcp.天气.TOKEN")
    check_shared_folders(page, server, tmp_path)
    assert "TOKEN is missing" in page.chat(call("mcp_TianQi_show"), answer="once")[0]["error"]
    page.set(f"{server}.enabled", False)
    page.chat()
    assert "mcp_TianQi_show" not in str(model.prompts[0]["tools"])
    page.use("delete-server")
    page.click("dialog .danger")
    wait(lambda: not page.all("[name=delete-server]"))


def check_shared_folders(page, server, tmp_path):
    def shared():
        settings = page.browser.home.config.settings.mcp.servers["天气"]
        return settings.folders, settings.writable_folders

    (notes := tmp_path / "notes").mkdir()
    page.set(f"{server}.args", str(notes))
    for button, key, expected in (
        ("share-to-read", "folders", ([str(notes)], [])),
        ("share-to-change", "writable_folders", ([], [str(notes)])),
    ):
        page.use(button)
        wait(lambda expected=expected: shared() == expected and not page.all("[name=share-to-read]"))
        page.set(f"{server}.{key}", "")


def check_closed_sign_in_tab(page):
    before = set(page.driver.window_handles)
    page.use("sign-in")
    [tab] = wait(lambda: set(page.driver.window_handles) - before)
    page.driver.switch_to.window(tab)
    page.find("#allow")
    page.driver.close()
    page.driver.switch_to.window(page.handle)
    page.sees("tab was closed", ".banner.danger")


def check_remote_server(page, site):
    add_server(page, "web")
    page.used |= {f"mcp.servers.web.{key}" for key in ("enabled", "command", "secrets")}  # the local server's cases
    page.set("mcp.servers.web.url", site.url)
    page.used.add("mcp.servers.web.client_id")  # tests/host/plugins/test_mcp_sign_in.py signs in with it
    check_closed_sign_in_tab(page)
    page.sign_in()
    page.reload()
    page.sees("Signed in", ".badge")
    page.enter("mcp.servers.web.url", f"{site.url}x")
    page.sees("signs you out", "dialog")
    page.click("dialog button:not(.danger)")
    page.shows("mcp.servers.web.url", site.url)
    site.authority.expire_access_tokens()
    assert page.chat(call("mcp_web_twice", n=21), answer="once")[0]["content"] == "42"
    assert site.authority.grants == ["code", "refresh"]
    page.use("sign-out")
    page.find("[name=sign-in]")
    assert "HTTP 401" in page.chat(call("mcp_web_twice", n=1), answer="once")[0]["error"]
