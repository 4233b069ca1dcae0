"""The texts in a skill's front matter.

People write these as prose, which strict YAML would cut at ` #` and refuse at `: `. So each field is read by itself,
as YAML if it is quoted or a block, and otherwise as it stands. A mistake in another field then costs nothing.
"""

import re
import textwrap
from collections.abc import Collection
from typing import Any

FIELD = re.compile(r"""^["']?([\w-]+)["']?[ \t]*[:：]""", re.MULTILINE)
COMMENT_LINE = re.compile(r"^#.*\n", re.MULTILINE)
QUOTED_OR_BLOCK = re.compile(r"""\s*(["']|[|>][-+\d]*\s*(#.*)?\n)""")


def texts(front: str, keys: Collection[str]) -> dict[str, str]:
    """Those of `keys` that it has, in whatever letter case, each on one line."""
    if front.lstrip().startswith("{") and isinstance(mapping := _as_yaml(front), dict):
        fields = {key.lower(): value for key, value in mapping.items() if isinstance(value, str)}
    else:
        _, *parts = FIELD.split(textwrap.dedent(COMMENT_LINE.sub("", front)))
        written = zip(map(str.lower, parts[::2]), parts[1::2], strict=True)
        fields = {key: _text(value) for key, value in written if key in keys}
    return {key: " ".join(fields[key].split()) for key in keys if key in fields}


def _text(written: str) -> str:
    if QUOTED_OR_BLOCK.match(written):
        parsed = _as_yaml(f"key: {written}")
        if isinstance(parsed, dict) and isinstance(parsed["key"], str):
            return parsed["key"]
    return written


def _as_yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)  # every value stays text, also "no" and "1.10"
    except (yaml.YAMLError, RecursionError):
        return None
