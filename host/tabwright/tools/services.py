"""The long-lived services that tools work with."""

from dataclasses import dataclass

from tabwright.bridge.link import BrowserLink
from tabwright.models.factory import Models
from tabwright.ranking.ranker import Ranker
from tabwright.runtime.factory import Runtimes
from tabwright.store.config import Config
from tabwright.store.paths import Paths
from tabwright.store.secrets import Secrets
from tabwright.tools.routine_access import RoutineAccess
from tabwright.web.client import Web
from tabwright.workspace.files import Workspace


@dataclass(frozen=True)
class Services:
    paths: Paths
    config: Config
    secrets: Secrets
    browser: BrowserLink
    models: Models
    web: Web
    runtimes: Runtimes
    workspace: Workspace
    ranker: Ranker
    routines: RoutineAccess
