"""The conversations that this process has open, over the history that all processes share."""

import asyncio
import itertools
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tabwright.agent.conversation import Conversation
from tabwright.agent.permissions.guard import Approve, ModelGuard
from tabwright.agent.permissions.scope import Scope
from tabwright.agent.toolbox import Toolbox
from tabwright.errors import TabwrightError
from tabwright.events import Done, Event, UserSaid
from tabwright.store.database import Database
from tabwright.store.entries import Entry, Shown
from tabwright.store.grants import GrantStore
from tabwright.store.history import Heading, History
from tabwright.store.routines import Runs
from tabwright.store.settings import Mode
from tabwright.tools.services import Services

MAX_IDLE = 20  # others are read from the history again when they are opened


class Conversations:
    def __init__(self, services: Services, toolbox: Toolbox) -> None:
        self._services, self._toolbox = services, toolbox
        self._database = Database(services.paths)
        self.history, self.grants = History(self._database), GrantStore(self._database)
        self.runs = Runs(self._database)
        self.loaded: dict[str, Conversation] = {}
        self.listeners: list[Callable[[Conversation, Event], None]] = []

    def new(self, mode: Mode | None = None, title: str = "") -> Conversation:
        """It enters the history with its first message."""
        return self._load(Heading(uuid.uuid4().hex, title, mode or self._services.config.settings.permissions.mode))

    def get(self, conversation_id: str) -> Conversation:
        if conversation := self.loaded.pop(conversation_id, None):
            self.loaded[conversation_id] = conversation
            return conversation
        conversation = self._load(self.history.heading(conversation_id))
        conversation.refresh()
        return conversation

    def branch(self, conversation_id: str, before_message: str) -> Conversation:
        """A copy up to one of the user's messages. The original stays whole, and grants are not copied."""
        original = self.get(conversation_id)
        entries = original.journal.entries()
        kept = list(itertools.takewhile(lambda entry: not _is_message(entry, before_message), entries))
        if len(kept) == len(entries):
            raise TabwrightError("not_found", "That message is not in this conversation.")
        if not kept:
            return self.new(original.scope.mode)
        heading = Heading(uuid.uuid4().hex, original.journal.heading.title, original.scope.mode)
        self.history.append(heading, kept, " ".join([heading.title, *_texts(kept)]))
        return self.get(heading.id)

    async def delete(self, conversation_ids: Sequence[str]) -> None:
        for conversation_id in conversation_ids:
            if conversation := self.loaded.pop(conversation_id, None):
                await conversation.stop()
            (self._services.paths.private("locks") / f"{conversation_id}.lock").unlink(missing_ok=True)
        self.history.delete(conversation_ids)

    async def delete_expired(self) -> None:
        if (days := self._services.config.settings.history.keep_days) and (expired := self.history.older_than(days)):
            await self.delete([one for one in expired if one not in self.loaded or not self.loaded[one].running])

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

    def _load(self, heading: Heading) -> Conversation:
        def tell(event: Event) -> None:
            for listener in self.listeners:
                listener(conversation, event)

        for idle in [one for one in self.loaded.values() if one.can_unload][:-MAX_IDLE]:
            del self.loaded[idle.id]
        conversation = Conversation(self._services, self._toolbox, self.history, self.grants, heading)
        conversation.listeners.append(tell)
        self.loaded[heading.id] = conversation
        return conversation


def _is_message(entry: Entry, message_id: str) -> bool:
    return isinstance(entry, Shown) and isinstance(entry.event, UserSaid) and entry.event.id == message_id


def _texts(entries: Sequence[Entry]) -> list[str]:
    return [one.event.text for one in entries if isinstance(one, Shown) and isinstance(one.event, UserSaid | Done)]
