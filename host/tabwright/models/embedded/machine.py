"""The memory that llama.cpp can use. A child process asks, as the library is heavy and starts the GPU's driver."""

import asyncio
import sys
from contextlib import suppress

import msgspec
from msgspec import Struct

PROBE_SECS = 20


class Machine(Struct, frozen=True):
    memory_bytes: int
    gpu_bytes: int = 0  # of the largest GPU that this build of llama.cpp can use


async def examine() -> Machine:
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        output, _ = await asyncio.wait_for(child.communicate(), PROBE_SECS)
        # A driver may print lines of its own first.
        return msgspec.json.decode(output.strip().rpartition(b"\n")[2], type=Machine)
    except (TimeoutError, msgspec.DecodeError):  # a driver that hangs or crashes runs no model either
        return Machine(_memory_bytes())
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()


def _memory_bytes() -> int:
    import psutil

    return psutil.virtual_memory().total


def _gpu_bytes() -> int:
    import xllamacpp

    gpu = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_GPU
    return max((device["memory_total"] for device in xllamacpp.get_device_info() if device["type"] == gpu), default=0)


if __name__ == "__main__":
    print(msgspec.json.encode(Machine(_memory_bytes(), _gpu_bytes())).decode())
