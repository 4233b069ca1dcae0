import json
import subprocess
import winreg
from contextlib import aclosing
from pathlib import Path

import pytest

from tabwright.bridge.cli_socket import RemoteBrowser, running_hosts
from tabwright.bridge.protocol.base import Echo
from tests.support.engines import duckduckgo_page
from tests.support.native_host import NativeHost

KEY = r"Software\Google\Chrome\NativeMessagingHosts\org.tabwright.host"


async def test_the_registered_launcher_carries_frames_and_its_host_serves_the_named_pipe(home, disposable_user):
    home.environment["TABWRIGHT_HOME"] = str(data := home.folder / "Zoë & 旅 (2)")
    installed = home.run("install", "--browser", "chrome")
    assert installed.returncode == 0, installed.stderr
    assert home.run("uninstall", "--browser", "edge").stdout.startswith("The host was not registered")
    manifest = json.loads(Path(winreg.QueryValue(winreg.HKEY_CURRENT_USER, KEY)).read_bytes())
    del home.environment["TABWRIGHT_HOME"]  # a browser has no such variable
    paths = type(home.paths).under(data)

    command = [manifest["path"], "chrome-extension://id/", "--parent-window=0"]
    with NativeHost(home, command=command, creationflags=subprocess.CREATE_NO_WINDOW) as host:
        # The lengths of these frames hold the bytes that text mode would change or stop at.
        for size in range(256):
            assert host.ask("echo", text="x" * size) == "x" * size
        async with aclosing(RemoteBrowser(paths)) as link:
            assert await link.request(Echo(text := "é😀\r\n" * 200_000)) == text
            assert link.host.address.startswith("\\\\.\\pipe\\")
        host.process.stdin.close()
        assert host.process.wait(60) == 0
    assert running_hosts(paths) == []

    home.environment["TABWRIGHT_HOME"] = str(data)
    assert "Google Chrome" in home.run("uninstall").stdout
    with pytest.raises(FileNotFoundError):
        winreg.QueryValue(winreg.HKEY_CURRENT_USER, KEY)


def test_a_key_goes_to_the_credential_store(home, disposable_user):
    import win32cred

    def stored():
        entries = win32cred.CredEnumerate(None, 0)
        return {one["UserName"]: one["CredentialBlob"].decode("utf-16-le") for one in entries}

    del home.environment["PYTHON_KEYRING_BACKEND"]
    assert home.run("secret", "set", "model.openai", input="sk-in-wine").returncode == 0
    assert stored()["model.openai"] == "sk-in-wine"
    assert "model.openai" in home.run("secret", "list").stdout
    assert home.run("secret", "delete", "model.openai").returncode == 0
    assert "model.openai" not in stored()


def test_doctor_says_that_there_is_no_sandbox(home, model, site):
    site.add("/html/", duckduckgo_page("https://example.org/weather"))
    home.configure({"search.duckduckgo.base_url": site.origin, "search.fallback": []})
    model.otherwise = "OK"
    done = home.run("doctor", "--json")
    assert done.stdout, done.stderr
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert [checks[name]["status"] for name in ("host", "config", "model", "runtime")] == ["ok", "ok", "ok", "warning"]
    assert "On Windows there is no sandbox without Docker" in checks["runtime"]["fix"]
