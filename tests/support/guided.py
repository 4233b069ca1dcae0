"""Scripted replies to a small model's narrow questions."""

import json
from urllib.parse import parse_qsl

import jsonschema

from tabwright.events import ToolCalled

MENU = """<header><nav><a href=/a>Home</a> <a href=/b>Shop</a></nav>
    <form action=/search><input type=search name=q aria-label=Search><button>Go</button></form></header>"""


def reply(value):
    """Only what the request's schema allows, as a server with structured output would see to."""

    def checked(request):
        jsonschema.validate(value, schema_of(request))
        return json.dumps(value)

    return checked


def kind(name):
    return reply({"kind": name})


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]


def asked(request):
    return request["messages"][-1]["content"]


def sent(site):
    return [dict(parse_qsl(one.body.decode())) for one in site.requests if one.path == "/sent"]


def tools(chat):
    return [event.name for event in chat.of(ToolCalled)]
