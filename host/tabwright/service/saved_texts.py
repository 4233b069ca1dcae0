"""Remembered details and saved prompts, for their pages in the settings."""

from tabwright.bridge.protocol.saved_texts import DeleteText, ListTexts, PutText
from tabwright.errors import TabwrightError
from tabwright.service.handler import App, handler
from tabwright.store.saved_texts import SavedText, SavedTexts
from tabwright.store.unrememberable import is_secret
from tabwright.tools.details import NEVER_REMEMBERED


@handler
async def list_texts(call: ListTexts, app: App) -> list[SavedText]:
    return SavedTexts(app.services.paths, call.kind).all()


@handler
async def put_text(call: PutText, app: App) -> None:
    texts = SavedTexts(app.services.paths, call.kind)
    entry = texts.checked(call.name, call.value)
    if call.kind == "details" and is_secret(entry, app.services.secrets):
        raise TabwrightError("denied", NEVER_REMEMBERED)
    texts.put(entry, call.replaces)


@handler
async def delete_text(call: DeleteText, app: App) -> None:
    SavedTexts(app.services.paths, call.kind).delete(call.name)
