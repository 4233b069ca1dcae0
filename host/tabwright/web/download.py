"""A GET request, followed through its redirects."""

from dataclasses import dataclass

import httpx

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.web import urls
from tabwright.web.body import MEGABYTE, read_body
from tabwright.web.transport import Admit, Transport

MAX_DOWNLOAD = 50 * MEGABYTE
MAX_REDIRECTS = 20


@dataclass(frozen=True)
class Download:
    url: str  # the last one
    content_type: str | None  # the header, with its parameters
    body: bytes


class StatusError(TabwrightError):
    def __init__(self, url: str, response: httpx.Response) -> None:
        self.status = response.status_code
        status = f"{self.status} {httpx.codes.get_reason_phrase(self.status)}".strip()
        wait = response.headers.get("retry-after", "")
        advice = f" Try again in {wait} s." if wait.isdecimal() else ""
        code: ErrorCode = "not_found" if self.status in (404, 410) else "http_error"
        super().__init__(code, f"{url[:300]} answered HTTP {status}.{advice}")


async def download(transport: Transport, url: str, admit: Admit) -> Download:
    # Some sites set a cookie and redirect to see it come back. These last for this one download.
    cookies = httpx.Cookies()
    asked: list[tuple[str, str]] = []
    while len(asked) <= MAX_REDIRECTS:
        request = _for_cookies(url)
        cookies.set_cookie_header(request)
        cookie = request.headers.get("cookie", "")
        if asked.count((url, cookie)) > 1:
            raise TabwrightError("too_many_redirects", f"{url[:300]} redirects in a loop.")
        asked.append((url, cookie))
        headers = {"Cookie": cookie} if cookie and cookie.isascii() else {}
        async with transport.exchange(url, headers=headers, admit=admit) as response:
            if response.status_code >= 400:
                raise StatusError(url, response)
            if not response.has_redirect_location:
                return Download(url, response.headers.get("content-type"), await read_body(response, MAX_DOWNLOAD))
        response.request = request
        cookies.extract_cookies(response)
        url = _next(url, response.headers.get_list("location")[0])
    raise TabwrightError("too_many_redirects", f"{asked[0][0][:300]} redirects more than {MAX_REDIRECTS} times.")


def _for_cookies(url: str) -> httpx.Request:
    target = urls.parse(url)
    try:
        return httpx.Request("GET", target.origin + target.pathname)
    except (httpx.InvalidURL, UnicodeError):
        raise TabwrightError("invalid_arguments", f"{target.host} is not a valid host name.") from None


def _next(url: str, location: str) -> str:
    if (target := urls.resolved(location, url)) is None:
        raise TabwrightError(
            "denied", f"{url[:300]} redirects to {location[:200]!r}, which is not an http or https URL."
        )
    return target
