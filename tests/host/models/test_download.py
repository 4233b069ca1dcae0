import hashlib
import random

import pytest

from tabwright.errors import TabwrightError
from tabwright.models.embedded.hub import HubFile, download
from tests.support.site import Response

CONTENT = random.Random(1).randbytes(300_000)


def hub_file(url):
    return HubFile("model.gguf", url, len(CONTENT), hashlib.sha256(CONTENT).hexdigest(), None)


def test_a_broken_download_goes_on_from_where_it_was(site, tmp_path):
    def a_third_at_a_time(request):
        start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-"))
        return Response(
            [CONTENT[start : start + 100_000]], status=206, headers={"Content-Length": len(CONTENT) - start}
        )

    file, progress = hub_file(site.add("/m", a_third_at_a_time)), []
    file.partial(tmp_path).write_bytes(CONTENT[:50_000])
    assert download(file, tmp_path, progress.append).read_bytes() == CONTENT
    assert [request.headers["Range"] for request in site.requests] == [
        f"bytes={n}-" for n in (50_000, 150_000, 250_000)
    ]
    assert progress == sorted(progress) and progress[-1] == len(CONTENT)


def test_a_damaged_download_is_removed(site, tmp_path):
    with pytest.raises(TabwrightError, match="damaged"):
        download(hub_file(site.add("/m", Response(CONTENT[::-1]))), tmp_path, lambda done: None)
    assert list(tmp_path.iterdir()) == []
