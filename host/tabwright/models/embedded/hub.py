"""Choosing files on Hugging Face, and downloading them. The hub's own client can't resume a download."""

import hashlib
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import httpx
import huggingface_hub
import huggingface_hub.utils
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from tabwright.errors import TabwrightError
from tabwright.models.embedded.model_cache import RANKING_FILES, RANKING_MODEL, HubName
from tabwright.network.certificates import distrust, tls_context
from tabwright.network.proxies import proxy_for
from tabwright.phrases import phrase

READY_MADE = {"HuggingFaceTB/SmolLM3-3B": "ggml-org/SmolLM3-3B-GGUF"}
CONVERTIBLE = re.compile(r"HuggingFaceTB/SmolLM[23]?-[\w.-]+", re.I)
PREFERRED = ("Q4_K_M", "Q4_0", "Q4_K_S", "Q5_K_M", "Q8_0", "")
SPLIT = re.compile(r"-\d{5}(?=-of-\d{5}\.gguf$)")
REFUSED = (401, 403, 404)
LOOKUP_SECS = 20
STALL_SECS = 300  # a mirror may fetch a whole file before it sends any
RETRIES = 4


@dataclass(frozen=True)
class HubFile:
    name: str
    url: str
    size: int
    etag: str
    cached: Path | None  # by another program, in the hub's own cache

    def whole(self, folder: Path) -> Path:
        return self.cached or folder / Path(self.name).name

    def partial(self, folder: Path) -> Path:
        """Named by content, so that a newer upload never continues an older one."""
        return folder / f"{hashlib.sha256(self.etag.encode()).hexdigest()[:16]}.part"

    def have(self, folder: Path) -> int:
        return next((path.stat().st_size for path in (self.whole(folder), self.partial(folder)) if path.exists()), 0)


def _hub_client() -> Any:
    """The hub's own knows neither all of the user's certificates nor all ways to write a proxy."""
    if huggingface_hub.constants.HF_HUB_OFFLINE:
        raise TabwrightError("model_download", phrase("hub_offline"))
    library = getattr(huggingface_hub.utils, "httpx", httpx)  # it catches only the errors of the one that it uses
    proxy = proxy_for(huggingface_hub.constants.ENDPOINT)
    return library.Client(verify=tls_context(), proxy=proxy, trust_env=False, follow_redirects=True, timeout=None)


huggingface_hub.set_client_factory(_hub_client)


def choose_files(name: HubName) -> list[HubFile]:
    """A GGUF's parts, or else the weights to convert."""
    repos = [READY_MADE[name.repo], name.repo] if name.repo in READY_MADE else [name.repo]
    return _look_up(repos, lambda repo, listed: _wanted(repo, name.part, listed))


def ranking_files() -> list[HubFile]:
    """They must lie side by side, so a copy in the hub's own cache is not used."""
    return [replace(file, cached=None) for file in _look_up([RANKING_MODEL], lambda repo, listed: [*RANKING_FILES])]


def _look_up(repos: list[str], choose: Callable[[str, list[str]], list[str]]) -> list[HubFile]:
    """From the first repository that may be downloaded."""
    for repo in repos:
        try:
            info = huggingface_hub.model_info(repo, timeout=LOOKUP_SECS)
            listed = sorted(one.rfilename for one in info.siblings or [])
            with ThreadPoolExecutor(4) as pool:
                names = choose(repo, listed)
                return list(pool.map(_described, [repo] * len(names), [info.sha] * len(names), names))
        except HfHubHTTPError as error:
            if (status := error.response.status_code) not in REFUSED:
                raise TabwrightError("model_download", phrase("hub_failed", status=status)) from None
        except TabwrightError:
            raise
        except Exception as error:  # which HTTP library raises here depends on the client's version
            raise _unreachable(error) from None
    raise TabwrightError("model_name", phrase("hub_has_no_model", repository=repos[-1]))


def download(file: HubFile, folder: Path, progress: Callable[[int], None]) -> Path:
    whole, partial = file.whole(folder), file.partial(folder)
    if whole.exists():
        return whole
    partial.touch()
    failures = 0
    while (before := partial.stat().st_size) < file.size:
        try:
            _append(file, partial, progress)
        except httpx.HTTPError as error:
            if failures >= RETRIES:
                raise _unreachable(error) from None
        failures = 0 if partial.stat().st_size > before else failures + 1
        if failures > RETRIES:
            raise _unreachable()
        time.sleep(0.25 * (2**failures - 1))
    if not _is_intact(file, partial):
        partial.unlink()
        raise TabwrightError("model_download", phrase("model_file_damaged", file=file.name))
    return partial.replace(whole)


def _append(file: HubFile, partial: Path, progress: Callable[[int], None]) -> None:
    # httpx drops the token when the hub redirects to its storage.
    headers = build_hf_headers() | {"Range": f"bytes={partial.stat().st_size}-", "Accept-Encoding": "identity"}
    timeout = httpx.Timeout(STALL_SECS, connect=LOOKUP_SECS)
    transport = httpx.HTTPTransport(verify=tls_context(), proxy=proxy_for(file.url))
    client = httpx.Client(transport=transport, trust_env=False, follow_redirects=True, timeout=timeout)
    with client, client.stream("GET", file.url, headers=headers) as response:
        if response.status_code in REFUSED:
            raise TabwrightError(
                "model_download", phrase("hub_refused_file", file=file.name, status=response.status_code)
            )
        response.raise_for_status()
        with partial.open("ab" if response.status_code == 206 else "wb", buffering=0) as output:
            for chunk in response.iter_bytes():
                output.write(chunk)
                progress(output.tell())
                if output.tell() > file.size:
                    return


def _is_intact(file: HubFile, path: Path) -> bool:
    if path.stat().st_size != file.size:
        return False
    if not re.fullmatch(r"[0-9a-f]{64}", file.etag):  # only a large file's tag is its SHA-256
        return True
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.etag


def _wanted(repo: str, part: str, listed: list[str]) -> list[str]:
    ggufs = [name for name in listed if name.endswith(".gguf") and "mmproj" not in name.lower()]
    for label in [part] if part else PREFERRED:
        pattern = re.compile(rf"(^|[-._/]){re.escape(label)}($|\.gguf$|-\d{{5}}-of-)" if label else "", re.I)
        if first := next(filter(pattern.search, ggufs), None):
            return [name for name in ggufs if SPLIT.sub("", name) == SPLIT.sub("", first)]
    if ggufs:
        raise TabwrightError(
            "model_name", phrase("hub_has_other_files", repository=repo, part=part, files=", ".join(ggufs[:12]))
        )
    shards = [name for name in listed if re.fullmatch(r"model[\w-]*\.safetensors", name)]
    if not (shards and CONVERTIBLE.fullmatch(repo)):
        raise TabwrightError("model_name", phrase("hub_has_no_gguf", repository=repo))
    if part:
        raise TabwrightError("model_name", phrase("hub_has_no_part", repository=repo, part=part))
    return ["config.json", "tokenizer.json", *shards]


def _described(repo: str, revision: str | None, name: str) -> HubFile:
    url = huggingface_hub.hf_hub_url(repo, name, revision=revision)
    facts = huggingface_hub.get_hf_file_metadata(url, timeout=LOOKUP_SECS)
    if facts.size is None:
        raise TabwrightError("model_download", phrase("hub_size_unknown", file=name))
    # The parts of a split model must lie side by side.
    cached = None if SPLIT.search(name) else huggingface_hub.try_to_load_from_cache(repo, name, revision=revision)
    return HubFile(name, url, facts.size, facts.etag or url, Path(cached) if isinstance(cached, str) else None)


def _unreachable(error: Exception | None = None) -> TabwrightError:
    if reason := error and distrust(error):
        return TabwrightError("model_download", phrase("certificate_untrusted", host="Hugging Face", reason=reason))
    return TabwrightError("model_download", phrase("hub_unreachable"))
