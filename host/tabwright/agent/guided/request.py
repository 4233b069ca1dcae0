"""What the user asked for, as the transcript tells it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tabwright.agent.prompts import Surroundings, without_surroundings
from tabwright.store.messages import AssistantMessage, Image, Message, ToolMessage, UserMessage
from tabwright.tools.schema import parse_arguments

MAX_EXCHANGES = 3
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
UNKNOWN_OUTCOMES = ("aborted", "interrupted", "timeout")


@dataclass(frozen=True)
class Exchange:
    said: str
    answer: str


@dataclass
class Request:
    text: str
    surroundings: Surroundings
    images: list[Image] = field(default_factory=list)
    earlier: list[Exchange] = field(default_factory=list)
    may_have_clicked: bool = False  # for this request, in a run that ended early
    is_job: bool = False  # known without asking the model

    @property
    def table_file(self) -> str | None:
        return next((path for path in self.surroundings.files if path.lower().endswith(TABLE_ENDINGS)), None)


def request_in(messages: Sequence[Message], *, steered: int = 0) -> Request:
    """The last request. The user wrote its last `steered` messages while it was being worked on."""
    positions = [at for at, one in enumerate(messages) if isinstance(one, UserMessage) and _is_request(one)]
    own = positions[-1 - steered :]
    said = [one for at in own if isinstance(one := messages[at], UserMessage)]
    if not said:
        return Request("", Surroundings())
    parts = [without_surroundings(one.text if one.job is None else one.job) for one in said]
    attached = next((around for _, around in reversed(parts) if around.attached or around.files), Surroundings())
    is_job = said[0].job is not None
    return Request(
        text="\n".join(text for text, _ in parts).strip(),
        surroundings=Surroundings(parts[0][1].current, attached.attached, attached.files, parts[0][1].routines),
        images=[image for one in said for image in one.images],
        earlier=[] if is_job else _exchanges(messages[: own[0]])[-MAX_EXCHANGES:],
        may_have_clicked=not is_job and any(map(_may_be_a_click, messages[own[0] :])),
        is_job=is_job,
    )


def _is_request(message: UserMessage) -> bool:
    return not message.from_host or message.job is not None


def _may_be_a_click(message: Message) -> bool:
    if not isinstance(message, ToolMessage) or message.name not in ("click", "press_key"):
        return False
    return not message.is_error or parse_arguments(message.content)["code"] in UNKNOWN_OUTCOMES


def _exchanges(messages: Sequence[Message]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for message in messages:
        if isinstance(message, UserMessage) and not message.from_host:
            exchanges.append(Exchange(without_surroundings(message.text)[0], ""))
        elif isinstance(message, AssistantMessage) and message.text and exchanges:
            exchanges[-1] = Exchange(exchanges[-1].said, message.text)
    return exchanges
