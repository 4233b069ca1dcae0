import zipfile

import pytest
from selenium.webdriver import ActionChains

from tests.support.screen import Screen
from tests.support.waiting import wait
from tests.support.workspace import names

pytestmark = [pytest.mark.usefixtures("empty_workspace"), pytest.mark.full]


@pytest.fixture
def files(browser, empty_workspace):
    """The Files screen, with nothing in the trash."""
    browser.call("opfs_write", path="x", content="")
    browser.call("opfs_delete", path="x")
    files = Screen(browser, "admin.html#files")
    files.press("Trash")
    files.press("Empty the trash")
    files.press("Delete")
    files.sees("The trash is empty")
    files.press("Close")
    return files


def test_a_folder_that_a_command_deleted_comes_back_whole_and_downloads_as_a_zip(browser, files):
    browser.call("shell", command="mkdir -p d/sub d/none; printf 1 > d/é.txt; printf 2 > d/sub/b")
    browser.call("shell", command="chmod +x d/sub/b; touch d/é.txt")
    browser.call("shell", command="rm -r d")
    files.press("Trash")
    assert wait(lambda: files.texts("dialog .entry bdi")) == ["d"]
    files.press("Restore")
    files.sees("d was restored.", "dialog")
    assert browser.call("shell", command="cat d/é.txt d/sub/b")["stdout"] == "12"
    files.press("Close")
    files.click("[data-path=d] [aria-label='Download as a zip']")
    wait(lambda: zipfile.is_zipfile(browser.downloads / "d.zip"))
    with zipfile.ZipFile(browser.downloads / "d.zip") as archive:
        held = {name: archive.read(name) for name in archive.namelist()}
    assert held == {"d/": b"", "d/none/": b"", "d/sub/": b"", "d/sub/b": b"2", "d/é.txt": b"1"}


def test_the_trash_shows_all_that_it_holds(browser, files):
    browser.call("shell", command="touch oldest")
    browser.call("shell", command="rm oldest; seq 210 | xargs touch")
    browser.call("shell", command="rm *")
    assert names(browser) == []
    files.press("Trash")
    wait(lambda: len(files.all("dialog .entry")) == 200)
    files.click("dialog .trash-list .button")
    wait(lambda: len(files.all("dialog .entry")) == 211)
    files.all("dialog [aria-label=Restore]")[-1].click()
    wait(lambda: names(browser) == ["oldest"])


def test_a_double_click_deletes_one_file(browser, files):
    browser.call("shell", command="touch a b c")
    wait(lambda: len(files.all("[data-path]")) == 3)
    button = files.find("[data-path=a] [aria-label=Delete]")
    where = browser.driver.execute_script("return arguments[0].getBoundingClientRect()", button)
    button.click()
    wait(lambda: len(files.all("[data-path]")) == 2)
    # The second half, sent by hand: a driver's own would come before the row has gone, or too late to count as one.
    browser.driver.execute_script(
        """const under = document.elementFromPoint(arguments[0] + 5, arguments[1] + 5).closest("[aria-label=Delete]");
        under.dispatchEvent(new MouseEvent("click", {bubbles: true, detail: 2}));""",
        where["x"],
        where["y"],
    )
    ActionChains(browser.driver).double_click(files.find("[data-path=c] [aria-label=Delete]")).perform()
    wait(lambda: "c" not in names(browser))
    assert names(browser) == ["b"]


def test_replacing_and_restoring_under_another_name_are_told(browser, files, tmp_path):
    browser.call("opfs_write", path="a.txt", content="old")
    browser.call("opfs_write", path="taken/x", content="")
    (tmp_path / "taken").write_text("")
    (tmp_path / "a.txt").write_text("new")
    files.find("input[type=file]").send_keys(f"{tmp_path}/taken\n{tmp_path}/a.txt")
    files.sees("a.txt was replaced. Its earlier version is in the trash.")
    files.sees("taken was not uploaded. taken is a folder", ".banner.danger")
    files.press("Trash")
    files.sees("Replaced", "dialog .entry")
    files.press("Restore")
    files.sees("a.txt is taken, so it was restored as a (restored).txt.", "dialog")
    assert browser.call("shell", command="cat a.txt 'a (restored).txt'")["stdout"] == "newold"


def test_it_leaves_a_folder_that_is_gone_and_fetches_what_commands_wrote_offline(browser, home, files):
    browser.call("opfs_write", path="d/e/f", content="")
    files.click("[data-path=d] button")
    files.click("[data-path='d/e'] button")
    files.find("[data-path='d/e/f']")
    browser.call("shell", command="rm -r d/e; touch d/g")
    files.find("[data-path='d/g']")
    home.run("call", "shell", '{"command": "touch offline"}', "--browser", "edge")
    Screen(browser, "admin.html#files").find("[data-path=offline]")
