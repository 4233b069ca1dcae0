"""The guided driver: find out what is asked, then lead the model through that."""

from dataclasses import replace

from tabwright.agent.agent import Agent
from tabwright.agent.guided import answering, checking, intent, searching, summarising, talk
from tabwright.agent.guided.forms import boxes, choosing
from tabwright.agent.guided.forms.job import Job
from tabwright.agent.guided.glance import View, view_of
from tabwright.agent.guided.powers import comparing, rewriting, routines, saving, table_questions, tabs, watching
from tabwright.agent.guided.request import Request, request_in
from tabwright.agent.guided.session import OutOfSteps, Session, Steered
from tabwright.agent.guided.sources import sources_of
from tabwright.agent.guided.text import address_in, language_of, words_in
from tabwright.agent.prompts import Surroundings, TabRef, standing_instructions
from tabwright.errors import TabwrightError
from tabwright.events import Done
from tabwright.models.base import Model, ModelInfo
from tabwright.phrases import phrase
from tabwright.store.messages import UserMessage

MAX_KEPT_RESULT_CHARS = 4000  # only a model that the user turns to later reads the transcript's results
MIN_FURTHER_WORDS = 4  # beside an address, fewer only ask to open it


class GuidedDriver:
    def __init__(self, agent: Agent, model: Model, info: ModelInfo) -> None:
        self._agent, self._session = agent, Session(agent, model, info)
        self._instructions = standing_instructions(agent.services.config.settings.agent.instructions)

    async def run(self) -> Done:
        agent = self._agent
        # Not `enabled`, which waits for MCP servers. A guided run calls none.
        known = await agent.toolbox.all()
        agent.caller.tool_names = [
            name for name, tool in known.items() if agent.role in tool.users and agent.toolbox.is_enabled(name)
        ]
        agent.max_result_length = MAX_KEPT_RESULT_CHARS
        with agent.guard.reviewing_forms():
            return await self._each_message()

    async def warm(self, draft: UserMessage | None) -> None:
        """The rarer questions' starts are read when they are first needed."""
        model, emit = self._session.model, self._agent.caller.emit
        await model.warm(intent.PRIMER.prompt(), emit)
        await self._agent.services.ranker.warm()
        for primer in (answering.PRIMER, talk.PRIMER, summarising.PRIMER):
            await model.warm(primer.following(self._instructions).prompt(), emit)
        for primer in (checking.PRIMER, choosing.PRIMER, boxes.PRIMER, table_questions.PRIMER):
            await model.warm(primer.prompt(), emit)
        if draft:
            request = request_in([*self._agent.transcript.messages, draft])
            await model.warm(intent.PRIMER.prompt([intent.question(request)]), emit)

    async def _each_message(self) -> Done:
        agent, transcript = self._agent, self._agent.transcript
        messages = 0
        while True:
            messages += sum(not one.from_host for one in transcript.queue)
            transcript.deliver()
            request = request_in(transcript.messages, steered=max(messages - 1, 0))
            # The user may have written again from another tab, or the host restarted.
            if (current := request.surroundings.current) and (messages > 1 or agent.caller.default_tab is None):
                agent.caller.turn_to(current.id)
            messages = max(messages, 1)
            self._session.language = language_of(request.text)
            try:
                done = await self._carry_out(request)
            except Steered:
                continue
            except OutOfSteps as limit:
                return Done("", limit.reason)
            if not transcript.queue:
                return done
            messages = 0

    async def _carry_out(self, request: Request) -> Done:
        session = self._session
        view = await view_of(session)
        wanted = await intent.intent_of(request, view, session)
        kind, request = wanted.kind, wanted.request
        self._agent.caller.wants_data = kind in ("fill", "click", "lookup", "calculate")
        match kind:
            case "chat":
                return await talk.talk(request, session, self._instructions)
            case "impossible" if request.is_job:
                raise TabwrightError("unavailable", phrase("small_model_cannot_take_over"))
            case "impossible":
                return talk.decline(session)
            case "unclear":
                return session.give_up(phrase("guided_unclear"))
            case "google":
                return await searching.search(wanted, view, session, self._instructions)
            case "open":
                return await self._open(request)
            case "tabs":
                return await tabs.tidy(request, session)
            case "routine":
                return await routines.run(request, session)
        return await self._on_sources(kind, request, view) or session.give_up(phrase("guided_no_page"))

    async def _on_sources(self, kind: intent.Kind, request: Request, view: View) -> Done | None:
        """None if there is nothing to work on."""
        session, instructions, tab_id = self._session, self._instructions, self._agent.caller.default_tab
        if kind == "translate":
            return await rewriting.rewrite(request, view, session, instructions)
        if kind == "summary":
            sources = await sources_of(request, session, given_first=True)
            return await summarising.summarise(request, sources, session, instructions) if sources else None
        if kind in ("question", "calculate"):
            is_about_tabs = bool(request.surroundings.attached) and not request.table_file
            if kind == "calculate" and not is_about_tabs and (done := await table_questions.answer(request, session)):
                return done
            self._agent.caller.wants_data = False
            if not (sources := await sources_of(request, session)):
                return None
            if is_about_tabs and (done := await comparing.compare(request, sources, session, instructions)):
                return done
            may_compute = kind == "question" and len(sources) == 1 and view.has_long_table
            if may_compute and await answering.is_about_rows(request, sources[0], session):
                self._agent.caller.wants_data = True
                if done := await table_questions.answer(request, session):
                    return done
            return await answering.answer(request, sources, session, instructions)
        if tab_id is None:
            return None
        if kind == "save":
            return await saving.save(request, view, session)
        if kind == "watch":
            return await watching.watch(request, view, session)
        return await Job(request, tab_id, session, instructions).run(kind)

    async def _open(self, request: Request) -> Done:
        """Opens the address, and then does what else the message asks there."""
        session = self._session
        address = address_in(request.text, bare=True) or ""
        tab = (await session.call("open_tab", url=address, read=False)).require()
        rest = request.text.replace(address, "…")
        if len(words_in(rest)) < MIN_FURTHER_WORDS or "id" not in tab or not await talk.asks_for_more(rest, session):
            return session.say(phrase("guided_opened", url=tab["url"]))
        opened = Surroundings(TabRef(tab["id"], tab["title"], tab["url"]))
        return await self._carry_out(replace(request, text=rest, surroundings=opened))
