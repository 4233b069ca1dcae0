"""The log. It rotates, and takes only Tabwright's own lines, since libraries log URLs, keys and content."""

import logging
from logging.handlers import RotatingFileHandler

from tabwright.store.paths import Paths, private_folder

MAX_BYTES = 1_000_000
OLD_FILES = 3


def start_log(paths: Paths) -> None:
    file = private_folder(paths.logs) / "tabwright.log"
    handler = RotatingFileHandler(file, maxBytes=MAX_BYTES, backupCount=OLD_FILES, encoding="utf-8", delay=True)
    handler.addFilter(logging.Filter("tabwright"))
    logging.basicConfig(format="%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s", handlers=[handler])
    logging.getLogger("tabwright").setLevel(logging.INFO)
    logging.raiseExceptions = False  # a full disk
