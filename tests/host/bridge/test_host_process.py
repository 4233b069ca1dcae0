import json
import struct
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.bridge import frames
from tabwright.bridge.cli_socket import running_hosts
from tabwright.bridge.protocol.base import PROTOCOL_VERSION
from tests.support.native_host import NativeHost
from tests.support.scripted_model import call


@given(st.lists(st.text(min_size=1), min_size=1, max_size=4), st.integers(1, 9), st.randoms(use_true_random=False))
def test_interleaved_chunks_join_to_their_texts(texts, size, random):
    streams = [list(frames.split(text, number, size)) for number, text in enumerate(texts)]
    joiner, joined = frames.Joiner(), {}
    while waiting := [stream for stream in streams if stream]:
        chunk = random.choice(waiting).pop(0)
        joined[chunk.stream] = joiner.add(chunk)
    assert [joined[number] for number in range(len(texts))] == texts


@pytest.mark.parametrize("character", ["😀", "\\", '"'])
def test_a_chunk_fits_a_browsers_limit(character):
    chunk = next(frames.split(character * frames.CHUNK_CHARS * 2, 1))
    assert len(msgspec.json.encode(chunk)) < 2**20


def test_another_protocol_gets_the_versions_and_no_service(home):
    with NativeHost(home, protocol=PROTOCOL_VERSION + 1) as host:
        assert host.versions["protocol"] == PROTOCOL_VERSION
        assert host.ask("echo", text="x")["code"] == "no_handshake"


def test_bad_frames_are_survived_and_the_host_ends_with_its_pipe(home):
    with NativeHost(home) as host:
        host.process.stdin.write(struct.pack("=I", 3) + b"{{{")
        assert host.ask("no.such.method")["code"] == "unknown_method"
        assert host.ask("echo", text=5)["code"] == "invalid_arguments"
        assert host.ask("echo", text="é") == "é"
        [(file, _)] = running_hosts(home.paths)
        assert (file.parent.stat().st_mode & 0o777, file.stat().st_mode & 0o777) == (0o700, 0o600)
        host.process.stdin.close()
        assert host.process.wait(30) == 0
    assert running_hosts(home.paths) == []


def test_a_cancelled_request_is_cancelled_at_the_other_end(home, model):
    model.will(call("list_tabs"))
    with NativeHost(home) as host:
        conversation = host.ask("chat.new")["summary"]["id"]
        host.ask("chat.send", conversation=conversation, text="Go")
        request = host.until(lambda frame: frame["kind"] == "request")
        host.ask("chat.stop", conversation=conversation)
        assert {"kind": "cancel", "id": request["id"]} in host.seen


def test_nothing_but_frames_reaches_stdout():
    code = """import asyncio, os
from tabwright.bridge.channel import claim_standard_streams
async def main():
    channel = claim_standard_streams()
    print("printed", flush=True), os.write(1, b"written"), os.system("echo child")
    channel.send('"frame"')
    await channel.drain()
    os._exit(0)
asyncio.run(main())"""
    done = subprocess.run([sys.executable, "-c", code], input=b"", capture_output=True)
    assert (json.loads(done.stdout[4:]), b"child" in done.stderr) == ("frame", True)
