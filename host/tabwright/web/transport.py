"""One HTTP exchange, with the addresses that were admitted or through the user's proxy."""

import asyncio
import socket
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from ipaddress import ip_address
from itertools import zip_longest
from urllib.parse import unquote_to_bytes
from urllib.request import getproxies, proxy_bypass

import httpx
from ada_url import URL

from tabwright import __version__
from tabwright.errors import TabwrightError
from tabwright.web import urls

Admit = Callable[[str, Sequence[str]], Awaitable[None]]
"""Is given a URL and the addresses about to be used for it (none behind a proxy), and raises to refuse them."""

HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; Tabwright/{__version__})",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate, br, zstd",
}
NEXT_ADDRESS_SECS = 4  # how long an address that stays silent holds up the next one


class Transport:
    """Keeps no connection: one that was opened for one host's name must not serve another's."""

    def __init__(self) -> None:
        self._tls: ssl.SSLContext | None = None

    @asynccontextmanager
    async def exchange(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: dict[str, str] | None = None,
        body: bytes = b"",
        admit: Admit | None = None,
    ) -> AsyncIterator[httpx.Response]:
        """The response, with its body yet to be read. It follows no redirect, and the caller keeps the time."""
        target = urls.parse(url)
        proxy = _proxy_for(target)
        addresses = [] if proxy else await _look_up(target)
        if admit:
            await admit(url, addresses)
        sent = HEADERS | {"Host": target.host} | _credentials(target) | (headers or {})
        try:
            async with AsyncExitStack() as stack:
                transport = await stack.enter_async_context(await self._open(target, proxy))
                *earlier, last = _requests(target, addresses, method, sent, body)
                for request in earlier:
                    request.extensions["timeout"] = {"connect": NEXT_ADDRESS_SECS}
                    try:
                        response = await transport.handle_async_request(request)
                        break
                    except (httpx.ConnectError, httpx.ConnectTimeout):
                        continue
                else:
                    response = await transport.handle_async_request(last)
                stack.push_async_callback(response.aclose)
                yield response
        except (httpx.TransportError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
            raise _explained(error, target.host, through_proxy=bool(proxy)) from None

    async def _open(self, target: URL, proxy: str | None) -> httpx.AsyncHTTPTransport:
        if self._tls is None and target.protocol == "https:":
            self._tls = await asyncio.to_thread(httpx.create_ssl_context)
        # Loading the trusted certificates is slow, so plain HTTP gets a context that trusts nobody.
        tls = self._tls or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            return httpx.AsyncHTTPTransport(verify=tls, proxy=proxy)
        except (ValueError, httpx.InvalidURL):
            raise TabwrightError(
                "invalid_config", "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http, https or socks5 URL."
            ) from None


def _proxy_for(target: URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(target.protocol.rstrip(":")) or proxies.get("all")
    if not proxy or _is_loopback(target.hostname) or proxy_bypass(target.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_loopback(hostname: str) -> bool:
    try:
        return ip_address(hostname.strip("[]")).is_loopback
    except ValueError:
        return hostname == "localhost"


async def _look_up(target: URL) -> list[str]:
    """IPv4 and IPv6 in turn, so that a network on which one of them is broken costs one wait."""
    name = target.hostname.strip("[]").encode()
    try:
        found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except OSError:
        raise TabwrightError(
            "unavailable", f"The name {target.hostname} was not found. Check its spelling, and the network."
        ) from None
    families: dict[int, list[str]] = {}
    for family, *_, address in found:
        families.setdefault(family, []).append(str(address[0]))
    return list(dict.fromkeys(one for turn in zip_longest(*families.values()) for one in turn if one))


def _credentials(target: URL) -> dict[str, str]:
    if not target.username and not target.password:
        return {}
    return {"Authorization": "Basic " + b64encode(unquote_to_bytes(f"{target.username}:{target.password}")).decode()}


def _requests(
    target: URL, addresses: list[str], method: str, headers: dict[str, str], body: bytes
) -> list[httpx.Request]:
    """One for each address. A name in its URL would be looked up again, perhaps with another answer."""
    hosts = [f"[{address}]" if ":" in address else address for address in addresses] or [target.hostname]
    rest = (f":{target.port}" if target.port else "") + target.pathname + target.search
    extensions = {"sni_hostname": target.hostname.strip("[]").rstrip(".")} if addresses else {}
    return [
        httpx.Request(method, f"{target.protocol}//{host}{rest}", headers=headers, content=body, extensions=extensions)
        for host in hosts
    ]


def _explained(error: Exception, host: str, *, through_proxy: bool) -> TabwrightError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        reason = str(error).partition("verify failed: ")[2].partition(" (_ssl")[0]
        what = f"The certificate of {host} can't be trusted: {reason}"
    elif isinstance(error, httpx.ProxyError):
        what = f"The proxy refused to connect to {host}: {error}"
    elif "[SSL" in str(error):
        what = f"No secure connection to {host} could be agreed. It may serve plain http only"
    elif isinstance(error, httpx.ConnectError):
        what = f"Could not connect to {'the proxy for ' if through_proxy else ''}{host}"
    elif isinstance(error, httpx.InvalidURL | UnicodeError):
        what = f"The address at {host} can't be written as an HTTP request"
    else:
        what = f"{host} broke off its answer, or sent one that is not HTTP. Try again"
    return TabwrightError("unavailable", what.rstrip(".") + ".")
