"""Signing in to a remote MCP server, with the SDK's OAuth client, which is slow to import."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence

import httpx2
import msgspec
from filelock import AsyncFileLock
from mcp.client import oauth
from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.plugins.mcp_http import UserTransport
from tabwright.plugins.mcp_keys import SignIn

SIGN_IN_SECS = 300
# An app that was registered by hand has a fixed address to come back to.
REDIRECT_URI = "http://127.0.0.1:47219/callback"
OpenUrl = Callable[[str], Awaitable[object]]


class _Value(Struct):
    text: str
    expires: float | None


class _Entry(Struct):
    version: int = 1
    values: dict[str, _Value] = {}


class KeyringStore:
    """The SDK's `OAuthStore`, as one entry of the keyring, which all of the user's processes share."""

    def __init__(self, sign_in: SignIn) -> None:
        self._sign_in = sign_in

    async def get(self, key: oauth.StoreKey, /) -> str | None:
        async with AsyncFileLock(self._sign_in.lock_file):
            value = (await self._read()).get(str(key))
        return value.text if value else None

    async def compare_and_set(
        self, key: oauth.StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        async with AsyncFileLock(self._sign_in.lock_file):
            values = await self._read()
            before = values.pop(str(key), None)
            if (before.text if before else None) != expected:
                return False
            if value is not None:
                values[str(key)] = _Value(value, None if ttl is None else time.time() + ttl)
            text = msgspec.json.encode(_Entry(values=values)).decode() if values else None
            await self._sign_in.secrets.write_entry(self._sign_in.entry, text)
        return True

    async def _read(self) -> dict[str, _Value]:
        text = await self._sign_in.secrets.read_entry(self._sign_in.entry)
        try:
            values = msgspec.json.decode(text or "{}", type=_Entry).values
        except msgspec.DecodeError:  # signing in again mends it
            return {}
        return {key: value for key, value in values.items() if value.expires is None or value.expires > time.time()}


class _GivenClient(oauth.OAuthSteps):
    """The user has an app's id. Which authorization server knows it is found out from the MCP server."""

    def __init__(self, client_id: str, client_secret: str | None) -> None:
        self._id, self._secret = client_id, client_secret

    async def get_client(
        self, ctx: oauth.StepContext, discovery: oauth.Discovery, scopes: Sequence[str], /
    ) -> oauth.RegisteredClient:
        issuer = discovery.authorization_server.issuer
        return oauth.RegisteredClient(issuer=issuer, client_id=self._id, client_secret=self._secret)


def auth_for(sign_in: SignIn, client_secret: str | None = None) -> oauth.UserAuth:
    """Sends the stored token, and renews it. It never opens a page by itself."""
    client_id = sign_in.server.client_id
    is_document = bool(client_id and client_id.startswith("https://"))
    try:
        settings = oauth.ServerSettings(
            client_registration="metadata_document" if is_document else "auto",
            redirect_uri=sign_in.server.redirect_uri or (REDIRECT_URI if client_id else None),
            allow_fixed_redirect_uri=bool(client_id or sign_in.server.redirect_uri),
        )
        app = oauth.OAuthApp(
            "Tabwright",
            store=KeyringStore(sign_in),
            client_metadata_url=client_id if is_document else None,
            steps=_GivenClient(client_id, client_secret) if client_id and not is_document else None,
            server_settings={sign_in.url: settings},
            http_client_factory=lambda: httpx2.AsyncClient(transport=UserTransport(), trust_env=False),
        )
    except ValueError as error:
        raise TabwrightError("invalid_config", phrase("mcp_sign_in_failed", reason=str(error))) from None
    return app.auth(sign_in.url, user_id="user")


async def authorize(
    sign_in: SignIn, client_secret: str | None, challenge: oauth.Challenge | None, open_url: OpenUrl | None
) -> None:
    """Without `open_url`, the address is printed, and opened in the system's browser."""
    auth, was_signed_in = auth_for(sign_in, client_secret), sign_in.current()
    try:
        await oauth.authorize_in_browser(auth, challenge, open_url=open_url, timeout=SIGN_IN_SECS)
    except BaseException as error:
        if not was_signed_in:
            await sign_in.forget()
        if isinstance(error, oauth.OAuthError):
            raise TabwrightError("unavailable", explain(error).with_texts(sign_in.secrets.redact)) from None
        raise
    sign_in.note_completed()


async def revoke(sign_in: SignIn) -> None:
    """Asks the server to end the tokens, if it can be reached."""
    with contextlib.suppress(oauth.OAuthError, TabwrightError):
        await auth_for(sign_in).delete_tokens()


def explain(error: oauth.OAuthError) -> Phrase:
    if isinstance(error.__cause__, TabwrightError):
        return error.__cause__.phrase
    if isinstance(error, oauth.PreRegistrationRequiredError):
        return phrase("mcp_sign_in_unregistered", redirect_uri=REDIRECT_URI)
    if error.reason == "access_denied":
        return phrase("mcp_sign_in_declined")
    if error.reason == "expired":
        return phrase("mcp_sign_in_late")
    return phrase("mcp_sign_in_failed", reason=str(error)[:300].rstrip("."))
