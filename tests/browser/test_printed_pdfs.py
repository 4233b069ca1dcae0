"""A sample of what `tests.bench.pdfs` measures."""

import base64

import pytest

from tests.bench.pdfs import score
from tests.support.printed import sample
from tests.support.site import Response

pytestmark = pytest.mark.sampled_in_chromium


@pytest.mark.parametrize("key", [("bare", "de"), ("grid", "ar"), ("columns", "he"), ("lines", "ar")], ids="-".join)
def test_a_page_that_the_browser_printed_reads_back(browser, site, key):
    made = sample(*key, "1")
    browser.driver.get(site.add("/page", Response(made.html, "text/html")))
    right, count, _ = score(made, base64.b64decode(browser.driver.print_page()))
    assert right == count
