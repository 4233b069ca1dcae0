import pytest

from tests.support.keyring_daemon import secret_service
from tests.support.site import json_response

# With the limit that Windows sets for an entry.
LONG_KEYS = """
import asyncio, secretstorage
from tabwright.store import keyring_entries, secrets
keyring_entries.MAX_ENTRY_CHARS = 600
def sizes():
    items = secretstorage.get_default_collection(secretstorage.dbus_init()).search_items({"service": "tabwright"})
    return [len(item.get_secret()) for item in items]
async def main():
    name = "mcp.my 天气.TOKEN"
    for value in ("a" * 2000, "b" * 700):
        await secrets.Secrets().set(name, value)
        print(await secrets.Secrets().get(name) == value, max(sizes()), len(sizes()))
    print(await secrets.Secrets().places() == {name: "keyring"}, await secrets.Secrets().delete(name), sum(sizes()))
asyncio.run(main())
"""


@pytest.mark.full
def test_a_key_too_long_for_one_entry_is_kept_in_pieces_and_leaves_none(home):
    with secret_service(home) as python:
        assert python(f"exec({LONG_KEYS!r})").splitlines() == ["True 600 6", "True 600 4", "True True 0"]


@pytest.mark.full
def test_a_locked_keyring_is_not_taken_for_a_missing_key(home, model):
    model.otherwise = json_response({"error": {"message": "No key"}}, 401)
    with secret_service(home) as python:
        python("keyring.set_password('tabwright', 'model.openai-compatible', 'the-key')")
        python("import secretstorage as s; s.get_default_collection(s.dbus_init()).lock()")
        assert "keyring is locked" in home.run("ask", "Hi").stderr
