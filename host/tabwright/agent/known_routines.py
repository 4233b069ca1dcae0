"""What a model is told of the user's routines: only of those that fit, and never their recorded values."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from tabwright.agent.permissions.sites import place
from tabwright.agent.prompts import RoutineRef
from tabwright.errors import TabwrightError
from tabwright.ranking.notation import UNSPACED
from tabwright.store.paths import Paths
from tabwright.store.routines import Parameter, Routine, RoutineFiles

MAX_FITTING = 5
MAX_GOAL_CHARS = 200
MAX_REQUEST_CHARS = 2000
MAX_OPTIONS = 10
FEWEST_GOAL_TERMS = 2


def sites_of(routine: Routine) -> list[str]:
    """Those that it may see, and those that its steps open. A shared routine has only the second kind."""
    opened = (place(url) for step in routine.steps if isinstance(url := step.arguments.get("url"), str))
    sites = [*routine.permissions.sites, *(target.site for target in opened)]
    return [site for site in dict.fromkeys(sites) if site != "about:blank"]


def address_of(site: str) -> str:
    return site if "://" in site else f"https://{site}"


def known_routines(paths: Paths) -> list[RoutineRef]:
    return [_described(name, routine) for name, routine in _readable(paths)]


def fitting_routines(paths: Paths, request: str, urls: Sequence[str]) -> list[RoutineRef]:
    """The best first. One fits by a word of its name, by several of its goal, or by the site that the user is on."""
    if not (routines := dict(_readable(paths))):
        return []
    terms_of = _analyser()
    wanted, sites = terms_of(request[:MAX_REQUEST_CHARS]), {place(url).site for url in urls}

    def fit(name: str) -> tuple[float, int, bool]:
        in_name, routine = terms_of(name), routines[name]
        in_goal = len(wanted & terms_of(routine.goal[:MAX_GOAL_CHARS]))
        share = len(wanted & in_name) / len(in_name) if in_name else float(name in request)
        return share, in_goal if in_goal >= FEWEST_GOAL_TERMS else 0, not sites.isdisjoint(sites_of(routine))

    fits = {name: fit(name) for name in routines}
    best = sorted((name for name in fits if any(fits[name])), key=fits.__getitem__, reverse=True)
    return [_described(name, routines[name]) for name in best[:MAX_FITTING]]


def _analyser() -> Callable[[str], set[str]]:
    from tabwright.ranking.terms import Terms

    terms = Terms()
    # A single Chinese character is in too many words to tell anything.
    return lambda text: {term for term in terms.of_query(text) if not re.fullmatch(f"[{UNSPACED}]", term)}


def _readable(paths: Paths) -> Iterator[tuple[str, Routine]]:
    files = RoutineFiles(paths)
    for name in files.names():
        with suppress(TabwrightError):  # the panel says what is wrong with the file
            yield name, files.read(name)


def _described(name: str, routine: Routine) -> RoutineRef:
    inputs = {key: _input_in_words(parameter) for key, parameter in routine.parameters.items()}
    return RoutineRef(name, routine.goal[:MAX_GOAL_CHARS], inputs, routine.schedule)


def _input_in_words(parameter: Parameter) -> str:
    options = "|".join(parameter.options[:MAX_OPTIONS]) + "|…" * (len(parameter.options) > MAX_OPTIONS)
    kinds = {"box": "true|false", "date": "YYYY-MM-DD", "number": "number", "choice": options}
    kind = "secret, usually stored" if parameter.secret else kinds.get(parameter.control)
    return f"{parameter.label} ({kind})".strip() if kind else parameter.label
