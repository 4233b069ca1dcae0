"""The two ways to drive an agent: a large model leads, and a small one is led."""

from typing import Protocol

from tabwright.agent.agent import Agent
from tabwright.agent.loop import FreeLoop
from tabwright.events import Done
from tabwright.store.messages import UserMessage


class Driver(Protocol):
    async def run(self) -> Done:
        """Deals with the queued messages. Stop is a cancellation, which leaves the transcript valid."""

    async def warm(self, draft: UserMessage | None) -> None:
        """Has the model read what it can before the message is sent. Calls no tool."""


async def driver_for(agent: Agent) -> Driver:
    model = await agent.services.models.main()
    info = await model.info(agent.caller.emit)
    if info.small:
        from tabwright.agent.guided.driver import GuidedDriver

        return GuidedDriver(agent, model, info)
    return FreeLoop(agent, model, info)


async def run_agent(agent: Agent) -> Done:
    return await (await driver_for(agent)).run()
