"""A GET request, followed through its redirects."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import httpx

from tabwright.bridge.protocol.transfers import Response
from tabwright.errors import ErrorCode, TabwrightError
from tabwright.phrases import joined, phrase
from tabwright.web import urls
from tabwright.web.body import MEGABYTE, read_body
from tabwright.web.refresh import refresh_target
from tabwright.web.transport import Admit, Transport

MAX_DOWNLOAD = 50 * MEGABYTE
MAX_REDIRECTS = 20

Get = Callable[[str], Awaitable[Response]]  # follows no redirect


@dataclass(frozen=True)
class Download:
    url: str  # the last one
    content_type: str | None  # the header, with its parameters
    body: bytes


class StatusError(TabwrightError):
    def __init__(self, url: str, response: Response) -> None:
        self.status = response.status
        status = f"{self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()
        wait = response.headers.get("retry-after", "")
        retry = phrase("try_again_in", seconds=wait) if wait.isdecimal() else None
        code: ErrorCode = "not_found" if self.status in (404, 410) else "http_error"
        super().__init__(code, joined(phrase("url_answered_status", url=url[:300], status=status), retry))


async def download(get: Get, first_url: str) -> Download:
    url = first_url
    for _ in range(MAX_REDIRECTS + 1):
        response = await get(url)
        if response.status >= 400:
            raise StatusError(url, response)
        if response.location is not None:
            url = _next(url, response.location)
        elif refreshed := refresh_target(response, url):
            url = refreshed
        else:
            return Download(url, response.headers.get("content-type"), response.body)
    raise TabwrightError("too_many_redirects", phrase("too_many_redirects", url=first_url[:300], limit=MAX_REDIRECTS))


class FromHost:
    """Gets the hops of one download without the browser."""

    def __init__(self, transport: Transport, admit: Admit) -> None:
        self._transport, self._admit = transport, admit
        # Some sites set a cookie and redirect to see it come back.
        self._cookies = httpx.Cookies()
        self._asked: list[tuple[str, str]] = []

    async def __call__(self, url: str) -> Response:
        request = _for_cookies(url)
        self._cookies.set_cookie_header(request)
        cookie = request.headers.get("cookie", "")
        if self._asked.count((url, cookie)) > 1:
            raise TabwrightError("too_many_redirects", phrase("redirect_loop", url=url[:300]))
        self._asked.append((url, cookie))
        headers = {"Cookie": cookie} if cookie and cookie.isascii() else {}
        async with self._transport.exchange(url, headers=headers, admit=self._admit) as response:
            location = response.headers.get_list("location")[0] if response.has_redirect_location else None
            has_content = location is None and response.status_code < 400
            body = await read_body(response, MAX_DOWNLOAD) if has_content else b""
        response.request = request
        self._cookies.extract_cookies(response)
        return Response(response.status_code, dict(response.headers), location, body)


def _for_cookies(url: str) -> httpx.Request:
    target = urls.parse(url)
    try:
        return httpx.Request("GET", target.origin + target.pathname)
    except (httpx.InvalidURL, UnicodeError):
        raise TabwrightError("invalid_arguments", phrase("host_name_invalid", host=target.host)) from None


def _next(url: str, location: str) -> str:
    if (target := urls.resolved(location, url)) is None:
        raise TabwrightError("denied", phrase("redirect_not_http", url=url[:300], target=repr(location[:200])))
    return target
