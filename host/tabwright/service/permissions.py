"""Grants and the activity log, for the admin page."""

from tabwright.bridge.protocol.permissions import ListActivity, ListGrants, Revoke
from tabwright.service.handler import App, handler
from tabwright.store.grants import Activity, StoredGrant


@handler
async def list_grants(call: ListGrants, app: App) -> list[StoredGrant]:
    return app.conversations.grants.all()


@handler
async def revoke(call: Revoke, app: App) -> None:
    app.conversations.grants.revoke(call.id)


@handler
async def list_activity(call: ListActivity, app: App) -> list[Activity]:
    return app.conversations.grants.activity(limit=call.limit)
