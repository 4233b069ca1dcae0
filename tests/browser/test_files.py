import base64
import io
import random
import shutil

import pytest
from PIL import Image

from tests.support.screen import Screen
from tests.support.site import Response
from tests.support.waiting import wait
from tests.support.workspace import names

pytestmark = [pytest.mark.usefixtures("empty_workspace"), pytest.mark.sampled_in_chromium]

IMAGE_SIZE = """// ==SkillScript==
// @name        image_size
// @param       url string [required] A blob URL
// @param       unit string[bytes,kb] Unit
// @grant       CAT.agent.opfs
// ==/SkillScript==
const blob = await (await fetch(args.url)).blob();
await CAT.agent.opfs.write("copy.bin", blob);
await CAT.agent.opfs.write("note.txt", "é😀");
return [blob.size / (args.unit === "kb" ? 1000 : 1), (await CAT.agent.opfs.read("note.txt")).content];
"""


def data_url(content):
    return f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"


def test_write_read_list_and_delete(browser):
    assert browser.call("opfs_write", path="/b/notes.md", content="é\ntwo\n") == {"path": "b/notes.md", "size": 7}
    browser.call("opfs_write", path="./a.txt", content=data_url(b"\0\1\2"))
    assert browser.call("opfs_list") == [
        {"name": "a.txt", "type": "file", "size": 3},
        {"name": "b", "type": "directory", "size": 0},
    ]
    text = browser.call("opfs_read", path="b/notes.md")
    assert text.pop("content").rstrip() == "é\ntwo"
    assert text == {"path": "b/notes.md", "type": "text", "mimeType": "text/markdown"} | {
        "totalLines": 2,
        "startLine": 1,
        "endLine": 2,
    }
    binary = browser.call("opfs_read", path="a.txt")
    assert (binary["type"], binary["size"], binary["blobUrl"][:5]) == ("binary", 3, "blob:")
    assert browser.call("opfs_read", path="a.txt", mode="text")["content"] == "\0\1\2"
    assert browser.call("opfs_read", path="b/notes.md", mode="blob")["type"] == "binary"
    assert browser.call("opfs_delete", path="b") == {"success": True}
    assert names(browser) == ["a.txt"]


def test_wrong_calls_lose_nothing(browser):
    browser.call("opfs_write", path="d/f", content="old")
    wrong = [
        *(("opfs_write", {"path": path, "content": "x"}) for path in ("../x", "d", "d/f/g", "")),
        ("opfs_write", {"path": "d/f", "content": "data:;base64,@@@"}),
        *(("opfs_delete", {"path": path}) for path in ("/", ".", "d/..")),
        ("opfs_read", {"path": "d"}),
        ("opfs_list", {"path": "d/f"}),
    ]
    assert {browser.call(tool, **arguments)["code"] for tool, arguments in wrong} == {"invalid_arguments"}
    assert {browser.call(f"opfs_{verb}", path="none")["code"] for verb in ("read", "list", "delete")} == {"not_found"}
    assert browser.call("opfs_read", path="d/f")["content"] == "old"


def test_long_text_is_read_in_lines(browser):
    browser.call("opfs_write", path="long", content="\n".join(map(str, range(1, 451))))
    assert "450 lines" in browser.call("opfs_read", path="long")["error"]
    part = browser.call("opfs_read", path="long", offset=201)
    assert (part["startLine"], part["endLine"], part["content"].split()[-1]) == (201, 400, "400")
    assert browser.call("opfs_read", path="long", offset="449", limit=5.0)["content"] == "449\n450"


@pytest.mark.sampled_in_chromium
@pytest.mark.full
async def test_50_mb_come_back_byte_for_byte(browser, app):
    content = random.Random(1).randbytes(50_000_000)
    assert browser.call("opfs_write", path="big.bin", content=data_url(content))["size"] == len(content)
    assert await app.services.workspace.read("big.bin") == content


def test_a_download_is_saved(browser, site):
    url = site.add("/f", Response(b"\0" * 9, "application/zip"))
    assert browser.call("web_fetch", url=url, save_to="f.zip")["size"] == 9
    assert names(browser) == ["f.zip"]


def test_commands_see_the_same_files(browser, home):
    def shell(command):
        result = browser.call("shell", command=command)
        assert result["exit_code"] == 0, result
        return result["stdout"]

    browser.call("opfs_write", path="in/t.csv", content="a,1\nb,2\n")
    browser.call("opfs_write", path="old/x", content="x")
    shell("cut -d, -f2 in/t.csv > 'out é.txt'; rm -r old; mkdir empty; ln -s /etc/hostname link; ln -s /etc dir")
    assert browser.call("opfs_read", path="out é.txt")["content"].split() == ["1", "2"]
    assert names(browser) == ["empty", "in", "out é.txt"]

    browser.call("opfs_write", path="dir/planted", content="stays inside")
    browser.call("opfs_write", path="in/t.csv", content="c,3\nd,4\n")
    browser.call("opfs_delete", path="out é.txt")
    assert shell("cat dir/planted in/t.csv; ls; rm link") == "stays insidec,3\nd,4\ndir\nempty\nin\nlink\n"
    assert "stays out" in browser.call("shell", command=r"touch 'a\b'")["warning"]
    shell(r"rm 'a\b'; rm -r in; echo file > in")
    assert browser.call("opfs_read", path="in")["content"].strip() == "file"

    shutil.rmtree(home.paths.data / "workspaces")
    assert shell("ls") == "dir\nempty\nin\n"


def test_without_a_browser_files_catch_up_and_a_conflict_is_kept_twice(browser, home):
    browser.call("opfs_write", path="both.txt", content="first")
    browser.call("shell", command="true")
    browser.call("opfs_write", path="both.txt", content="browser")
    alone = home.run("call", "shell", '{"command": "echo command > both.txt; touch new"}', "--browser", "edge")
    assert alone.returncode == 0
    assert names(browser) == ["both (from a command).txt", "both.txt", "new"]
    assert browser.call("opfs_read", path="both.txt")["content"] == "browser"


def test_a_skill_script_reads_a_blob_url(browser, home):
    (folder := home.paths.data / "skills/sizes/scripts").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_text("---\nname: sizes\ndescription: Sizes\n---")
    (folder / "size.js").write_text(IMAGE_SIZE)
    (folder / "plain.js").write_text("// ==SkillScript==\n// ==/SkillScript==\nreturn typeof CAT")

    def run(script="image_size", **params):
        return browser.call("execute_skill_script", skill="sizes", script=script, params=params)

    try:
        browser.call("opfs_write", path="a.bin", content=data_url(bytes(2500)))
        assert run(url=browser.call("opfs_read", path="a.bin")["blobUrl"], unit="kb") == {"result": [2.5, "é😀"]}
        assert browser.call("opfs_read", path="copy.bin")["size"] == 2500
        assert "only a blob URL" in run(url="http://127.0.0.1:9/")["error"]
        assert run(unit="kb")["code"] == "invalid_arguments"
        assert run("plain") == {"result": "undefined"}
    finally:
        shutil.rmtree(folder.parent)


def test_the_files_view(browser):
    Image.new("RGB", (7, 5)).save(png := io.BytesIO(), "png")
    browser.call("opfs_write", path="pictures/dot.png", content=data_url(png.getvalue()))
    files = Screen(browser, "admin.html#files")
    browser.driver.execute_script(
        """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["<b>Dropped</b>"], "dropped.html"));
        arguments[0].dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));""",
        files.find(".files"),
    )
    files.click("[data-path='dropped.html'] button")
    files.sees("<b>Dropped</b>", "dialog")
    files.press("Close")
    files.click("[data-path='dropped.html'] [aria-label=Download]")
    wait((browser.downloads / "dropped.html").exists)
    files.click("[data-path='dropped.html'] [aria-label=Delete]")
    wait(lambda: names(browser) == ["pictures"])
    files.press("Trash")
    files.find("dialog [aria-label=Restore]").click()
    wait(lambda: "dropped.html" in names(browser))
    files.press("Close")
    files.click("[data-path=pictures] button")
    files.click("[data-path='pictures/dot.png'] button")
    wait(lambda: files.find("img.preview").get_property("naturalWidth") == 7)


def test_an_argument_that_a_write_lacks_is_refused_and_nothing_is_lost(browser):
    browser.call("opfs_write", path="log.txt", content="First", description="Only chatter")
    assert "`append` is unknown" in browser.call("opfs_write", path="log.txt", content="Second", append=True)["error"]
    assert browser.call("opfs_read", path="log.txt")["content"] == "First"


async def test_a_command_can_mend_a_workspace_of_too_many_files(browser, use, monkeypatch):
    monkeypatch.setattr("tabwright.workspace.folder.MAX_ENTRIES", 10)
    await use("opfs_write", path="kept.txt", content="Kept")
    assert "over 10 files" in str(await use("shell", command="mkdir big; cd big; seq 20 | xargs touch"))
    assert (await use("opfs_read", path="kept.txt"))["content"] == "Kept"
    assert (await use("shell", command="rm -r big"))["exit_code"] == 0
    assert [entry["name"] for entry in await use("opfs_list")] == ["kept.txt"]
