"""Running an application that build/apps.py has installed, on loopback."""

import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.support.waiting import wait

ROOT = Path(__file__).parents[2]
APPS = ROOT / "dist/apps"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command, url, folder, environment):
    """Until the block ends. Its output is in `folder`."""
    with (folder / "output.log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)

    def answers():
        assert process.poll() is None, (folder / "output.log").read_text()
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False)

    try:
        wait(answers, 120)
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()
        process.wait()
