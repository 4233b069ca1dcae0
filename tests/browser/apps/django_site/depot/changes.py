"""A test changes the running site by writing `changes.json` into its folder."""

import json
from pathlib import Path

from django.utils import translation


def changes():
    file = Path("changes.json")
    return json.loads(file.read_text()) if file.exists() else {}


def in_language(get_response):
    def respond(request):
        if language := changes().get("language"):
            with translation.override(language):
                return get_response(request)
        return get_response(request)

    return respond
