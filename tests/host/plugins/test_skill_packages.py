"""The real pip and npm, in the sandbox, with a registry on loopback."""

import io
import json
import os
import tarfile
import zipfile

import pytest

from tests.support.chat import Chat
from tests.support.scripted_model import call

FILES = {
    "SKILL.md": "---\nname: s\ndescription: d\ncompatibility: Requires Python 3.11+\n---",
    "requirements.txt": "pypdf>=5  # to read\n-r other.txt\n\n",
    "package.json": '{"dependencies": {"greeter": "^1.0.0", "local": "file:../x"}}',
    "scripts/greet.py": '# /// script\n# dependencies = [\n#   "greeter==1.0",\n# ]\n# ///\nimport greeter',
    "scripts/greet.mjs": "import 'greeter';",
    "scripts/plain.js": "console.log(require('node:path').basename(process.argv[2]))",
}


@pytest.fixture(autouse=True)
def skill(home):
    (folder := home.paths.data / "skills/s/scripts").mkdir(parents=True)
    for path, text in FILES.items():
        (folder.parent / path).write_text(text)


def serve_wheel(site):
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        archive.writestr("greeter.py", "print('Hello')")
        archive.writestr("greeter-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n")
        archive.writestr("greeter-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("greeter-1.0.dist-info/RECORD", "")
    site.add("/greeter/", '<a href="/greeter-1.0-py3-none-any.whl">greeter</a>')
    site.add("/greeter-1.0-py3-none-any.whl", wheel.getvalue())
    return {"PIP_INDEX_URL": site.origin, "PIP_CONFIG_FILE": "/dev/null", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def serve_tarball(site):
    about = {"name": "greeter", "version": "1.0.0"}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in (("package.json", json.dumps(about)), ("index.js", "console.log('Hello')")):
            (member := tarfile.TarInfo(f"package/{name}")).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    versions = {"1.0.0": about | {"dist": {"tarball": f"{site.origin}/greeter.tgz"}}}
    site.add("/greeter", json.dumps({"name": "greeter", "dist-tags": {"latest": "1.0.0"}, "versions": versions}))
    site.add("/greeter.tgz", packed.getvalue())
    # The wheel that brings Node has no working `npm` beside it.
    os.environ["PATH"] = os.pathsep.join([os.defpath, os.environ["PATH"]])
    return {"npm_config_registry": site.origin, "npm_config_update_notifier": "false"}


async def test_a_skill_says_what_it_needs_and_plain_javascript_runs_in_node(use):
    loaded = await use("load_skill", skill_name="s")
    assert loaded["compatibility"] == "Requires Python 3.11+"
    assert loaded["packages"] == {"pip": ["pypdf>=5", "greeter==1.0"], "npm": ["greeter@^1.0.0"]}
    assert (await use("execute_skill_script", skill="s", script="plain", args=["/a/b"]))["stdout"] == "b\n"


@pytest.mark.parametrize(
    ("manager", "serve", "script"),
    [("pip", serve_wheel, "greet.py"), pytest.param("npm", serve_tarball, "greet.mjs", marks=pytest.mark.full)],
)
async def test_packages_are_installed_with_consent_and_used_offline(app, home, model, site, manager, serve, script):
    home.configure({"runtime.native.env": serve(site)})
    run = call("execute_skill_script", skill="s", script=script)
    model.will(run, call("install_skill_packages", skill="s", manager=manager, packages=["greeter"]), run, "Done")
    (chat := Chat(app)).otherwise = "once"
    await chat.say("Greet")
    before, installed, after = chat.results
    assert (before["exit_code"], installed["exit_code"], after["stdout"]) == (1, 0, "Hello\n"), installed
    assert chat.concerns == [[("command", "install_skill_packages (isolated)")]]
    assert len(app.plugins.skills.get("s").scripts()) == 3


@pytest.mark.parametrize("name", ["--index-url=x", "../folder", "a @ http://localhost/a.whl", "a@file:../b", "a\n-e"])
async def test_only_a_packages_name_is_taken(use, home, name):
    home.configure({"runtime.native.env.PIP_NO_INDEX": "1"})
    result = await use("install_skill_packages", skill="s", manager="pip", packages=[name])
    assert result["code"] == "invalid_arguments"
