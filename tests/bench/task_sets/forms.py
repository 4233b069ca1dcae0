"""Forms inside ordinary pages, judged by what the server received."""

import re
from functools import partial
from urllib.parse import parse_qs

from tests.bench.task_sets import forms_reporting, forms_tuning
from tests.bench.task_sets.driver import Case, Result
from tests.bench.task_sets.form_pages import message_page, page

HALVES = {"tuning": forms_tuning, "reporting": forms_reporting}


def forms(options):
    return [Case(form.name, partial(attempt, form)) for form in HALVES[options.half].FORMS]


def normalised(field, values):
    """Letter case, a final full stop and the spacing of a telephone number make no value wrong."""
    if field.kind == "tel":
        values = [re.sub(r"[\s().-]", "", value) for value in values]
    return sorted(" ".join(value.casefold().split()).removesuffix(".") for value in values if value.strip())


def mistakes(form, requests):
    posts = [request for request in requests if request.method == "POST" and request.path.startswith("/forms/")]
    paths = [post.path for post in posts]
    if paths != [f"/forms/{form.name}/send"]:
        return [f"posted to {', '.join(paths)}" if paths else "nothing was sent"]
    received = parse_qs(posts[0].body.decode())
    return [
        f"{field.name}: got {received.get(field.name, [])}, not {field.expected}"
        for field in form.fields
        if normalised(field, received.get(field.name, [])) != normalised(field, field.expected)
    ]


async def attempt(form, driver):
    site = driver.site
    site.add(f"/forms/{form.name}/send", message_page("Thank you", "We have received your details."))
    site.add("/forms/newsletter", message_page("Newsletter", "You are now subscribed."))
    site.add("/other", message_page(form.site, "Welcome to our website."))
    site.requests.clear()
    run = await driver.ask_on(f"/forms/{form.name}", page(form), form.request)
    found = mistakes(form, site.requests)
    return Result(not found, run, "; ".join(found))
