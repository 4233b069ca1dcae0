"""Answering a question about a text of any length."""

from tabwright.errors import TabwrightError
from tabwright.events import Emit
from tabwright.models.base import Model


async def summarise(model: Model, text: str, question: str, emit: Emit) -> str:
    raise TabwrightError("unavailable", "No model adapter is built yet.")
