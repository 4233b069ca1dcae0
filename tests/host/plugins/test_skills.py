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
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    skill = read_skill(tmp_path)
    assert (skill.name, skill.description, skill.instructions) == ("tables", "Tidies tables", "The long instructions.")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Post to the #sales channel", None),
        ("Use when: a table is untidy", None),
        ("#1 way to [tidy] {tables}:", None),
        ("*Always* use it, & @mention `me`", None),
        ('"Tidy" means: sorted', None),
        ("[Beta] Tidies", None),
        ("Tidies\n  when: asked #1", "Tidies when: asked #1"),
        ("\n  Tidies: tables", "Tidies: tables"),
        ('"Says \\"hi\\": #1"  # a comment', 'Says "hi": #1'),
        ("'It''s: tidy'", "It's: tidy"),
        ("|-\n  Step: one\n  # two", "Step: one # two"),
        ("Tidies\n# a comment\nargument-hint: [a] [b]\nmetadata:\n  description: other", "Tidies"),
    ],
)
def test_a_description_is_kept_as_it_was_written(tmp_path, written, meant):
    (tmp_path / "SKILL.md").write_text(f"---\nname: tables  # mine\ndescription: {written}\n---\n")
    skill = read_skill(tmp_path)
    assert (skill.name, skill.description) == ("tables", meant or written)


async def test_a_skill_laid_out_as_published_ones_are(folder, use, app):
    files = {
        "forms.md": "Root",
        "style.md": "Root style",
        "reference/api.md": "Nested",
        "assets/page.html": "<p>",
        ".env": "Hidden",
        "scripts/helpers.py": "NAME = 'helped'",
        "ooxml/scripts/show.py": "import sys\nfrom scripts.helpers import NAME\nprint(NAME, sys.argv[1:])",
        "scripts/show.sh": "printf '<%s>' \"$@\"\r\n",
    }
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    app.plugins.skills.add(folder)

    async def read(name):
        result = await use("read_reference", skill_name="tables", reference_name=name)
        return result.get("content") or result["code"]

    async def run(script, *args):
        return await use("execute_skill_script", skill="tables", script=script, args=args)

    listed = (await use("load_skill", skill_name="tables"))["references"]
    assert [await read(name) for name in listed] == ["Use commas.", "Root", "Nested", "Root style"]
    others = ["FORMS.md", "./reference/api.md", "api", "assets\\page.html", ".env", "/etc/passwd"]
    assert [await read(name) for name in others] == ["Root", "Nested", "Nested", "<p>", "not_found", "not_found"]
    assert (await run("ooxml/scripts/show.py", "a b", "--x", "$HOME"))["stdout"] == "helped ['a b', '--x', '$HOME']\n"
    assert (await run("scripts/show.sh", "a b", "; ls"))["stdout"] == "<a b><; ls>"
    assert (await run("x", "a"))["code"] == "invalid_arguments"


def test_a_skill_of_the_same_name_is_replaced_only_with_consent(folder, app):
    skills = app.plugins.skills
    shutil.copytree(folder, skills.folder / "put here by hand")
    (folder / "SKILL.md").write_text(MANIFEST.replace("name: tables", "name: Tables").replace("Tidies", "Sorts"))
    assert skills.add(folder, lambda old: False) is None
    assert [one.description for one in skills.read()[0]] == ["Tidies tables"]
    skills.add(folder, lambda old: True)
    assert [one.description for one in skills.read()[0]] == ["Sorts tables"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MANIFEST.replace("Tidies", "Caf\xe9").encode("cp1252"), "Line 3 .* Windows-1252"),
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
