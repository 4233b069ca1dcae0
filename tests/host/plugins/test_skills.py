import shutil
import zipfile

import pytest

from tabwright.errors import TabwrightError
from tabwright.plugins.skill import read_skill
from tabwright.runtime.wasm import EXAMPLES
from tests.support.chat import Chat

MANIFEST = "---\nname: tables\ndescription: Tidies tables\n---\nThe long instructions.\n"


@pytest.fixture
def folder(tmp_path):
    for part in ("scripts", "references"):
        (tmp_path / "my skill" / part).mkdir(parents=True)
    (tmp_path / "my skill/SKILL.md").write_text(MANIFEST)
    (tmp_path / "my skill/references/style.md").write_text("Use commas.")
    (tmp_path / "my skill/scripts/add.py").write_text("import json, sys; print(json.load(sys.stdin)['n'] + 1)")
    (tmp_path / "my skill/scripts/x.js").write_text("// ==SkillScript==\n// @grant GM_cookie\n// ==/SkillScript==")
    shutil.copy(EXAMPLES / "wordcount.wasm", tmp_path / "my skill/scripts")
    return tmp_path / "my skill"


async def test_a_skill_from_install_to_removal(home, folder, use, app, model):
    (folder / "references/link").symlink_to(home.paths.config_file)
    added = home.run("skill", "add", shutil.make_archive(folder.parent / "packed", "zip", folder.parent, folder.name))
    assert "@grant GM_cookie" in added.stderr
    assert home.run("skill", "add", folder).stdout == "Installed tables.\n"
    assert home.run("skill", "list").stdout == "tables\tTidies tables\n"

    model.will("Hello")
    await Chat(app).say("Hi")
    system = model.prompts[0]["messages"][0]["content"]
    assert "tables: Tidies tables" in system and "long instructions" not in system

    loaded = await use("load_skill", skill_name="Tables")
    assert (loaded["instructions"], loaded["references"]) == ("The long instructions.", ["style.md"])
    assert (await use("read_reference", skill_name="tables", reference_name="style"))["content"] == "Use commas."
    assert (await use("read_reference", skill_name="tables", reference_name="../SKILL.md"))["code"] == "not_found"
    assert (await use("execute_skill_script", skill="tables", script="add.py", params='{"n": 4}'))["stdout"] == "5\n"
    counted = await use("execute_skill_script", skill="tables", script="wordcount", params={"text": "a b"})
    assert '"words": 2' in counted["stdout"]

    (folder / "SKILL.md").write_text("Broken")
    assert home.run("skill", "add", folder).returncode == 1
    assert home.run("skill", "remove", "tables").returncode == 0
    assert "load_skill" not in await app.toolbox.enabled()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("SKILL.md", "\ufeff" + MANIFEST.replace("\n", "\r\n")),
        ("skill.md", "\n" + MANIFEST.replace("---", "--- ").replace("name", "Name")),
        ("SKILL.cat.md", MANIFEST.replace("Tidies tables", ">\n  Tidies\n  tables").rstrip()),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    skill = read_skill(tmp_path)
    assert (skill.name, skill.description, skill.instructions) == ("tables", "Tidies tables", "The long instructions.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MANIFEST.replace("Tidies", "Use: when").encode(), "line 3"),
        (MANIFEST.replace("Tidies", "Caf\xe9").encode("cp1252"), "Line 3 .* not UTF-8"),
        (MANIFEST.replace("name: tables", "name: ../x").encode(), "the name"),
        (b"---\nname: x\n---", "needs a description"),
        (b"# Only a title", "line 1"),
    ],
)
def test_a_broken_file_names_the_line(tmp_path, content, cause):
    (tmp_path / "SKILL.md").write_bytes(content)
    with pytest.raises(TabwrightError, match=cause):
        read_skill(tmp_path)


@pytest.mark.parametrize(("name", "size", "cause"), [("../out", 1, "leads out"), ("big", 201_000_000, "200 MB")])
def test_a_hostile_zip_is_refused(app, tmp_path, name, size, cause):
    with zipfile.ZipFile(file := tmp_path / "s.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("SKILL.md", MANIFEST)
        archive.writestr(name, bytes(size))
    with pytest.raises(TabwrightError, match=cause):
        app.plugins.skills.add(file)
    assert list(app.plugins.skills.folder.iterdir()) == []
