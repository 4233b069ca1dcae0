"""The host's real process, with the test in the browser's place."""

import itertools
import json
import struct
import subprocess
import sys

from tabwright.bridge.protocol.base import PROTOCOL_VERSION


class NativeHost:
    def __init__(self, home, protocol=PROTOCOL_VERSION, command=None, **options):
        command = command or [sys.executable, "-P", "-m", "tabwright.native_host"]
        self.process = subprocess.Popen(
            command, env=home.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.seen = []
        self._ids = itertools.count(1)
        self.versions = self.ask("hello", protocol=protocol, version="0", browser="chromium")

    def ask(self, method, **fields):
        """Gives the result, or the failure's frame."""
        number = next(self._ids)
        body = json.dumps({"kind": "request", "id": number, "call": {"method": method, **fields}}).encode()
        self.process.stdin.write(struct.pack("=I", len(body)) + body)
        self.process.stdin.flush()
        reply = self.until(lambda frame: frame["kind"] in ("reply", "failure") and frame["id"] == number)
        return reply.get("result", reply)

    def until(self, is_wanted):
        while True:
            self.seen.append(frame := self._frame())
            if is_wanted(frame):
                return frame

    def _frame(self):
        frame = json.loads(self.process.stdout.read(*struct.unpack("=I", self.process.stdout.read(4))))
        return json.loads(self._joined(frame)) if frame["kind"] == "chunk" else frame

    def _joined(self, chunk):
        if chunk["state"] == "last":
            return chunk["text"]
        rest = json.loads(self.process.stdout.read(*struct.unpack("=I", self.process.stdout.read(4))))
        return chunk["text"] + self._joined(rest)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.kill()
        self.process.wait()
