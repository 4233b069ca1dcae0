"""One HTTP exchange, with the addresses that were admitted or through the user's proxy."""

import asyncio
import socket
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import zip_longest
from urllib.parse import unquote_to_bytes

import httpx
from ada_url import URL

from tabwright import __version__
from tabwright.errors import TabwrightError
from tabwright.network.certificates import distrust
from tabwright.network.connecting import open_transport, proxy_trouble
from tabwright.network.proxies import proxy_for
from tabwright.phrases import phrase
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
        proxy = proxy_for(f"{target.protocol}//{target.host}")
        addresses = [] if proxy else await _look_up(target)
        if admit:
            await admit(url, addresses)
        sent = HEADERS | {"Host": target.host} | _credentials(target) | (headers or {})
        try:
            async with AsyncExitStack() as stack:
                transport = await open_transport(proxy, is_secure=target.protocol == "https:")
                await stack.enter_async_context(transport)
                *earlier, last = _requests(target, addresses, method, sent, body)
                for request in earlier:
                    request.extensions["timeout"] = {"connect": NEXT_ADDRESS_SECS}
                    try:
                        response = await transport.handle_async_request(request)
                        break
                    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                        if distrust(error):  # the next address's failure would hide this
                            raise
                else:
                    response = await transport.handle_async_request(last)
                stack.push_async_callback(response.aclose)
                yield response
        except (httpx.TransportError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
            raise _explained(error, target.host, proxy) from None


async def _look_up(target: URL) -> list[str]:
    """IPv4 and IPv6 in turn, so that a network on which one of them is broken costs one wait."""
    name = target.hostname.strip("[]").encode()
    try:
        found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except OSError:
        raise TabwrightError("unavailable", phrase("host_name_not_found", host=target.hostname)) from None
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


def _explained(error: Exception, host: str, proxy: str | None) -> TabwrightError:
    if reason := distrust(error):
        said = phrase("certificate_untrusted", host=host, reason=reason)
    elif "[SSL" in str(error):
        said = phrase("tls_not_agreed", host=host)
    elif proxy and isinstance(error, httpx.ConnectError | httpx.ProxyError):
        said = proxy_trouble(proxy, host, error)
    elif isinstance(error, httpx.ConnectError):
        said = phrase("connection_failed", host=host)
    elif isinstance(error, httpx.InvalidURL | UnicodeError):
        said = phrase("address_not_requestable", host=host)
    else:
        said = phrase("answer_broken_off", host=host)
    return TabwrightError("unavailable", said)
