"""A stored key goes only to the address or the command that it was stored for."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from tabwright.store.secrets import Secrets


def receiver_at(address: str | None) -> str:
    """Its origin. None stands for a service's own address."""
    try:
        parts = urlsplit((address or "").strip().lower())
    except ValueError:
        return "invalid"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".replace(" ", "") if address else "usual"


async def assign(secret: str, receivers: Sequence[str], secrets: Secrets) -> None:
    """With no receivers, the key goes to the first that uses it."""
    await secrets.write_entry(_entry(secret), " ".join(receivers) or None)


async def claim(secret: str, receivers: Sequence[str], secrets: Secrets) -> None:
    """Assigns a stored key that has no receiver yet."""
    if await secrets.read_entry(secret) and not await secrets.read_entry(_entry(secret)):
        await assign(secret, receivers, secrets)


async def is_withheld(secret: str, receivers: Sequence[str], secrets: Secrets) -> bool:
    """Whether it is kept from any of these."""
    assigned = await secrets.read_entry(_entry(secret))
    return assigned is not None and not set(receivers) <= set(assigned.split())


async def key_for(
    secret: str, receiver: str, secrets: Secrets, intended: Sequence[str] = ()
) -> tuple[str | None, bool]:
    """The key, if there is one for this receiver, and whether one is withheld.

    A key without a receiver becomes that of `intended`, or else of this one. One from the environment has none.
    """
    if not (found := await secrets.find(secret)):
        return None, False
    key, place = found
    if place == "environment":
        return key, False
    await claim(secret, intended or [receiver], secrets)
    return (None, True) if await is_withheld(secret, [receiver], secrets) else (key, False)


def _entry(secret: str) -> str:
    return f"(receiver) {secret}"
