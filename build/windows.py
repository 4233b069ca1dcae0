"""What `build/test --full` needs to try Windows from Linux: a Windows Python for Wine, and actionlint."""

import shutil
import sys
import tomllib

from environment import ROOT, run, say, when_changed

FOLDER = ROOT / "dist/windows"
TOOLS = FOLDER / "tools"
PYTHON = FOLDER / "python"
# The `platform` module of later Pythons crashes Debian 12's Wine.
VERSION = "3.11"
FOR_TESTS = ["hypothesis", "pytest", "pytest-asyncio", "pytest-timeout", "pytest-xdist"]


def install_windows_python() -> None:
    if not shutil.which("micromamba"):
        sys.exit("The tests under Wine need micromamba, which gets their Python.")
    create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
    if not (TOOLS / "bin/actionlint").exists():
        run(*create, "-p", TOOLS, "actionlint", "uv")
    if not (PYTHON / "python.exe").exists():
        say("Installing a Windows Python")
        run(*create, "-p", PYTHON, "--platform", "win-64", "--no-pyc", f"python={VERSION}")
    if not (PYTHON / "bcryptprimitives.dll").exists():
        _add_missing_library()
    when_changed(
        PYTHON / "packages.stamp", [ROOT / "pyproject.toml", ROOT / "build/constraints.txt"], _install_packages
    )


def _add_missing_library() -> None:
    """Packages written in Rust get random bytes from a library that Wine 8 lacks. This forwards to an older one."""
    (source := FOLDER / "empty.c").write_text("")
    link = "-Wl,/noentry,/export:ProcessPrng=advapi32.SystemFunction036"
    target = ["--target=x86_64-pc-windows-msvc", "-fuse-ld=lld", "-shared", "-nostdlib"]
    run("clang", *target, link, "-o", PYTHON / "bcryptprimitives.dll", source)


def _install_packages() -> None:
    """With uv, since pip would choose the dependencies that Linux needs."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    packages = PYTHON / "Lib/site-packages"
    platform = ["--python-platform", "windows", "--python-version", VERSION, "--python", sys.executable]
    options = ["--quiet", "-c", "build/constraints.txt", "--target", packages]
    run(TOOLS / "bin/uv", "pip", "install", *platform, *options, *project["dependencies"], *FOR_TESTS)
    # Relative, so that it means the same on whichever drive Wine shows the clone.
    (packages / "tabwright.pth").write_text("../../../../../host\n")
