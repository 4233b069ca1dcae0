"""What the extension makes of the markup that a template gives a control."""

import re
from contextlib import closing
from html import escape
from itertools import islice

from tabwright.app import command_line_app
from tabwright.bridge.protocol.pages import SurveyPage
from tabwright.bridge.protocol.triggers import ForeseeTrigger, Gesture
from tabwright.tools.guard import Guard
from tabwright.tools.pages import checked_page
from tests.bench.measuring import scratch_home
from tests.support.browser import Browser
from tests.support.site import Site

PER_PAGE = 40
BRANCH = re.compile(r"\{[{%]-?\s*(if|else|elif|end\w*|range|with|for)\b.*?[%}]\}", re.DOTALL)
COMPUTED = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
OPENING = re.compile(r"""<([\w-]+)((?:"[^"]*"|'[^']*'|[^>])*)>""")
HIDDEN_FIELD = re.compile(r"""<input\b[^>]*type=["']?hidden[^>]*>""")


def fragment(before, control, name):
    """Its own tag, its form's, and that form's hidden fields. What a server computes, such as a route, is only "1"."""
    before, control = (COMPUTED.sub("1", BRANCH.sub(" ", text)) for text in (before, control))
    _, start, form = before.rpartition("</form>")[2].rpartition("<form")
    opening = OPENING.match(start + form) if start else None
    around = opening[0] + "".join(HIDDEN_FIELD.findall(form)) if opening else ""
    tag, attributes = found.groups() if (found := OPENING.match(control)) else ("button", "")
    # Of two attributes with one name, the first counts.
    value = f'value="{escape(name)}"' if tag == "input" else ""
    tag, text = tag.removeprefix("md-"), "" if tag == "input" else escape(name)
    return f"{around}<{tag} data-measured {value} {attributes}>{text}</{tag}>{'</form>' * bool(around)}"


async def triggers_of(fragments):
    """By fragment. One that a browser can't make sense of is missing."""
    found, rest = {}, iter(sorted(fragments))
    with scratch_home() as home, closing(Site()) as site, closing(Browser("chromium", home)) as browser:
        tab_id = browser.call("open_tab", url="about:blank")["id"]
        async with command_line_app("chromium") as app:
            link = app.services.browser
            while some := list(islice(rest, PER_PAGE)):
                html = "".join(f"<section id=at{at}>{text}</section>" for at, text in enumerate(some))
                browser.call("open_tab", url=site.add(f"/{len(site.routes)}", html), tab_id=tab_id)
                page = (await checked_page(link, Guard(), tab_id)).checked
                for at, text in enumerate(some):
                    survey = await link.request(SurveyPage(page, [f"#at{at} [data-measured]"], None, False, False))
                    if survey.targets:
                        found[text] = await link.request(ForeseeTrigger(page, survey.targets[0], Gesture(), []))
    return found
