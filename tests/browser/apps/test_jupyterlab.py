import json
import re

import pytest

from tests.support.apps import PROGRAM, jupyterlab
from tests.support.pages import annotation, document_in
from tests.support.waiting import wait

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def lab(shared_browser, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("jupyter")) as lab:
        yield lab


@pytest.fixture
def visit(lab, show, request):
    def visit(path, ready):
        workspace = re.sub(r"\W", "", request.node.name)
        page = show(url=f"{lab.origin}/lab/workspaces/{workspace}{path}?token=sesame", active=True)
        page.do("wait_for", text=ready, timeout_secs=60)
        page.do("wait_for", "#jupyterlab-splash", gone=True)
        return page

    return visit


def test_a_long_file_is_read_changed_and_saved(lab, visit):
    (file := lab.files / "sums.py").write_text(PROGRAM)
    page = visit("/tree/sums.py", "def f99")
    content = page.read()
    assert document_in(content) == PROGRAM
    editor = re.search(r"(?m)^textbox.*\{(.+)\}\n```", content)[1]
    page.do("fill", editor, value=document_in(content).replace("x + 77", "x + 7000"))
    page.do("press_key", editor, key="Control+s")
    wait(lambda: file.read_text() == PROGRAM.replace("x + 77", "x + 7000"), 10)


def test_a_notebooks_cell_is_filled_and_run(lab, visit):
    cell = {
        "cell_type": "code",
        "id": "a",
        "metadata": {},
        "source": "old_name",
        "outputs": [],
        "execution_count": None,
    }
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": [cell]}
    (lab.files / "note.ipynb").write_text(json.dumps(notebook))
    page = visit("/tree/note.ipynb", "Idle")
    content = page.read()
    assert content.count("Run this cell and advance") <= 2, content
    page.do(
        "fill", annotation(content, "old_name"), value="with open('answer', 'w') as file:\n    print(6 * 7, file=file)"
    )
    page.do("click", annotation(content, "Run this cell and advance"))
    wait(lambda: (lab.files / "answer").exists() and (lab.files / "answer").read_text() == "42\n", 30)


def test_commands_run_in_the_terminal(lab, visit):
    page = visit("", "Markdown File")
    page.do("click", annotation(page.read(), '"Terminal'))
    page.do("wait_for", text="Terminal input")
    page.do("wait_for", timeout_secs=1)
    terminal = page.find("Terminal input")
    page.do("type_text", terminal, text=f"cd {lab.files}; echo One > said\n")
    page.do("fill", terminal, value="echo Two >> said", submit=True)
    wait(lambda: (lab.files / "said").exists() and (lab.files / "said").read_text() == "One\nTwo\n", 10)


def test_a_file_is_uploaded_by_the_toolbars_button(browser, lab, visit):
    browser.call("opfs_write", path="prices.csv", content="a,b")
    page = visit("", "Markdown File")
    assert page.read().count("Upload Files") == 1, page.read()
    page.do("upload_file", page.find("Upload Files"), path="prices.csv")
    wait(lambda: (lab.files / "prices.csv").exists() and (lab.files / "prices.csv").read_text() == "a,b", 10)


def test_a_file_is_renamed_from_its_context_menu(lab, visit):
    (lab.files / "draft.txt").write_text("Text")
    page = visit("", "draft.txt")
    menu = page.do("click", "text=draft.txt", button="right")
    page.do("click", annotation(menu, "Rename"))
    page.do("press_key", key="Control+a")
    page.do("type_text", text="final.txt\n")
    wait(lambda: (lab.files / "final.txt").exists(), 10)
