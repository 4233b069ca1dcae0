"""Grants, and the log of what was done where."""

from tabwright.bridge.protocol.base import HostCall
from tabwright.store.grants import Activity, StoredGrant


class ListGrants(HostCall[list[StoredGrant]], tag="permissions.grants"):
    pass


class Revoke(HostCall[None], tag="permissions.revoke"):
    id: int


class ListActivity(HostCall[list[Activity]], tag="permissions.activity"):
    """Newest first."""

    limit: int
