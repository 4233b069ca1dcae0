"""Reading a skill's folder."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.plugins import front_matter
from tabwright.store.text_files import read_text_file

MAX_TEXT_BYTES = 1_000_000
MANIFESTS = ("skill.md", "skill.cat.md")
KNOWN_GRANTS = ("CAT.agent.opfs", "none")
PROGRAM_KINDS = (".wasm", ".py", ".sh")
NODE_KINDS = (".js", ".mjs", ".cjs")
DOCUMENT_KINDS = (".md", ".markdown", ".mdx", ".txt", ".rst")
SKILL_SCRIPT_SECS = 300
NAME = re.compile(r"\w[\w .-]{0,62}\w|\w")
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)?(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
PARAMETER = re.compile(r"(\w+)\s+(string|number|boolean)(?:\[([^\]]*)\])?\s*(\[required\])?\s*(.*)")


@dataclass
class Script:
    file: Path
    path: str  # in the skill
    name: str
    is_skill_script: bool = False
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}, "required": []})
    grants: list[str] = field(default_factory=list)
    timeout_secs: float = SKILL_SCRIPT_SECS
    warnings: list[Phrase] = field(default_factory=list)


@dataclass(frozen=True)
class Skill:
    folder: Path
    name: str
    description: str
    instructions: str
    compatibility: str = ""  # what it needs of the machine, in its author's words

    def files(self) -> dict[str, Path]:
        """By their paths in the skill. Hidden ones, packages, and links that lead out of it are left out."""
        root = self.folder.resolve()
        found = []
        for parent, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
            found += [Path(parent, name) for name in names if not name.startswith(".")]
        return {
            file.relative_to(self.folder).as_posix(): file
            for file in sorted(found)
            if file.is_file() and file.resolve().is_relative_to(root)
        }

    def scripts(self) -> list[Script]:
        """Wherever they are, but JavaScript outside `scripts/` is more likely a template than a script."""
        scripts = []
        for path, file in self.files().items():
            kind, is_in_place = file.suffix.lower(), path.startswith("scripts/")
            if kind == ".js" and is_in_place and (skill_script := _skill_script(file, path)):
                scripts.append(skill_script)
            elif (kind in NODE_KINDS and is_in_place) or (kind in PROGRAM_KINDS and file.name != "__init__.py"):
                scripts.append(Script(file, path, path.removeprefix("scripts/")))
        return scripts

    def references(self) -> list[str]:
        """Those in `references/`, then the documents that lie elsewhere. Any other file can be read too."""
        paths = [path for path in self.files() if path.lower() not in MANIFESTS]
        inside = [path.removeprefix("references/") for path in paths if path.startswith("references/")]
        outside = [
            path for path in paths if path.lower().endswith(DOCUMENT_KINDS) and not path.startswith("references/")
        ]
        return inside + [f"./{path}" if path in inside else path for path in outside]

    def file(self, name: str) -> Path | None:
        """By its path, in `references/` first, or else by its bare name if only one file has it."""
        files, wanted = self.files(), name.strip().replace("\\", "/")
        for path in (f"references/{wanted}", wanted.removeprefix("./")):
            if path in files:
                return files[path]
        wanted = wanted.lower().removeprefix("./").removeprefix("references/")
        alike = [path for path, file in files.items() if wanted in (path.lower(), file.name.lower(), file.stem.lower())]
        alike = [path for path in alike if path.startswith("references/")][:1] or alike
        return files[alike[0]] if len(alike) == 1 else None

    def warnings(self) -> list[Phrase]:
        return [warning for script in self.scripts() for warning in script.warnings]


def manifest_in(folder: Path) -> Path | None:
    return next((file for file in sorted(folder.iterdir()) if file.name.lower() in MANIFESTS), None)


def read_skill(folder: Path) -> Skill:
    if not (file := manifest_in(folder)):
        raise TabwrightError("invalid_skill", phrase("skill_no_manifest", folder=folder.name))
    shown = f"{folder.name}/{file.name}"
    try:
        text = read_text(file)
    except TabwrightError as error:
        raise TabwrightError(error.code, phrase("skill_unreadable", folder=folder.name, cause=error.phrase)) from None
    if not (front := FRONT_MATTER.match(text)):
        raise TabwrightError("invalid_skill", phrase("skill_no_front_matter", file=shown))
    first_line = text.count("\n", 0, max(front.start(1), 0)) + 1
    fields = front_matter.texts(front[1] or "", ("name", "description", "compatibility"))
    for key in ("name", "description"):
        if not fields.get(key):
            raise TabwrightError("invalid_skill", phrase("skill_lacks_field", file=shown, line=first_line, key=key))
    # A name can't hold `#`, so there it does begin a comment.
    if not NAME.fullmatch(name := fields["name"].partition(" #")[0].strip()):
        raise TabwrightError("invalid_skill", phrase("skill_bad_name", file=shown, line=first_line))
    return Skill(folder, name, fields["description"], text[front.end() :].strip(), fields.get("compatibility", ""))


def read_text(file: Path) -> str:
    return read_text_file(file, "invalid_skill", MAX_TEXT_BYTES)


def _skill_script(file: Path, path: str) -> Script | None:
    """None for JavaScript without the header, which is meant for Node."""
    script = Script(file, path, file.stem, is_skill_script=True)
    try:
        _, has_header, rest = read_text(file).partition("==SkillScript==")
    except TabwrightError as error:
        script.warnings.append(error.phrase)
        return script
    if not has_header:
        return None
    header = rest.partition("==/SkillScript==")[0]
    for key, value in re.findall(r"^[ \t]*//[ \t]*@(\w+)[ \t]+(.*\S)", header, re.MULTILINE):
        if key in ("name", "description"):
            setattr(script, key, value)
        elif key == "timeout" and value.isdecimal():
            script.timeout_secs = int(value) or SKILL_SCRIPT_SECS
        elif key == "param" and (parameter := PARAMETER.match(value)):
            name, kind, choices, required, description = parameter.groups()
            options = (
                {"enum": [choice.strip() for choice in choices.split(",")]} if choices and kind == "string" else {}
            )
            script.parameters["properties"][name] = {"type": kind, "description": description} | options
            if required:
                script.parameters["required"].append(name)
        elif key == "grant" and value in KNOWN_GRANTS:
            script.grants.append(value)
        elif key in ("grant", "require", "param"):
            script.warnings.append(phrase("skill_unsupported_request", script=script.name, request=f"@{key} {value}"))
    return script
