import base64
import os

import pytest

from tabwright.errors import TabwrightError
from tabwright.network import saved
from tabwright.network.proxies import proxy_for
from tests.support.keyring_daemon import secret_service
from tests.support.native_host import NativeHost
from tests.support.tls import secure

BEHIND_PROXY = "http://llm.example/v1"


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"HTTPS_PROXY": "proxy.example:8080"}, "https://a.example", "http://proxy.example:8080"),
        ({"HTTPS_PROXY": "proxy.example:8080"}, "http://a.example", None),
        ({"all_proxy": "socks://proxy.example:1080/"}, "https://a.example", "socks5://proxy.example:1080/"),
        ({"ALL_PROXY": "proxy.example"}, "http://[::1]:11434", None),
        ({"ALL_PROXY": "proxy.example", "NO_PROXY": "fe80::/10, 192.168.0.0/16"}, "http://192.168.1.5:11434", None),
        ({"ALL_PROXY": "proxy.example", "NO_PROXY": ".a.example"}, "https://llm.a.example:8443/v1", None),
    ],
)
def test_which_proxy_serves(variables, url, proxy):
    os.environ.update(variables)
    assert proxy_for(url) == proxy


async def test_a_model_is_reached_through_the_proxy_and_a_wrong_one_is_named(app, model, home):
    home.configure({"model.base_url": BEHIND_PROXY})
    model.otherwise, os.environ["HTTP_PROXY"] = "OK", model.origin
    assert (await app.services.models.test()).reply == "OK"
    assert model.requests[-1].url.startswith(BEHIND_PROXY)
    os.environ["HTTP_PROXY"] = "ftp://proxy.example"
    with pytest.raises(TabwrightError, match="HTTP_PROXY"):
        await app.services.models.test()


async def test_what_was_saved_yields_to_the_desktop_and_to_a_terminal(home):
    os.environ["HTTPS_PROXY"] = "http://ada:hunter2@office.example"
    assert "password is not saved" in (await saved.save(home.paths))[0]
    assert "hunter2" not in (home.paths.data / saved.FILE_NAME).read_text()

    async def proxy_with(**variables):
        os.environ.clear()
        os.environ.update(home.environment | variables)
        await saved.restore(home.paths)
        return proxy_for("https://a.example")

    assert await proxy_with() == "http://office.example"
    assert await proxy_with(ALL_PROXY="http://desktop.example") == "http://desktop.example"
    assert await proxy_with(**{saved.IN_TERMINAL: "1"}) is None
    await saved.save(home.paths)
    assert await proxy_with() is None
    (home.paths.data / saved.FILE_NAME).write_text("{broken")
    assert await proxy_with() is None


@pytest.mark.full
def test_a_host_that_the_desktop_starts_has_the_proxy_and_certificate_of_the_install(home, model):
    home.configure({"model.base_url": BEHIND_PROXY})
    model.otherwise, certificate = "OK", secure(model, home.folder)
    with secret_service(home):
        desktop = dict(home.environment)
        proxy = model.origin.replace("://", "://ada:hunter2@")
        home.environment |= {"HTTP_PROXY": proxy, "NODE_EXTRA_CA_CERTS": str(certificate)}
        assert "HTTP_PROXY" in home.run("install", "--browser", "chromium").stdout
        desktop.pop("NODE_EXTRA_CA_CERTS", None)
        home.environment = desktop
        with NativeHost(home) as host:
            assert host.ask("models.test")["reply"] == "OK"
    assert model.requests[-1].headers["Proxy-Authorization"] == f"Basic {base64.b64encode(b'ada:hunter2').decode()}"
    assert not any(b"hunter2" in file.read_bytes() for file in home.folder.rglob("*") if file.is_file())
