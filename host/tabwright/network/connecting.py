"""An HTTP transport with the user's proxy and certificates."""

import asyncio
import ssl

import httpx

from tabwright.network.certificates import tls_context
from tabwright.network.proxies import without_password
from tabwright.phrases import Phrase, phrase

USUAL_LIMITS = httpx.Limits()


async def open_transport(
    proxy: str | None, *, is_secure: bool, limits: httpx.Limits = USUAL_LIMITS
) -> httpx.AsyncHTTPTransport:
    tls, proxy_tls = await trust_for(proxy, is_secure=is_secure)
    through = httpx.Proxy(proxy, ssl_context=proxy_tls) if proxy else None
    return httpx.AsyncHTTPTransport(verify=tls, proxy=through, limits=limits)


async def trust_for(proxy: str | None, *, is_secure: bool) -> tuple[ssl.SSLContext, ssl.SSLContext | None]:
    """For the server, and for a proxy that speaks TLS itself."""
    is_proxy_secure = proxy is not None and proxy.startswith("https:")
    # Loading the trusted certificates is slow, so plain HTTP gets a context that trusts nobody.
    needs_trust = is_secure or is_proxy_secure
    tls = await asyncio.to_thread(tls_context) if needs_trust else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return tls, tls if is_proxy_secure else None


def proxy_trouble(proxy: str, target: str, error: Exception, *, is_refusal: bool = False) -> Phrase:
    """`is_refusal` is for the `ProxyError` of another library."""
    if is_refusal or isinstance(error, httpx.ProxyError):
        what = phrase("proxy_refused", proxy=without_password(proxy), target=target, cause=str(error).rstrip("."))
    else:
        what = phrase("proxy_unreachable", target=target, proxy=without_password(proxy))
    return phrase("proxy_trouble", trouble=what)
