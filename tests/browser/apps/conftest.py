"""Jobs on software that others wrote. A job uses only what reads and results show, and that software's state judges it."""

import functools
import json
import subprocess
from pathlib import Path

import pytest

from tests.support.apps import APPS, ROOT
from tests.support.waiting import wait

WIDGETS = Path(__file__).parent / "widgets"


@pytest.fixture(scope="session")
def bundled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("widgets")

    @functools.cache
    def bundled(name):
        loaders = [f"--loader:.{kind}=empty" for kind in ("ttf", "woff", "woff2", "png", "svg")]
        options = ["--bundle", "--minify", f"--outfile={folder / name}.js", "--log-level=error", *loaders]
        source = (WIDGETS / f"{name}.js").read_bytes()
        subprocess.run([ROOT / "node_modules/.bin/esbuild", *options], input=source, cwd=APPS / "widgets", check=True)
        return folder

    return bundled


@pytest.fixture
def widget(show, site, bundled):
    """A page with that widget, in a background tab. Its `state()` is the widget's own."""

    def widget(name, given=None):
        site.add_folder("/widgets/", bundled(name))
        data = json.dumps(given).replace("<", "\\u003c")
        page = show(f"""<link rel=stylesheet href=/widgets/{name}.css><div id=widget></div>
            <script>given = {data} ?? undefined</script><script src=/widgets/{name}.js></script>""")
        wait(lambda: page.run("return 'state' in window"))
        page.state = lambda: page.run("return state()")
        return page

    return widget
