"""Other people's software, which tests/browser/apps works. It is installed under dist/apps, at pinned versions."""

import shutil
import venv
from pathlib import Path

from environment import PYTHON, ROOT, npm, run, say, when_changed

APPS = ROOT / "dist/apps"
WIDGETS = ROOT / "tests/browser/apps/widgets/package.json"
DJANGO = "django==5.2.20"
JUPYTERLAB = "jupyterlab==4.7.0"
GITEA = "gitea=1.25.5"
NODE_RED = "node-red@4.1.18"
QUIETLY = ["--quiet", "--disable-pip-version-check", "--no-compile"]


def install_apps(node: Path, *, everything: bool) -> None:
    """Without `everything`, only those of the sample."""
    APPS.mkdir(parents=True, exist_ok=True)
    all_widgets = APPS / "all-widgets.stamp"
    has_all = everything or all_widgets.exists()
    when_changed(all_widgets if has_all else APPS / "widgets.stamp", [WIDGETS], lambda: _widgets(node, has_all))
    for install in (_django, _jupyterlab, _gitea) if everything else (_django,):
        when_changed(APPS / f"{install.__name__[1:]}.stamp", [Path(__file__)], install)
    if everything:
        when_changed(APPS / "node-red.stamp", [Path(__file__)], lambda: _node_red(node))


def _emptied(name: str) -> Path:
    say(f"Installing {name} to test on")
    shutil.rmtree(APPS / name, ignore_errors=True)
    return APPS / name


def _widgets(node: Path, everything: bool) -> None:
    folder = _emptied("widgets")
    folder.mkdir()
    shutil.copy(WIDGETS, folder)
    npm(node, "install", "--prefix", folder, "--no-package-lock", *([] if everything else ["--omit=dev"]))


def _django() -> None:
    run(PYTHON, "-m", "pip", "install", *QUIETLY, "--target", _emptied("django"), DJANGO)


def _jupyterlab() -> None:
    folder = _emptied("jupyterlab")
    venv.create(folder)
    run(PYTHON, "-m", "pip", "--python", folder / "bin/python", "install", *QUIETLY, JUPYTERLAB)


def _node_red(node: Path) -> None:
    npm(node, "install", "--prefix", _emptied("node-red"), "--no-package-lock", NODE_RED)


def _gitea() -> None:
    run("micromamba", "create", "-qy", "-p", _emptied("gitea"), "--override-channels", "-c", "conda-forge", GITEA)
