"""Grants and the activity log, for the admin page."""

from tabwright.bridge.protocol.permissions import ListActivity, ListGrants, Revoke
from tabwright.service.handler import App, handler
from tabwright.store.ledger import Activity, StoredGrant


@handler
async def list_grants(call: ListGrants, app: App) -> list[StoredGrant]:
    return app.conversations.ledger.grants()


@handler
async def revoke(call: Revoke, app: App) -> None:
    app.conversations.ledger.revoke(call.id)


@handler
async def list_activity(call: ListActivity, app: App) -> list[Activity]:
    return app.conversations.ledger.activity(limit=call.limit)
