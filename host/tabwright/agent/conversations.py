"""The conversations that this process has open, over the history that all processes share."""

import asyncio
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tabwright.agent.conversation import Change, Conversation
from tabwright.agent.permissions.guard import Approve, ModelGuard
from tabwright.agent.permissions.scope import Scope
from tabwright.agent.toolbox import Toolbox
from tabwright.errors import TabwrightError
from tabwright.events import Event
from tabwright.store.database import Database
from tabwright.store.grants import GrantStore
from tabwright.store.history import Heading, History
from tabwright.store.runs import Runs
from tabwright.store.settings import Mode
from tabwright.store.table_runs import TableRuns
from tabwright.tools.services import Services

MAX_IDLE = 20  # others are read from the history again when they are opened


class Conversations:
    def __init__(self, services: Services, toolbox: Toolbox) -> None:
        self._services, self._toolbox = services, toolbox
        self._database = Database(services.paths)
        self.history, self.grants = History(self._database), GrantStore(self._database)
        self.runs, self.table_runs = Runs(self._database), TableRuns(self._database)
        self.loaded: dict[str, Conversation] = {}
        self.listeners: list[Callable[[Conversation, Event], None]] = []
        self.watchers: list[Callable[[Conversation, Change], None]] = []
        self.sequence = 0  # counts the events and changes of them all, so unloading one doesn't restart it
        self._empty: dict[str, Heading] = {}  # unloaded before their first message, and so in no history
        self._others_writes = 0

    def new(self, mode: Mode | None = None, title: str = "") -> Conversation:
        """It enters the history with its first message."""
        return self._load(Heading(uuid.uuid4().hex, title, mode or self._services.config.settings.permissions.mode))

    def get(self, conversation_id: str) -> Conversation:
        if conversation := self.loaded.pop(conversation_id, None):
            self.loaded[conversation_id] = conversation
            return conversation
        if conversation_id in self._empty:
            return self._load(self._empty.pop(conversation_id))
        conversation = self._load(self.history.heading(conversation_id))
        conversation.refresh()
        return conversation

    def latest_chat(self) -> Conversation | None:
        """The newest that holds more than the receipts of a table or of an MCP client."""
        for heading in self.history.newest():
            if (conversation := self.get(heading.id)).agent.transcript.messages or conversation.agent.transcript.queue:
                return conversation
        return None

    async def delete(self, conversation_ids: Sequence[str]) -> None:
        """A table's run goes with its rows."""
        conversation_ids = [*conversation_ids, *self.table_runs.rows_of(conversation_ids)]
        while running := [self.loaded[one] for one in conversation_ids if self._is_running(one)]:
            await running[0].stop()
        self.history.delete(conversation_ids)
        for conversation_id in conversation_ids:
            (self._services.paths.private("locks") / f"{conversation_id}.lock").unlink(missing_ok=True)
            if conversation := self.loaded.get(conversation_id):
                self._forget(conversation)

    async def delete_expired(self) -> None:
        if (days := self._services.config.settings.history.keep_days) and (expired := self.history.older_than(days)):
            await self.delete([one for one in expired if not self._is_running(one)])

    def follow_others(self) -> bool:
        """Takes in what other processes have done to the open conversations. Tells whether they wrote anything."""
        before, self._others_writes = self._others_writes, self._database.others_writes()
        have_written = self._others_writes != before
        for conversation in list(self.loaded.values()):
            if have_written or conversation.runs_elsewhere:  # a process that dies writes nothing
                try:
                    conversation.refresh()
                except TabwrightError as error:
                    if error.code != "not_found":
                        raise
                    self._forget(conversation)
        return have_written

    def outside(self, client: str) -> Conversation:
        """Where another program's approvals are shown. It is never stored."""
        conversation_id = uuid.uuid5(uuid.NAMESPACE_OID, client).hex
        if conversation_id not in self.loaded:
            self._load(Heading(conversation_id, client, "ask")).journal.is_kept = False
        return self.loaded[conversation_id]

    @contextmanager
    def unstored(self) -> Iterator[Conversation]:
        """One that never enters the history, and whose grants end with it."""
        conversation = self.new()
        conversation.journal.is_kept = False
        try:
            yield conversation
        finally:
            self.loaded.pop(conversation.id, None)
            self.grants.revoke_all_of(conversation.id)

    @contextmanager
    def outside_guard(self, approve: Approve | None) -> Iterator[ModelGuard]:
        """For a conversation that another program holds, such as an MCP client. Its grants end with it."""
        config = self._services.config
        scope = Scope(uuid.uuid4().hex, config.settings.permissions.mode, config, self.grants)
        try:
            yield ModelGuard(scope, approve)
        finally:
            self.grants.revoke_all_of(scope.conversation)

    async def aclose(self) -> None:
        await asyncio.gather(*(conversation.aclose() for conversation in self.loaded.values()))
        self._database.close()

    def _is_running(self, conversation_id: str) -> bool:
        return conversation_id in self.loaded and self.loaded[conversation_id].running

    def _forget(self, conversation: Conversation) -> None:
        del self.loaded[conversation.id]
        conversation.on_change("deleted")

    def _load(self, heading: Heading) -> Conversation:
        def tell(event: Event) -> None:
            self.sequence += 1
            for listener in self.listeners:
                listener(conversation, event)

        def tell_change(change: Change) -> None:
            self.sequence += 1
            for watcher in self.watchers:
                watcher(conversation, change)

        for idle in [one for one in self.loaded.values() if one.can_unload][:-MAX_IDLE]:
            del self.loaded[idle.id]
            if idle.journal.is_kept and not idle.journal.heading.updated:
                self._empty[idle.id] = idle.journal.heading
        conversation = Conversation(self._services, self._toolbox, self.history, self.grants, heading)
        conversation.listeners.append(tell)
        conversation.on_change = tell_change
        self.loaded[heading.id] = conversation
        return conversation
