"""The user's proxy and certificates for the MCP SDK, which has an HTTP library of its own."""

import httpx2

from tabwright.errors import TabwrightError
from tabwright.network.connecting import proxy_trouble, trust_for
from tabwright.network.proxies import proxy_for


class UserTransport(httpx2.AsyncBaseTransport):
    """Chooses for each request, since a sign-in leads to other hosts than the server's."""

    def __init__(self) -> None:
        self._transports: dict[tuple[str | None, bool], httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy, is_secure = key = proxy_for(str(request.url)), request.url.scheme == "https"
        if key not in self._transports:
            tls, proxy_tls = await trust_for(proxy, is_secure=is_secure)
            through = httpx2.Proxy(proxy, ssl_context=proxy_tls) if proxy else None
            self._transports.setdefault(key, httpx2.AsyncHTTPTransport(verify=tls, proxy=through))
        try:
            return await self._transports[key].handle_async_request(request)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            if not proxy:
                raise
            trouble = proxy_trouble(proxy, request.url.host, error, is_refusal=isinstance(error, httpx2.ProxyError))
            raise TabwrightError("unavailable", trouble) from error

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()
