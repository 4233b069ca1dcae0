"""The outside web, as a server on loopback."""

import contextlib
import json
import mimetypes
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit


@dataclass
class Request:
    method: str
    url: str  # whole, with the host that the client asked for
    headers: object
    body: bytes

    @property
    def path(self):
        return urlsplit(self.url).path

    @property
    def query(self):
        return {name: values[0] for name, values in parse_qs(urlsplit(self.url).query).items()}

    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is text, bytes, or an iterable of either, which is streamed until the connection closes."""

    body: object = ""
    content_type: str | None = "text/html; charset=utf-8"
    status: int = 200
    headers: dict | None = None


def json_response(value, status=200, headers=None):
    return Response(json.dumps(value), "application/json", status, headers)


def redirect(location, status=302):
    return Response(status=status, headers={"Location": location})


class Site:
    """Routes are paths or, when it serves as an HTTP proxy for made-up hosts, whole URLs without a query."""

    def __init__(self):
        self.routes = {}
        self.folders = {}
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"site": self}))
        self.port = self._server.server_port
        self.origin = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, route, answer):
        """`answer` is HTML, a Response, or a function from a Request to either. Gives the URL."""
        self.routes[route] = answer
        return self.origin + route if route.startswith("/") else route

    def add_folder(self, prefix, folder):
        """`prefix` begins and ends with a slash. Gives its URL."""
        self.folders[prefix] = Path(folder)
        return self.origin + prefix

    def serve_with(self, tls):
        """From now on it speaks https, with this SSLContext."""
        accept = self._server.get_request

        def get_request():
            connection, client = accept()
            return tls.wrap_socket(connection, server_side=True), client

        self._server.get_request = get_request
        self.origin = self.origin.replace("http:", "https:")

    def answer(self, request):
        self.requests.append(request)
        answer = self.routes.get(request.url.partition("?")[0], self.routes.get(request.path))
        if answer is None:
            return self._file(unquote(request.path))
        answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Response) else Response(answer)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _file(self, path):
        for prefix, folder in self.folders.items():
            if path.startswith(prefix) and (file := folder / path.removeprefix(prefix)).is_file():
                return Response(file.read_bytes(), mimetypes.guess_type(file)[0])
        return Response("Not found", status=404)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        url = self.path if "://" in self.path[:8] else f"http://{self.headers['Host']}{self.path}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.site.answer(Request(self.command, url, self.headers, body))
        whole = isinstance(response.body, str | bytes)
        pieces = (p.encode() if isinstance(p, str) else p for p in ([response.body] if whole else response.body))
        headers = {"Content-Type": response.content_type, "Connection": "close"}
        if whole:
            pieces = list(pieces)
            headers |= {"Content-Length": len(pieces[0]), "Connection": None}
        self.send_response(response.status)
        for name, value in (headers | (response.headers or {})).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *arguments):
        pass
