"""An HTTP transport with the user's proxy and certificates."""

import asyncio
import ssl

import httpx

from tabwright.network.certificates import tls_context
from tabwright.network.proxies import without_password

USUAL_LIMITS = httpx.Limits()


async def open_transport(
    proxy: str | None, *, is_secure: bool, limits: httpx.Limits = USUAL_LIMITS
) -> httpx.AsyncHTTPTransport:
    is_proxy_secure = proxy is not None and proxy.startswith("https:")
    # Loading the trusted certificates is slow, so plain HTTP gets a context that trusts nobody.
    needs_trust = is_secure or is_proxy_secure
    tls = await asyncio.to_thread(tls_context) if needs_trust else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    through = httpx.Proxy(proxy, ssl_context=tls if is_proxy_secure else None) if proxy else None
    return httpx.AsyncHTTPTransport(verify=tls, proxy=through, limits=limits)


def proxy_trouble(proxy: str, target: str, error: Exception) -> str:
    if isinstance(error, httpx.ProxyError):
        what = f"The proxy {without_password(proxy)} refused to connect to {target}: {str(error).rstrip('.')}"
    else:
        what = f"Could not connect to {target} through the proxy {without_password(proxy)}"
    return f"{what}. If your proxy has changed, run `tabwright install` again and restart the browser"
