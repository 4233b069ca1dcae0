"""The ranking model comes with a chat model, from a hub on loopback."""

import hashlib
import json

import pytest

from tabwright.errors import TabwrightError
from tabwright.models.embedded.model_cache import RANKING_FILES, RANKING_MODEL, downloaded_names, ranking_model
from tests.support.site import Response, _Handler

CHAT, COMMIT = "owner/chat", "a" * 40
CHAT_BYTES, FILE_BYTES = 1000, 100
FILE_HEADERS = {"X-Repo-Commit": COMMIT, "Connection": "close"}  # the site sends a body after HEAD too


def ignore(event):
    pass


def publish(site, repo, files):
    listing = {"id": repo, "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
    site.add(f"/api/models/{repo}", Response(json.dumps(listing), "application/json"))
    for name, content in files.items():
        headers = {"ETag": hashlib.sha256(content).hexdigest(), **FILE_HEADERS}
        site.add(f"/{repo}/resolve/{COMMIT}/{name}", Response(content, headers=headers))


def publish_ranking_model(site):
    publish(site, RANKING_MODEL, {name: name.encode().ljust(FILE_BYTES) for name in RANKING_FILES})


@pytest.fixture
def weights(app, site, tmp_path, monkeypatch):
    monkeypatch.setattr(_Handler, "do_HEAD", _Handler.do_GET, raising=False)
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", site.origin)
    publish(site, CHAT, {"chat.gguf": b"GGUF".ljust(CHAT_BYTES)})
    return app.services.models.weights(CHAT)


async def test_it_is_counted_and_fetched_with_the_chat_model(weights, site):
    publish_ranking_model(site)
    assert (await weights.sized()).total_bytes == CHAT_BYTES + FILE_BYTES * len(RANKING_FILES)
    assert not ranking_model()
    await weights.obtain(ignore)
    assert ranking_model() and downloaded_names() == [CHAT]


async def test_its_failure_spares_the_chat_model_and_only_a_request_fetches_it_later(weights, site, app):
    publish_ranking_model(site)
    damaged = Response(bytes(FILE_BYTES), headers={"ETag": "0" * 64, **FILE_HEADERS})
    site.add(f"/{RANKING_MODEL}/resolve/{COMMIT}/{RANKING_FILES[-1]}", damaged)
    file = await weights.obtain(ignore)
    assert file.stat().st_size == CHAT_BYTES and not ranking_model()
    with pytest.raises(TabwrightError, match="damaged"):
        await weights.fetch_missing(ignore)

    publish_ranking_model(site)
    requests = len(site.requests)
    weights.start()
    await weights.obtain(ignore)
    await app.services.ranker.warm()
    assert len(site.requests) == requests
    assert await weights.fetch_missing(ignore) == file
    assert ranking_model() and weights.state.phase == "ready"


async def test_a_hub_without_it_still_gives_the_chat_model(weights):
    assert (await weights.obtain(ignore)).is_file()
    assert not ranking_model()
