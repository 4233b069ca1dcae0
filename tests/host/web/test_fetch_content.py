"""What web_fetch makes of each kind of body."""

import gzip
import itertools
import zlib

import brotli
import pytest
from urllib3.response import zstd

from tests.support.pdf import pdf_with
from tests.support.site import Response

PROSE = "The tide comes in twice a day, and the harbour master writes down how high it rose each time. " * 4
PAGE = f"""<!doctype html><title>Tides &amp; ports</title><nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
<article><h1>Tides</h1><p>{PROSE}</p><p>See <a href="tables?y=1">the tables</a> for more. {PROSE[:93]}</p></article>"""
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(1218)
PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
    "gzip, br": lambda data: brotli.compress(gzip.compress(data)),
}


@pytest.fixture
def fetch(use, site):
    return lambda *response, **arguments: use("web_fetch", url=site.add("/a/page", Response(*response)), **arguments)


async def test_a_page_gives_its_main_text(fetch, site):
    result = await fetch(PAGE)
    content, url = result.pop("content"), f"{site.origin}/a/page"
    assert result == {
        "url": url,
        "final_url": url,
        "content_type": "text/html",
        "title": "Tides & ports",
        "truncated": False,
    }
    assert content.startswith(f"# Tides\n\n{PROSE.strip()}")
    assert "See the tables for more." in content
    assert "Shop" not in content


async def test_link_targets_come_on_request(fetch, site):
    assert f"[the tables]({site.origin}/a/tables?y=1)" in (await fetch(PAGE, include_links="true"))["content"]


async def test_a_page_that_needs_javascript_says_so(fetch):
    result = await fetch('<title>App</title><div id="root"></div><script src="app.js"></script>')
    assert result["content"].startswith("This page is empty without JavaScript.")


@pytest.mark.parametrize("declared_in", ["header", "meta", "http-equiv"])
@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("windows-1256", "cp1256", "يرتفع المد مرتين في اليوم"),
        ("iso-8859-6", "iso8859_6", "يرتفع المد مرتين في اليوم"),
        ("gb2312", "gbk", "潮水每天涨两次，朱镕基"),
        ("big5", "big5", "潮水每天漲兩次"),
        ("shift_jis", "cp932", "潮は一日に二度満ちる①"),
        ("euc-jp", "euc_jp", "潮は一日に二度満ちる"),
        ("iso-2022-jp", "iso2022_jp", "潮は一日に二度満ちる"),
        ("iso-8859-1", "cp1252", "La marée coûte 5 € – “déjà”"),
    ],
)
async def test_legacy_encodings(fetch, declared_in, label, codec, text):
    head = {
        "header": '<meta charset="utf-8">',
        "meta": f"<meta charset={label}>",
        "http-equiv": f'<meta http-equiv="Content-Type" content="text/html; charset={label}">',
    }[declared_in]
    header = f"text/html; charset={label}" if declared_in == "header" else "text/html"
    result = await fetch(f"{head}<title>{text}</title><p>{text}</p>".encode(codec), header)
    assert (result["title"], result["content"]) == (text, text)


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
async def test_a_byte_order_mark_outranks_the_header(fetch, codec):
    assert (await fetch("marée 潮".encode(codec), "text/plain; charset=iso-8859-1"))["content"] == "marée 潮"


@pytest.mark.parametrize(
    ("body", "content"),
    [
        ('{ "a" : [1, 2],\n "b": "\\u0645\\u062f \\ud83c\\udf0a \\/ \\" x" }', '{"a":[1,2],"b":"مد 🌊 / \\" x"}'),
        ("[0.10000000000000000001, 123456789012345678901234]", "[0.10000000000000000001,123456789012345678901234]"),
        ('\ufeff{"a": "潮"}', '{"a":"潮"}'),
        ('{"cut": ', '{"cut": '),
        pytest.param("[" * 20_000, "[" * 20_000, id="deep"),
    ],
)
async def test_json(fetch, body, content):
    result = await fetch(body, "application/json")
    assert (result["content_type"], result["content"]) == ("application/json", content)


@pytest.mark.parametrize("text", ["  one\r\n\n<b>two</b>\t\n", "<html><p>source</p></html>", '{ "a": 1 }', ""])
async def test_plain_text_comes_as_it_is(fetch, text):
    assert (await fetch(text, "Text/Plain; charset=UTF-8"))["content"] == text


@pytest.mark.parametrize(
    ("body", "declared", "content_type", "content"),
    [
        ("<!DOCTYPE html><p>Low water</p>", None, "text/html", "Low water"),
        ("<html><p>Sign in first</p>", "application/pdf", "text/html", "Sign in first"),
        ('{"a": 1}', "text/html", "application/json", '{"a":1}'),
        ('{"a": 1}', "application/problem+json", "application/problem+json", '{"a":1}'),
        ("[1, 2]", "application/octet-stream", "application/json", "[1,2]"),
        ("just words", None, "text/plain", "just words"),
        ("a: 1\n", "application/yaml", "application/yaml", "a: 1\n"),
        pytest.param(pdf_with("Marée", "Two"), "application/pdf", "application/pdf", "Marée\n\nTwo", id="pdf"),
        pytest.param(pdf_with("One"), "text/html", "application/pdf", "One", id="pdf as html"),
    ],
)
async def test_the_body_decides_where_the_type_is_wrong_or_missing(fetch, body, declared, content_type, content):
    result = await fetch(body, declared)
    assert (result["content_type"], result["content"]) == (content_type, content)


@pytest.mark.parametrize("declared", ["image/png", "text/html", None])
async def test_a_binary_is_an_error_that_names_type_and_size(fetch, declared):
    result = await fetch(PNG, declared)
    assert result["code"] == "unsupported_type"
    assert "image/png of 1234 bytes" in result["error"]


@pytest.mark.parametrize(
    ("body", "cause"), [(pdf_with("One")[:60], "damaged"), (pdf_with(""), "scanned")], ids=["cut", "blank"]
)
async def test_a_pdf_without_text_says_why(fetch, body, cause):
    result = await fetch(body, "application/pdf")
    assert result["code"] == "unreadable"
    assert cause in result["error"]


@pytest.mark.parametrize("encoding", PACKERS)
async def test_compressed_bodies(fetch, encoding):
    result = await fetch(PACKERS[encoding](PROSE.encode()), "text/plain", 200, {"Content-Encoding": encoding})
    assert result["content"] == PROSE


@pytest.mark.parametrize("encoding", PACKERS)
async def test_a_decompression_bomb_is_refused(fetch, encoding):
    result = await fetch(PACKERS[encoding](bytes(50_000_001)), "text/plain", 200, {"Content-Encoding": encoding})
    assert result == {"code": "too_large", "error": "Decompressed, the response is more than the limit of 50 MB."}


async def test_a_body_that_is_not_compressed_as_it_claims(fetch):
    assert (await fetch("plain", "text/plain", 200, {"Content-Encoding": "gzip"}))["code"] == "unreadable"


async def test_size_limits(fetch):
    endless = await fetch(itertools.repeat(b"x" * 65536), "text/plain")
    announced = await fetch(iter([b"x"]), "text/plain", 200, {"Content-Length": 10**10})
    long_text = await fetch(b"x" * 20_000_001, "text/plain")
    assert [endless["code"], announced["code"], long_text["code"]] == ["too_large"] * 3
    assert "10,000,000,000 bytes" in announced["error"]


def crowded(main):
    """Enough furniture that the classifier chooses, and not the rule for small pages."""

    def links(name):
        return "".join(f"<li><a href='/{name}/{number}'>{name} {number}</a></li>" for number in range(25))

    return f"""<title>Tides</title><div class=top-menu><ul>{links("Section")}</ul></div>{main}
        <div class=related><ul>{links("Elsewhere")}</ul></div><div class=foot><ul>{links("Legal")}</ul>© Harbour</div>"""


async def test_an_article_amid_furniture_keeps_its_structure(fetch):
    article = f"""<div class=post-content><h1>Tides</h1><p>{PROSE}</p><h2>Heights</h2><p>In spring: {PROSE}</p>
        <table><tr><th>Day<th>Metres<tr><td>Monday<td>4.2</table><p>To ask: {PROSE}</p><pre>tide --at noon</pre>
        <p>Last: {PROSE}</p></div>"""
    content = (await fetch(crowded(article)))["content"]
    assert all(part in content for part in ("## Heights", "Monday", "4.2", "```\ntide --at noon\n```", "Last: The"))
    assert not any(word in content for word in ("Section", "Elsewhere", "Legal"))


async def test_a_thread_keeps_every_post(fetch):
    posts = [f"I think that mooring {number} is the best. {PROSE[:93]} Thanks for asking." for number in range(8)]
    thread = "".join(f"<article class=message><div class=message-body>{post}</div></article>" for post in posts)
    content = (await fetch(crowded(f"<main class=thread><h1>Tides</h1>{thread}</main>")))["content"]
    assert all(post in content for post in posts) and "Section" not in content
