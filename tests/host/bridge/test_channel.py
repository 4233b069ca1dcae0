import asyncio
import os
import threading

from tabwright.bridge.channel import MAX_DIRECT_BYTES, Channel


async def test_frames_keep_their_order_and_a_full_pipe_holds_nobody_up():
    reading, writing = os.pipe()
    frames = [f"{number:04}" * (MAX_DIRECT_BYTES if number % 90 == 89 else 250) + "\n" for number in range(400)]
    ended = threading.Event()
    with os.fdopen(reading) as source, os.fdopen(writing, "w", buffering=1) as sink:
        channel = Channel(lambda: ended.wait() and None, sink.write, writing)
        for frame in frames[:200]:  # three times what the pipe holds, and nobody reads yet
            channel.send(frame)
        arriving = asyncio.get_running_loop().run_in_executor(None, lambda: [source.readline() for _ in frames])
        for frame in frames[200:]:
            channel.send(frame)
            await asyncio.sleep(0)
        await channel.drain()
        assert await arriving == frames
        channel.close()
        ended.set()
