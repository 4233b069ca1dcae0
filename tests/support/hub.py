"""Hugging Face, as a server on loopback that has one tiny GGUF for each model on offer."""

import hashlib

from tests.support.site import Response, Site, json_response

CONTENT = b"GGUF".ljust(2_000_000, b"\0")
REVISION = "a" * 40
REPOSITORIES = ("ggml-org/SmolLM3-3B-GGUF", "unsloth/Qwen3-1.7B-GGUF", "unsloth/Qwen3-4B-Instruct-2507-GGUF")
FILE = "model-Q4_K_M.gguf"


class Hub(Site):
    """Gives `home` an empty model cache, and points its processes here."""

    def __init__(self, home):
        super().__init__()
        self.downloads = []
        self._server.RequestHandlerClass.do_HEAD = _describe
        home.environment |= {"HF_HOME": str(home.folder / "models"), "HF_ENDPOINT": self.origin}
        for name in REPOSITORIES:
            listing = {"id": name, "sha": REVISION, "siblings": [{"rfilename": FILE}]}
            self.add(f"/api/models/{name}", json_response(listing))
            self.add(f"/{name}/resolve/{REVISION}/{FILE}", lambda request, name=name: self._download(name))

    def _download(self, name):
        self.downloads.append(name)
        return Response(CONTENT, "application/octet-stream")


def _describe(handler):
    handler.send_response(200)
    handler.send_header("Content-Length", str(len(CONTENT)))
    handler.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
    handler.send_header("X-Repo-Commit", REVISION)
    handler.end_headers()
