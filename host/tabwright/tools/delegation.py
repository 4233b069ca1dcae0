"""Starting a sub-agent. The loop that runs it comes with the caller."""

import textwrap
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.tools.context import Context, Delegation
from tabwright.tools.definition import Card, Touches, Users, tool
from tabwright.tools.plan import Effect
from tabwright.tools.traits import Traits


class StartAgent(Struct):
    prompt: Annotated[str, Meta(min_length=1, description="The whole job: it sees nothing else")]
    description: Annotated[str, Meta(description="A few words, for the user")] = ""
    type: Literal["researcher", "page_operator", "general"] = "general"
    tab_id: int | None = None


@tool(
    Effect.NONE,
    users=Users.MAIN_AGENT,
    touches=lambda arguments: Touches(tab=arguments.tab_id),
    replayed=False,
    card=Card("agent", ["description", "prompt"], has_steps=True),
    timeout_secs=None,
    traits=Traits(calls_tools="agent", reading="result", text="prompt"),
    summary="A sub-agent for part of a large job. It sees only prompt",
)
async def agent(arguments: StartAgent, context: Context) -> dict[str, str]:
    """Give a job to a sub-agent and get its answer. Several can run at once. A researcher only searches and reads;
    a page_operator works tabs."""
    if context.caller.delegate is None:
        raise TabwrightError("unavailable", phrase("no_sub_agent_here"))
    description = arguments.description or textwrap.shorten(arguments.prompt[:200], 60, placeholder="…")
    job = Delegation(arguments.prompt, description, arguments.type, arguments.tab_id)
    return {"result": await context.caller.delegate(job, context)}
