import subprocess
from pathlib import Path

from tests.support.pages import annotation
from tests.support.site import Response

ROOT = Path(__file__).parents[2]


def test_react_vue_and_an_editor_see_every_change(browser, show, site):
    command = [ROOT / "node_modules/.bin/esbuild", "--bundle", Path(__file__).parent / "apps/frameworks.jsx"]
    site.add("/app.js", Response(subprocess.check_output(command), "text/javascript"))
    # Opened by the user, so that nothing of Tabwright's has seen the page's listeners.
    browser.driver.get(
        site.add("/", "<div id=react></div><div id=vue></div><div id=quill></div><script src=app.js></script>")
    )
    page = show("")
    page.id = browser.call("list_tabs", url_pattern="/$")[0]["id"]
    page.do("wait_for", text="React tile")
    content = page.read()
    values = {"React name": "Sam", "React day": "2026-03-04", "React agreed": "true", "React size": "L"}
    for name, value in (values | {"Vue name": "Noor", "Vue late": "Li", "Rich text": "One\nTwo"}).items():
        page.do("fill", annotation(content, name), value=value)
    page.do("click", annotation(page.do("fill", annotation(content, "React query"), value="Ca"), "Calgary"))
    for tile in ("React tile", "Vue tile"):
        page.do("click", annotation(content, tile))
    assert page.run("return [reactState, vueState.$data, quill.getText()]") == [
        {"name": "Sam", "day": "2026-03-04", "agreed": True, "size": "L", "query": "Ca", "city": "Calgary", "taps": 1},
        {"name": "Noor", "late": "Li", "taps": 1},
        "One\nTwo\n",
    ]
