"""OAuth, against the SDK's own server, with a real keyring."""

import asyncio
import json
import re
import socket
import subprocess
import time

import httpx
import pytest
from mcp.shared.auth import OAuthClientInformationFull

from tabwright.errors import TabwrightError
from tests.support.keyring_daemon import secret_service
from tests.support.waiting import wait

pytestmark = pytest.mark.full


def consent(url, answer="allow"):
    """As the user's browser."""
    with httpx.Client(follow_redirects=True) as browser:
        browser.get(f"{browser.get(url).url}&answer={answer}")


async def test_a_sign_in_outlives_its_process_and_its_token(home, mcp_site):
    def twice(n):
        return json.loads(home.run("call", "mcp_web_twice", json.dumps({"n": n})).stdout)

    authority = (site := mcp_site(oauth=True)).authority
    authority.lifetime_secs = 5
    home.configure({"mcp.servers.web.url": site.url})
    home.environment["BROWSER"] = "true"
    with secret_service(home):
        assert "HTTP 401" in twice(0)["error"]
        with home.spawn("secret", "sign-in", "web", stderr=subprocess.PIPE) as signing_in:
            consent(re.search(r"http\S+", signing_in.stderr.readline())[0])
            assert signing_in.stdout.read() == "Signed in to web.\n"

        authority.lifetime_secs = 3600
        first = authority.access[authority.issued[-2]]
        wait(lambda: time.time() > first.expires_at + 1)
        assert twice(1)["content"] == "2"
        assert authority.grants[0] == "code" and set(authority.grants[1:]) == {"refresh"}
        assert site.heard[-1]["authorization"] == f"Bearer {authority.issued[-2]}" != f"Bearer {first.token}"

        files = [file.read_bytes() for file in home.folder.rglob("*") if file.is_file()]
        assert not any(token.encode() in content for token in authority.issued for content in files)
        assert home.run("secret", "list").stdout == ""

        assert home.run("secret", "sign-out", "web").returncode == 0
        assert authority.refresh == {}
        assert "HTTP 401" in twice(2)["error"]
    assert site.doubled == [1]


async def test_a_token_that_the_server_ends_early_is_renewed_or_asked_for(app, page, use, mcp_site):
    async def sign_in(answer):
        server = await app.plugins.servers.named("web")
        await server.authorize(lambda url: asyncio.to_thread(consent, url, answer))

    async def is_signed_in():
        return (await page.ask("mcp.list"))["web"].is_signed_in

    authority = (site := mcp_site(oauth=True)).authority
    await page.save({"mcp.servers.web.url": site.url})
    with pytest.raises(TabwrightError, match="declined"):
        await sign_in("deny")
    assert not await is_signed_in()
    await sign_in("allow")
    assert await is_signed_in()
    assert app.services.secrets.redact(authority.issued[0]) == "[key]"

    authority.expire_access_tokens()
    results = await asyncio.gather(*(use("mcp_web_twice", n=n) for n in (1, 2, 3)))
    assert [result["content"] for result in results] == ["2", "4", "6"]
    assert authority.grants == ["code", "refresh"]

    authority.expire_access_tokens()
    authority.refresh.clear()
    ended = await use("mcp_web_twice", n=4)
    assert ended["code"] == "needs_key" and "HTTP 401" in ended["error"]
    assert not await is_signed_in()
    await sign_in("allow")
    assert (await use("mcp_web_twice", n=5))["content"] == "10"

    await page.save({"mcp.servers.web": None})
    await page.save({"mcp.servers.web.url": site.url})
    assert authority.refresh == {} and not await is_signed_in()
    assert (await use("mcp_web_twice", n=6))["code"] == "needs_key"
    assert sorted(site.doubled) == [1, 2, 3, 5]


@pytest.mark.parametrize(
    ("client_id", "secret"),
    [("given-id", None), ("given-id", "given-secret"), ("https://app.example/client.json", None)],
)
async def test_a_server_without_registration_takes_a_given_client(app, page, use, mcp_site, client_id, secret):
    async def sign_in():
        server = await app.plugins.servers.named("web")
        await server.authorize(lambda url: asyncio.to_thread(consent, url))

    authority = (site := mcp_site(oauth=True, registers=False)).authority
    await page.save({"mcp.servers.web.url": site.url})
    with pytest.raises(TabwrightError, match=r"redirect address http://127\.0\.0\.1:\d+/callback"):
        await sign_in()

    with socket.create_server(("127.0.0.1", 0)) as free:
        redirect_uri = f"http://127.0.0.1:{free.getsockname()[1]}/back"
    authority.clients[client_id] = OAuthClientInformationFull(
        client_id=client_id,
        client_secret=secret,
        redirect_uris=[redirect_uri],
        token_endpoint_auth_method="client_secret_post" if secret else "none",
    )
    await page.save({"mcp.servers.web.client_id": client_id, "mcp.servers.web.redirect_uri": redirect_uri})
    if secret:
        await page.save({"mcp.servers.web.secrets": ["client_secret"]})
        await page.ask("secrets.set", name="mcp.web.client_secret", value=secret)
    await sign_in()
    authority.expire_access_tokens()
    assert (await use("mcp_web_twice", n=21))["content"] == "42"
    assert authority.grants == ["code", "refresh"]
    assert "given-secret" not in str(site.heard)
