import base64
import shutil
from contextlib import closing

import pytest

from tabwright.browsers.extension import built
from tests.support.browser import Browser

# No older Chrome is at hand, so each script begins by removing what came after 135.
REMOVAL = b"delete Uint8Array.fromBase64; delete Uint8Array.prototype.toBase64; delete Blob.prototype.bytes;\n"
UPLOAD = """<input type=file onchange="files[0].arrayBuffer().then((all) => document.title = new Uint8Array(all))">"""


@pytest.mark.full
def test_bytes_travel_without_base64_on_arrays(home, site, tmp_path, monkeypatch):
    extension = shutil.copytree(built("chrome"), tmp_path / "extension")
    for script in extension.glob("*.js"):
        script.write_bytes(REMOVAL + script.read_bytes())
    monkeypatch.setattr("tests.support.browser.built", lambda family: extension)
    with closing(Browser("chromium", home)) as browser:
        browser.call(
            "opfs_write", path="a.bin", content=f"data:;base64,{base64.b64encode(bytes([0, 255, 7])).decode()}"
        )
        assert browser.call("shell", command="od -An -tu1 a.bin")["stdout"].split() == ["0", "255", "7"]
        browser.driver.get(site.add("/", UPLOAD))
        assert "error" not in browser.call("upload_file", selector="input", path="a.bin")
        browser.wait(lambda: browser.driver.title == "0,255,7")
        assert "error" not in browser.call("screenshot")
        in_the_page = "return [Uint8Array.fromBase64, Uint8Array.prototype.toBase64, Blob.prototype.bytes].map(String)"
        assert browser.driver.execute_script(in_the_page) == ["undefined"] * 3
