"""Search engines' pages and answers, written after their documented shapes."""

import base64
from html import escape
from urllib.parse import quote


def duckduckgo_page(*urls):
    def result(url, kind=""):
        link = f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&amp;rut=0"
        return (
            f'<div class="result web-result {kind}"><a class="result__a" href="{link}">Title &amp; <b>more</b></a>'
            '<a class="result__snippet">A <b>snippet</b></a></div>'
        )

    ads = result("https://ads.example/", "result--ad") + result("https://duckduckgo.com/y.js?ad=1")
    return f'<div id="links">{ads}{"".join(map(result, urls))}</div>'


def bing_page(*urls, snippet="A snippet"):
    def result(url, kind="b_algo"):
        link = f"https://www.bing.com/ck/a?p=0&u=a1{base64.urlsafe_b64encode(url.encode()).decode().rstrip('=')}"
        return (
            f'<li class="{kind}"><h2><a href="{escape(link)}">Title &amp; <strong>more</strong></a></h2>'
            f'<p><span class="algoSlug_icon">WEB</span>{snippet}</p></li>'
        )

    return f'<ol id="b_results">{result("https://ads.example/", "b_ad")}{"".join(map(result, urls))}</ol>'


def baidu_page(*urls):
    def result(url, extra=""):
        return (
            f'<div class="result c-container" mu="{escape(url)}"><h3><a href="http://www.baidu.com/link?url=x">'
            f'Title &amp; <em>more</em></a></h3><span class="summary-gap_1">A snippet</span>{extra}</div>'
        )

    ad = result("https://ads.example/", "<i data-tuiguang></i>")
    return f'<div id="content_left">{ad}{"".join(map(result, urls))}</div>'
