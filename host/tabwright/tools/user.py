"""Asking the user."""

import asyncio
import uuid
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tabwright.errors import TabwrightError
from tabwright.events import Question
from tabwright.phrases import phrase
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, tool
from tabwright.tools.handing_over import changes_by_user, hand_over
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.traits import Traits

TIMEOUT_SECS = 300
MAX_OPTIONS = 100


class AskUser(Struct):
    question: Annotated[str, Meta(min_length=1)]
    options: Annotated[list[str], Meta(max_length=MAX_OPTIONS)] = []
    multiple: Annotated[bool, Meta(description="Several options may be chosen")] = False
    tab_id: Annotated[int, Meta(description="Hand this tab over: for a login, a code or a CAPTCHA")] | None = None


async def _plan(arguments: AskUser, context: Context) -> Plan:
    return Plan(effect=Effect.NONE, hands_over=arguments.tab_id)


@tool(
    Effect.NONE,
    _plan,
    users=Users.MAIN_AGENT,
    touches=lambda arguments: Touches(tab=arguments.tab_id, user=True),
    replayed=False,
    card=Card("question", ["question"]),
    timeout_secs=None,
    when_stopped={"answer": None, "reason": "aborted"},
    traits=Traits(is_users_answer=True),
)
async def ask_user(arguments: AskUser, plan: Plan, context: Context) -> dict[str, Any]:
    """Ask the user and wait for the answer. They may always type their own."""
    if context.caller.ask is None:
        raise TabwrightError("unavailable", phrase("no_user_here"))
    if (tab_id := arguments.tab_id) is not None:
        browser, guard = context.services.browser, context.guard
        answer = await hand_over(browser, guard, context.caller.ask, tab_id, arguments.question)
        return {"answer": answer} | await changes_by_user(browser, guard, tab_id, context.tool_name, may_ask=True)
    several = arguments.multiple and bool(arguments.options)
    try:
        async with asyncio.timeout(context.timeout(TIMEOUT_SECS)):
            answer = await context.caller.ask(
                Question(uuid.uuid4().hex, arguments.question, arguments.options, several), None
            )
    except TimeoutError:
        return {"answer": None, "reason": "timeout"}
    return {"answer": _as_array(answer) if several else answer}


def _as_array(answer: str) -> str:
    try:
        chosen = msgspec.json.decode(answer, type=list[str])
    except msgspec.DecodeError:  # typed instead of chosen
        chosen = [answer]
    return msgspec.json.encode(chosen).decode()
