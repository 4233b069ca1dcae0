"""Running a saved routine, with inputs from the message."""

from msgspec.structs import replace

from tabwright.agent.guided.forms.grounding import dates_in, is_given
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import TEXT, Primer, Schema, Session, one_of, record, shorten
from tabwright.agent.guided.talk import decline
from tabwright.agent.guided.text import estimate_tokens, unique_names
from tabwright.agent.known_routines import known_routines
from tabwright.agent.markdown import literal
from tabwright.errors import TabwrightError
from tabwright.events import Done, Review, ReviewField
from tabwright.phrases import phrase
from tabwright.store.messages import UserMessage
from tabwright.store.routines import Parameter, RoutineFiles
from tabwright.tools.guard import Draft

MAX_OFFERED = 8
MAX_REQUEST_CHARS = 1000
SPARE_TOKENS = 120

PRIMER = Primer(
    'Choose the routine that the request means, or "" if none fits. Give each input its value from the request, or "".',
    [
        (
            "order ink: Colour, Boxes\nlog expense: What, Amount, Receipt no\nRequest: put in 12.50 for the taxi",
            {"routine": "log expense", "inputs": {"What": "taxi", "Amount": "12.50", "Receipt no": ""}},
        )
    ],
)


async def run(request: Request, session: Session) -> Done:
    paths, said = session.agent.services.paths, shorten(request.text, MAX_REQUEST_CHARS)
    known = [one.name for one in known_routines(paths)]
    names = list(dict.fromkeys(one.name for one in request.surroundings.routines if one.name in known)) or known
    offered = {name: _inputs(RoutineFiles(paths).read(name).parameters) for name in names[:MAX_OFFERED]}
    asked = "\n".join([*(f"{name}: {', '.join(inputs)}" for name, inputs in offered.items()), f"Request: {said}"])
    ways = [
        record({"routine": one_of([name]), "inputs": record({k: _schema(one, said) for k, (_, one) in inputs.items()})})
        for name, inputs in offered.items()
    ]
    schema = {"anyOf": [*ways, record({"routine": one_of([""])})]}
    reply = await session.choose(PRIMER, [UserMessage(asked)], schema, SPARE_TOKENS + 3 * estimate_tokens(asked))
    if not (name := reply["routine"]):
        return decline(session, phrase("guided_no_routine"))
    if request.table_file:
        return _report(name, (await session.call("run_routine", name=name, rows=request.table_file)).require(), session)
    inputs = offered[name]
    fields = [_field(label, one, reply["inputs"][label].strip(), said) for label, (_, one) in inputs.items()]
    keys = [key for key, _ in inputs.values()]
    # Each input is planned as given, since the user may correct any.
    planned = {key: field.value or one.default or "" for field, (key, one) in zip(fields, inputs.values(), strict=True)}
    plan = await session.plan("run_routine", name=name, inputs=planned)
    draft = Draft("inputs", name, ["run_routine"], [plan], Review(name, fields=fields))
    try:
        async with session.agent.guard.for_call().review(draft) as reviewed:
            corrections = reviewed.corrections if reviewed else {}
            values = [corrections.get(place, field.value) for place, field in enumerate(fields)]
            if lacking := [
                f"“{one.label}”" for one, text in zip(fields, values, strict=True) if one.is_required and not text
            ]:
                return session.give_up(phrase("guided_needs_values", fields=", ".join(lacking)))
            given = {key: value for key, value in zip(keys, values, strict=True) if value}
            result = (await session.call("run_routine", name=name, inputs=given)).require()
    except TabwrightError as error:
        return session.give_up(error.phrase)
    return _report(name, result, session)


def _field(label: str, parameter: Parameter, value: str, said: str) -> ReviewField:
    """It is required, since the recorded value may be another person's. A remembered detail is the user's own."""
    if parameter.control in ("text", "lines") and not is_given(value, said, is_prose=parameter.control == "lines"):
        value = ""
    if parameter.control == "box":
        return ReviewField(label, value or parameter.default or "false", editor="box")
    field = ReviewField(label, value, editor="text", is_required=not parameter.detail)
    if parameter.control == "choice" and parameter.options:
        return replace(field, editor="choice", options=parameter.options)
    return replace(field, editor="lines") if parameter.control == "lines" else field


def _inputs(parameters: dict[str, Parameter]) -> dict[str, tuple[str, Parameter]]:
    """By their labels. A secret comes from the keyring."""
    open_ones = [(key, one) for key, one in parameters.items() if not one.secret and not one.composed]
    return dict(zip(unique_names(one.label or key for key, one in open_ones), open_ones, strict=True))


def _schema(parameter: Parameter, said: str) -> Schema:
    options = {"choice": parameter.options, "box": ["true", "false"], "date": dates_in(said)}.get(parameter.control)
    return one_of([*options, ""]) if options else TEXT


def _report(name: str, result: dict[str, str], session: Session) -> Done:
    details = [literal(text) for text in (result.get("said", ""), *result.get("kept", ()))]
    if result["outcome"] == "succeeded":
        return session.say(phrase("guided_routine_done", name=name), *details)
    return session.give_up(phrase("guided_routine_not_done", name=name), literal(result["message"]), *details)
