import shutil

import pytest

from tests.support.screen import Screen
from tests.support.waiting import wait

pytestmark = pytest.mark.full


def test_the_test_run_names_a_timeout_cut_output_and_the_sandbox(browser, home):
    def run(command):
        admin.type("[name=command]", command)
        admin.click("[name=test-run]")

    home.configure({"runtime.max_output_bytes": 5, "runtime.wasm.capabilities.timeout_secs": 7})
    admin = Screen(browser, "admin.html#runtime")
    run("echo 123456789")
    admin.sees("on native, in the bubblewrap sandbox")
    admin.sees("The output was cut", ".banner.warning")
    assert admin.find("[name='runtime.wasm.capabilities.timeout_secs']").get_property("value") == "7"

    admin.type("[name='runtime.max_timeout_secs']", "0.5")
    admin.choose("[name='security.sandbox.backend']", "none")
    wait(lambda: home.config.settings.security.sandbox.backend == "none")
    run("sleep 600")
    admin.sees("Timed out: it was ended after", ".banner.danger")
    admin.sees("on native, without a sandbox")
    assert "Exit code" not in admin.texts("body")[0]


def test_the_most_seconds_bind_a_skill_script(browser, home):
    (folder := home.paths.data / "skills/endless/scripts").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_text("---\nname: endless\ndescription: Never ends\n---")
    (folder / "spin.js").write_text("for (;;) {}")
    home.configure({"runtime.max_timeout_secs": 0.5})
    try:
        assert browser.call("execute_skill_script", skill="endless", script="spin")["code"] == "timeout"
    finally:
        shutil.rmtree(folder.parent)
