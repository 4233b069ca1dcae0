"""A remote MCP server on the SDK, on loopback. With `oauth`, it is its own authorization server too."""

import secrets
import socket
import threading
import time

import uvicorn
from mcp.server.auth import provider
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthToken
from starlette.responses import HTMLResponse, RedirectResponse, Response

from tests.support.waiting import wait

# As long as real ones, which are more than one entry of the Windows keyring holds.
TOKEN_BYTES = 1200


class Authority:
    """The SDK's handlers check PKCE, the redirect and each token's expiry."""

    def __init__(self, origin):
        self.origin = origin
        self.lifetime_secs = 3600
        self.clients, self.waiting, self.codes, self.access, self.refresh = {}, {}, {}, {}, {}
        self.grants = []
        self.issued = []

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        self.waiting[request := secrets.token_hex()] = client, params
        return f"{self.origin}/consent?request={request}"

    async def consent(self, request):
        if not (answer := request.query_params.get("answer")):
            links = (f'<a id={one} href="{request.url}&answer={one}">{one}</a>' for one in ("allow", "deny"))
            return HTMLResponse(" ".join(links))
        client, params = self.waiting.pop(request.query_params["request"])
        outcome = {"error": "access_denied"}
        if answer == "allow":
            outcome = {"code": (code := secrets.token_hex())}
            given = params.model_dump() | {"scopes": [], "client_id": client.client_id}
            self.codes[code] = provider.AuthorizationCode(code=code, expires_at=time.time() + 300, **given)
        return RedirectResponse(
            provider.construct_redirect_uri(str(params.redirect_uri), state=params.state, **outcome)
        )

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(client, "code")

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        del self.refresh[refresh_token.token]  # each is good once
        return self._issue(client, "refresh")

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()

    def expire_access_tokens(self):
        for token in self.access.values():
            token.expires_at = int(time.time()) - 1

    def _issue(self, client, grant):
        access, refresh = secrets.token_urlsafe(TOKEN_BYTES), secrets.token_urlsafe()
        shared = {"client_id": client.client_id, "scopes": [], "resource": f"{self.origin}/mcp"}
        self.access[access] = provider.AccessToken(
            token=access, expires_at=int(time.time()) + self.lifetime_secs, **shared
        )
        self.refresh[refresh] = provider.RefreshToken(token=refresh, **shared)
        self.grants.append(grant)
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime_secs)


class McpSite:
    """`heard` has the headers of each request to the server. `status` makes it answer with that alone."""

    def __init__(self, oauth=False, registers=True):
        listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.url = f"{self.origin}/mcp"
        self.heard, self.doubled, self.status = [], [], None
        self.authority = Authority(self.origin)
        server = self.server = self._protected(registers) if oauth else MCPServer("web", log_level="ERROR")

        @server.tool()
        def twice(n: int) -> int:
            """Doubles a number."""
            self.doubled.append(n)
            return 2 * n

        self._app = server.streamable_http_app()
        config = uvicorn.Config(self._serve, interface="asgi3", log_config=None, timeout_graceful_shutdown=1)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        wait(lambda: self._server.started)

    def close(self):
        self._server.should_exit = True
        self._thread.join()

    def _protected(self, registers):
        settings = AuthSettings(
            issuer_url=self.origin,
            resource_server_url=self.url,
            validate_token_resource=True,
            client_registration_options=ClientRegistrationOptions(enabled=registers),
            revocation_options=RevocationOptions(enabled=True),
        )
        server = MCPServer("web", auth_server_provider=self.authority, auth=settings, log_level="ERROR")
        server.custom_route("/consent", ["GET"])(self.authority.consent)
        return server

    async def _serve(self, scope, receive, send):
        if scope.get("path") == "/mcp":
            self.heard.append({name.decode(): value.decode() for name, value in scope["headers"]})
            if self.status:
                return await Response(status_code=self.status)(scope, receive, send)
        return await self._app(scope, receive, send)
