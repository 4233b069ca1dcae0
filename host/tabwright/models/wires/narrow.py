"""How one server takes a narrow question, as far as its refusals and replies have shown."""

import json
import re
from collections.abc import Collection

from msgspec.structs import replace

from tabwright.models.base import ModelInfo, Prompt, ReplyFormat
from tabwright.models.endpoint import Json
from tabwright.models.failures import BAD_SCHEMA
from tabwright.models.history import fingerprint
from tabwright.models.wires.schemas import simplified
from tabwright.store.messages import Message, UserMessage

THINKING_TOKENS = 4096
INSTRUCTION = "Reply with one JSON object and nothing else. It must fit this JSON Schema:"
# The names that the APIs give to each parameter.
SCHEMA_PARAMETERS = ("response_format", "text", "output_config", "format")
THINKING_PARAMETERS = ("reasoning_effort", "reasoning", "thinking", "think", "chat_template_kwargs")
OTHER_PARAMETERS = ("temperature", "max_tokens", "max_completion_tokens", "max_output_tokens")
# Without these a schema allows more, and still gives the reply its shape.
OPTIONAL_KEYWORDS = ("maxItems", "additionalProperties")
ABOUT_SCHEMA = re.compile(r"schema|response.?format|output_config|\bformat\b|structured.output|json.mode", re.I)
ABOUT_THINKING = re.compile(r"think|reasoning", re.I)


class NarrowDialect:
    def __init__(self) -> None:
        self.refused: set[str] = set()  # parameters and schema keywords
        self.thinks = False  # although it is told not to
        self.effort = "none"  # the least that it takes
        self.ignores_schema = False
        self._refused_schemas: set[str] = set()

    def messages(self, prompt: Prompt) -> list[Message]:
        """The prompt's messages, with the schema as an instruction if the server won't enforce it."""
        if not (prompt.reply and prompt.reply.schema) or (self.schema(prompt.reply) and not self.ignores_schema):
            return prompt.messages
        instruction = f"{INSTRUCTION}\n{json.dumps(prompt.reply.schema, ensure_ascii=False)}"
        *earlier, last = prompt.messages
        if isinstance(last, UserMessage):
            return [*earlier, replace(last, text=f"{last.text}\n\n{instruction}")]
        return [*prompt.messages, UserMessage(instruction)]

    def schema(self, reply: ReplyFormat) -> Json | None:
        """The schema to send as structured output, if any."""
        if not reply.schema or self.refused.intersection(SCHEMA_PARAMETERS):
            return None
        if fingerprint(reply.schema) in self._refused_schemas:
            return None
        return simplified(reply.schema, without=self.refused.intersection(OPTIONAL_KEYWORDS))

    def max_tokens(self, reply: ReplyFormat, model: ModelInfo) -> int:
        """Every API counts thinking towards the cap."""
        return reply.max_tokens + (min(THINKING_TOKENS, model.context_tokens // 4) if self.thinks else 0)

    def accepted(self, parameters: Json) -> Json:
        return {name: value for name, value in parameters.items() if name not in self.refused}

    def adapt(self, complaint: str, reply: ReplyFormat, sent: Json) -> bool:
        """Learns from a refusal. True if it was about a parameter of the narrow question."""
        schema_parameters = [name for name in SCHEMA_PARAMETERS if name in sent]
        # This goes first, because a complaint may quote the schema, whose keys can be any word.
        if schema_parameters and (ABOUT_SCHEMA.search(complaint) or BAD_SCHEMA.search(complaint)):
            if keywords := set(_named(OPTIONAL_KEYWORDS, complaint)) - self.refused:
                self.refused |= keywords
            elif BAD_SCHEMA.search(complaint):
                self._refused_schemas.add(fingerprint(reply.schema))  # one page's odd labels don't spoil the next's
            else:
                self.refused.update(schema_parameters)
            return True
        if self.effort == "none" and "'none'" in complaint and "'low'" in complaint:  # it lists those that it takes
            self.effort, self.thinks = "low", True
            return True
        names = _named([name for name in (*THINKING_PARAMETERS, *OTHER_PARAMETERS) if name in sent], complaint)
        if not names and ABOUT_THINKING.search(complaint):
            names = [name for name in THINKING_PARAMETERS if name in sent]
        self.refused.update(names)
        return bool(names)


def _named(names: Collection[str], complaint: str) -> list[str]:
    return [name for name in names if re.search(rf"\b{name}\b", complaint, re.I)]
