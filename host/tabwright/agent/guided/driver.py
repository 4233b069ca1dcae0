"""The guided driver: find out what is asked, then lead the model through that."""

from dataclasses import replace

from tabwright.agent.agent import Agent
from tabwright.agent.guided import answering, grounding, intent, planning, summarising, talk
from tabwright.agent.guided.job import Job
from tabwright.agent.guided.request import Request, request_in
from tabwright.agent.guided.session import OutOfSteps, Session, Steered, shorten
from tabwright.agent.guided.sources import search_results, sources_of
from tabwright.agent.guided.wording import Wording
from tabwright.agent.markdown import literal
from tabwright.agent.prompts import Surroundings, TabRef, standing_instructions
from tabwright.errors import TabwrightError
from tabwright.events import Done
from tabwright.models.base import Model, ModelInfo
from tabwright.phrases import phrase
from tabwright.store.messages import UserMessage

MAX_KEPT_RESULT_CHARS = 4000  # only a model that the user turns to later reads the transcript's results
MAX_QUERY_CHARS = 200


class GuidedDriver:
    def __init__(self, agent: Agent, model: Model, info: ModelInfo) -> None:
        self._agent, self._session = agent, Session(agent, model, info)
        self._instructions = standing_instructions(agent.services.config.settings.agent.instructions)

    async def run(self) -> Done:
        agent, transcript = self._agent, self._agent.transcript
        # Not `enabled`, which waits for MCP servers. A guided run calls none.
        known = await agent.toolbox.all()
        agent.caller.tool_names = [
            name for name, tool in known.items() if agent.role in tool.users and agent.toolbox.is_enabled(name)
        ]
        agent.max_result_length = MAX_KEPT_RESULT_CHARS
        messages = 0
        while True:
            messages += sum(not one.from_host for one in transcript.queue)
            transcript.deliver()
            request = request_in(transcript.messages, steered=max(messages - 1, 0))
            # The user may have written again from another tab, or the host restarted.
            if (current := request.surroundings.current) and (messages > 1 or agent.caller.default_tab is None):
                agent.caller.turn_to(current.id)
            messages = max(messages, 1)
            self._session.wording = Wording.for_text(request.text)
            try:
                done = await self._carry_out(request, await intent.intent_of(request, self._session))
            except Steered:
                continue
            except OutOfSteps as limit:
                return Done("", limit.reason)
            if not transcript.queue:
                return done
            messages = 0

    async def warm(self, draft: UserMessage | None) -> None:
        model, emit = self._session.model, self._agent.caller.emit
        spoken = (answering.PRIMER, talk.PRIMER, summarising.PRIMER)
        await model.warm(intent.PRIMER.prompt(), emit)
        await self._agent.services.ranker.warm()
        for primer in spoken:
            await model.warm(primer.following(self._instructions).prompt(), emit)
        for primer in (planning.PRIMER, grounding.PRIMER):
            await model.warm(primer.prompt(), emit)
        if draft:
            request = request_in([*self._agent.transcript.messages, draft])
            await model.warm(intent.PRIMER.prompt([intent.question(request)]), emit)

    async def _carry_out(self, request: Request, wanted: intent.Intent) -> Done:
        session, tab_id = self._session, self._agent.caller.default_tab
        self._agent.caller.lists_controls = wanted.kind == "act"
        match wanted.kind:
            case "talk":
                return await talk.talk(request, session, self._instructions)
            case "search":
                query = wanted.query.strip() or shorten(request.text, MAX_QUERY_CHARS)
                sources = await search_results(query, session)
                return await answering.answer(request, sources, session, self._instructions, query=query)
            case "open":
                return await self._open(request)
            case "act" if intent.names_other_place(request):
                return await self._open(request)
            case "act" if not request.text:
                raise TabwrightError("unavailable", phrase("small_model_cannot_take_over"))
            case "act" if tab_id is not None:
                return await Job(request, tab_id, session, self._instructions).run()
            case "read" if sources := await sources_of(request, session):
                return await answering.answer(request, sources, session, self._instructions)
            case "summary" if sources := await sources_of(request, session, given_first=True):
                return await summarising.summarise(request, sources, session, self._instructions)
        return session.say(session.wording.no_page)

    async def _open(self, request: Request) -> Done:
        """Opens the address, and then does what else the message asks there."""
        session = self._session
        address = intent.address_in(request.text, bare=True) or ""
        tab = (await session.call("open_tab", url=address)).require()
        if intent.asks_more_than_opening(request.text.replace(address, " ")):
            opened = Surroundings(TabRef(tab["id"], tab["title"], tab["url"]))
            there = replace(request, text=request.text.replace(address, " this page "), surroundings=opened)
            wanted = await intent.intent_of(there, session)
            if wanted.kind in ("read", "summary", "act") and not intent.names_other_place(there):
                return await self._carry_out(there, wanted)
            return session.say(session.wording.opened.format(url=literal(tab["url"])), "unfinished")
        return session.say(session.wording.opened.format(url=literal(tab["url"])))
