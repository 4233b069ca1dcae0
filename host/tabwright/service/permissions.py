"""Grants and the activity log, for the admin page."""

from tabwright.bridge.protocol.permissions import ListActivity, ListGrants, Revoke
from tabwright.routines.permissions import grant_all
from tabwright.service.handler import App, handler
from tabwright.store.grants import Activity, StoredGrant
from tabwright.store.routines import RoutineFiles


@handler
async def list_grants(call: ListGrants, app: App) -> list[StoredGrant]:
    return app.conversations.grants.all()


@handler
async def revoke(call: Revoke, app: App) -> None:
    grant_all(RoutineFiles(app.services.paths), app.conversations.grants)
    app.conversations.grants.revoke(call.id)


@handler
async def list_activity(call: ListActivity, app: App) -> list[Activity]:
    return app.conversations.grants.activity(limit=call.limit)
