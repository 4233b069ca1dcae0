"""The child process `serve FOLDER MODEL CONTEXT_TOKENS PREFIXES`: llama.cpp's server, for as long as it has a user."""

import os
import secrets
import sys
import threading
import time
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import msgspec
import psutil
import xllamacpp
from filelock import Timeout

from tabwright.models.embedded.sharing import Address, Place
from tabwright.store.paths import write_atomically

WATCH_SECS = 0.25
BATCH_TOKENS = 64  # progress is told, and Stop is noticed, between batches
GPU_BATCH_TOKENS = 512
PROMPT_CACHE_MIB = 1024  # keeps a conversation's prefix while a summary takes its place


def parameters(model: Path, context_tokens: int, key: str) -> xllamacpp.CommonParams:
    chosen = xllamacpp.CommonParams()
    chosen.model.path = str(model)
    chosen.hostnames, chosen.port, chosen.api_keys = ["127.0.0.1"], 0, [key]
    chosen.ui = chosen.endpoint_slots = chosen.warmup = False
    chosen.verbosity = 1  # errors only, since the rest can quote a prompt
    chosen.slot_prompt_similarity = 1  # so that it looks in its memory for a better start than the slot's
    chosen.n_ctx, chosen.cache_ram_mib = context_tokens, PROMPT_CACHE_MIB
    gpu = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_GPU
    has_gpu = any(device["type"] == gpu for device in xllamacpp.get_device_info())
    chosen.n_batch = chosen.n_ubatch = GPU_BATCH_TOKENS if has_gpu else BATCH_TOKENS
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(max(psutil.cpu_count(logical=False) or allowed, 2), allowed)
    chosen.cpuparams.n_threads = chosen.cpuparams_batch.n_threads = cores
    if "smollm" in model.name.lower():  # their own templates drop tool calls from the history
        thinks = "smollm3" in model.name.lower()
        template = files(__package__).joinpath("smollm.jinja").read_text()
        chosen.chat_template = f"{{%- set thinks = {str(thinks).lower()} -%}}{template}"
    return chosen


def end_with_last_user(place: Place) -> None:
    while True:
        time.sleep(WATCH_SECS)
        if not place.folder.exists():
            os._exit(0)
        with suppress(Timeout), place.lock("door"):
            if not place.has_users():
                place.address_file.unlink(missing_ok=True)
                os._exit(0)  # an orderly exit would wait for the request under way


def main(folder: str, model: str, context_tokens: str, prefixes: str) -> None:
    place = Place(Path(folder))
    running = place.lock("server")
    try:
        running.acquire(1)  # a user may be trying it just now
    except Timeout:
        return  # another process started one in the same moment
    watch = threading.Thread(target=end_with_last_user, args=[place], daemon=True)
    watch.start()
    key = secrets.token_urlsafe(32)
    chosen = parameters(Path(model), int(context_tokens), key)
    chosen.slot_save_path = prefixes + os.sep
    server = xllamacpp.Server(chosen)
    write_atomically(place.address_file, msgspec.json.encode(Address(1, os.getpid(), server.listening_address, key)))
    watch.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
