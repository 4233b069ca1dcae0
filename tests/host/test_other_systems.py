"""What can be told of macOS and Windows without them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / "dist/windows/tools/bin"
# uv needs the real user's settings to find its index.
INSTALLER = dict(os.environ)
SUPPORTED = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "windows",
]
PURE_PYTHON = "nativemessaging-ng"  # it has no wheel, and needs no compiler


@pytest.mark.full
@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("system", SUPPORTED)
def test_every_pinned_package_has_a_wheel(system, python):
    command = [TOOLS / "uv", "pip", "compile", "--quiet", "pyproject.toml", "-c", "build/constraints.txt"]
    command += ["--python", sys.executable, "--python-platform", system, "--python-version", python]
    command += ["--only-binary", ":all:", "--no-binary", PURE_PYTHON, "--no-binary", "tabwright"]
    resolved = subprocess.run(command, cwd=ROOT, env=INSTALLER, capture_output=True, text=True)
    assert resolved.returncode == 0, resolved.stderr


@pytest.mark.full
def test_the_workflow_passes_actionlint():
    workflows = list((ROOT / ".github/workflows").iterdir())
    linted = subprocess.run([TOOLS / "actionlint", *workflows], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout


@pytest.mark.full
def test_without_llama_cpp_only_the_embedded_model_is_missing(home, model, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['xllamacpp'] = None")
    home.environment |= {"PYTHONPATH": str(tmp_path), "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    model.will("Hello")
    assert home.run("ask", "Hi").stdout.strip() == "Hello"
    home.paths.config_file.unlink()
    for arguments in (["model", "download"], ["ask", "Hi"]):
        done = home.run(*arguments)
        assert (done.returncode, "xllamacpp" in done.stderr) == (1, True), done.stderr
