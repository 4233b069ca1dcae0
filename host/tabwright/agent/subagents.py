"""Sub-agents: the same loop, on a context and a tool set of their own, under the parent's permissions."""

import asyncio
from dataclasses import replace

from tabwright.agent.agent import Agent
from tabwright.agent.compaction import Window
from tabwright.agent.drivers import run_agent
from tabwright.agent.prompts import SUB_AGENT, with_surroundings
from tabwright.agent.transcript import Transcript
from tabwright.errors import TabwrightError, as_known
from tabwright.events import Done, Event, Failed, SubAgentEvent
from tabwright.phrases import phrase
from tabwright.store.messages import AssistantMessage, ToolMessage, UserMessage
from tabwright.tools.context import Caller, Context, Delegation
from tabwright.tools.definition import Users

TIMEOUT_SECS = 600
PARTIAL_RESULTS = 3
PARTIAL_LENGTH = 2000
ROLES = {"researcher": Users.RESEARCHER, "page_operator": Users.PAGE_OPERATOR, "general": Users.GENERAL}


class SubAgents:
    def __init__(self, parent: Agent) -> None:
        self._parent = parent
        self._running: dict[str, asyncio.Task[Done]] = {}

    def stop(self, agent_id: str) -> None:
        if task := self._running.get(agent_id):
            task.cancel()

    async def run(self, job: Delegation, context: Context) -> str:
        def emit(event: Event) -> None:
            context.caller.emit(SubAgentEvent(context.call_id, job.description, event))

        tab_id = context.caller.default_tab if job.tab_id is None else job.tab_id
        caller = Caller(emit, default_tab=tab_id, pinned=job.tab_id is not None, parent=context)
        caller.read_only, caller.relay = job.type == "researcher", context.caller.relay
        caller.accepted_questions, caller.before_execute = (
            context.caller.accepted_questions,
            context.caller.before_execute,
        )
        agent = replace(
            self._parent,
            transcript=Transcript(),
            caller=caller,
            role=ROLES[job.type],
            extra_prompt=SUB_AGENT,
            window=Window(),
            record=context.caller.inner_steps.get(context.call_id, []).append,
        )
        tab = None if job.tab_id is None else {"id": job.tab_id}
        agent.transcript.enqueue(UserMessage(with_surroundings(job.prompt, tab, [], [])))
        task = self._running[context.call_id] = asyncio.create_task(run_agent(agent))
        ending: Done | Failed = Done("", "stopped")
        try:
            async with asyncio.timeout(context.timeout(TIMEOUT_SECS)) as context.deadline:
                ending = await task
            cause: str = ending.reason
        except TimeoutError:
            ending, cause = Failed.of(TabwrightError("timeout", phrase("sub_agent_timeout"))), "time limit"
        except asyncio.CancelledError:
            if (this := asyncio.current_task()) and this.cancelling():
                raise
            cause = "stopped by the user"
        except Exception as error:
            known = as_known(error).with_texts(self._parent.services.secrets.redact)
            ending, cause = Failed.of(known), known.message
            if not any(isinstance(one, ToolMessage) for one in agent.transcript.messages):
                raise known from error
        finally:
            del self._running[context.call_id]
            emit(ending)
        return ending.text if isinstance(ending, Done) and cause == "finished" else _so_far(agent.transcript, cause)


def _so_far(transcript: Transcript, cause: str) -> str:
    said = [one.text for one in transcript.messages if isinstance(one, AssistantMessage) and one.text]
    results = [one for one in transcript.messages if isinstance(one, ToolMessage)][-PARTIAL_RESULTS:]
    seen = [f"Result of {one.name}: {one.content[:PARTIAL_LENGTH]}" for one in results]
    return "\n".join([f"Unfinished ({cause.replace('_', ' ')}). What it had so far:", *said, *seen])
