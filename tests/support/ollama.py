"""A real Ollama, with a port and a home of its own."""

import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.waiting import wait

PROGRAM = Path(__file__).parents[2] / "dist/ollama/bin/ollama"


class Ollama:
    def __init__(self, folder):
        assert PROGRAM.exists(), "Ollama is not installed. build/test --full installs it."
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        self.url, self._folder = f"http://{address}", folder
        self._environment = {"HOME": str(folder), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}

    @contextmanager
    def running(self):
        with (self._folder / "ollama.log").open("wb") as log:
            server = subprocess.Popen([PROGRAM, "serve"], env=self._environment, stdout=log, stderr=log)
        try:
            wait(self._answers)
            yield self
        finally:
            server.terminate()
            server.wait()

    def create(self, name, modelfile):
        (file := self._folder / "Modelfile").write_text(modelfile)
        subprocess.run([PROGRAM, "create", name, "-f", file], env=self._environment, capture_output=True, check=True)

    def get(self, path):
        return httpx.get(self.url + path, trust_env=False).json()

    def _answers(self):
        with suppress(httpx.TransportError):
            return self.get("/api/version")
