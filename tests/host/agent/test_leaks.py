"""Ways in which a key, a query or a site could get past the user."""

from contextlib import closing

import pytest

from tabwright.agent.user_input import from_panel
from tabwright.bridge.protocol.settings import ListSecrets, ReassignSecret, SetSecret, UpdateSettings
from tabwright.events import Approval, Failed, UserSaid
from tabwright.service import settings
from tabwright.store.masking import Mask
from tests.support.chat import Chat
from tests.support.engines import duckduckgo_page
from tests.support.scripted_model import ScriptedModel, call

KEY = "model.openai-compatible"


@pytest.mark.parametrize("was_stored_by_a_release", [False, True])
async def test_a_models_key_stays_with_its_origin(app, model, was_stored_by_a_release):
    if was_stored_by_a_release:
        await app.services.secrets.set(KEY, "sk-first")
    else:
        await settings.set_secret.answer(SetSecret(KEY, "sk-first"), app)
    with closing(ScriptedModel()) as other:
        other.otherwise = "Hello"
        await settings.update_settings.answer(UpdateSettings({"model.base_url": other.base_url}), app)
        await Chat(app).say("Hi")
        assert other.requests and "sk-first" not in str([request.headers for request in other.requests])
        assert (await settings.list_secrets.answer(ListSecrets(), app)).withheld == [KEY]
        await settings.reassign_secret.answer(ReassignSecret(KEY), app)
        await Chat(app).say("Hi")
        assert "sk-first" in str(other.requests[-1].headers)


async def test_a_key_that_is_needed_and_withheld_is_explained(app, model, home):
    home.configure({"model.provider": "deepseek", "model.base_url": "http://127.0.0.1:1"})
    await settings.set_secret.answer(SetSecret("model.deepseek", "sk-first"), app)
    home.configure({"model.base_url": model.base_url})
    ending = await Chat(app).say("Hi")
    assert isinstance(ending, Failed) and "stored for another address" in ending.message and not model.requests


async def test_a_search_leaves_out_blocked_engines_and_results(chat, model, home, site):
    site.add("/html/", duckduckgo_page("https://www.vault.example/a", "https://open.example/"))
    home.configure({"search.duckduckgo.base_url": site.origin, "search.fallback": []})
    home.configure({"permissions.block_sites": ["vault.example"]})
    model.will(*[call("web_search", query="a"), "Done"] * 2)
    await chat.say("Go")
    assert [found["url"] for found in chat.results[0]] == ["https://open.example/"]
    home.configure({"permissions.block_sites": [site.origin]})
    site.requests.clear()
    await chat.say("Again")
    assert "block_sites" in chat.results[1]["error"] and not site.requests


@pytest.mark.parametrize("setting", ["permissions.block_sites", "tools.web_fetch.enabled"])
async def test_what_is_forbidden_while_its_question_is_open_does_not_run(chat, model, home, site, setting):
    site.add("/", "Router")
    model.will(call("web_fetch", url=site.origin), "Done")
    chat.otherwise = None
    await chat.send("Go")
    [approval] = await chat.until(lambda: chat.of(Approval))
    home.configure({setting: [site.origin] if setting.endswith("sites") else False})
    chat.conversation.questions.answer(approval.id, "once")
    await chat.conversation.ended()
    assert chat.results[0]["code"] == "denied" and not site.requests


async def test_a_site_leaves_the_scope_with_the_steering_message_that_named_it(chat, model, site, gate):
    site.add("/", "Router")
    model.will(lambda request: gate.wait() and call("task_list"), "Done", call("web_fetch", url=site.origin), "Done")
    await chat.send("Go")
    await chat.until(lambda: model.prompts)
    await chat.send(f"Use {site.origin}")
    gate.set()
    await chat.conversation.ended()
    chat.conversation.send_instead(chat.of(UserSaid)[1].id, await from_panel(chat.app.services.browser, "Never mind"))
    await chat.conversation.ended()
    assert chat.concerns == [[("local", site.origin)]] and not site.requests


@pytest.mark.parametrize(
    ("secret", "text", "masked"),
    [
        ("p@ss w0rd", "a?p=p%40ss+w0rd, or p@ss w0rd!", "a?p=*, or *!"),
        ("admin", "Use admin. Go to /admin/ or admin.example as admin@example.org", "Use *. Go to /admin/ or admin.example as admin@example.org"),
        ("1234", "密码是1234。不是 12345", "密码是*。不是 12345"),
    ],
)  # fmt: skip
def test_a_weak_secret_is_masked_only_where_it_stands_alone(secret, text, masked):
    assert Mask(secret, "*").in_text(text) == masked
