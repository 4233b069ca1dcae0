"""Reading a skill's folder."""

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

    def files(self) -> dict[str, Path]:
        """By their paths in the skill. Hidden ones, and links that lead out of it, are left out."""
        root = self.folder.resolve()
        named = {file.relative_to(self.folder).as_posix(): file for file in sorted(self.folder.rglob("*"))}
        return {
            path: file
            for path, file in named.items()
            if "/." not in f"/{path}" and file.is_file() and file.resolve().is_relative_to(root)
        }

    def scripts(self) -> list[Script]:
        """Wherever they are, but JavaScript outside `scripts/` is more likely a template than a SkillScript."""
        scripts = []
        for path, file in self.files().items():
            kind, is_in_place = file.suffix.lower(), path.startswith("scripts/")
            if kind == ".js" and is_in_place:
                scripts.append(_skill_script(file, path))
            elif kind in PROGRAM_KINDS and file.name != "__init__.py":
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
    fields = front_matter.texts(front[1] or "", ("name", "description"))
    for key in ("name", "description"):
        if not fields.get(key):
            raise TabwrightError("invalid_skill", phrase("skill_lacks_field", file=shown, line=first_line, key=key))
    # A name can't hold `#`, so there it does begin a comment.
    if not NAME.fullmatch(name := fields["name"].partition(" #")[0].strip()):
        raise TabwrightError("invalid_skill", phrase("skill_bad_name", file=shown, line=first_line))
    return Skill(folder, name, fields["description"], text[front.end() :].strip())


def read_text(file: Path) -> str:
    return read_text_file(file, "invalid_skill", MAX_TEXT_BYTES)


def _skill_script(file: Path, path: str) -> Script:
    script = Script(file, path, file.stem)
    try:
        header = read_text(file).partition("==SkillScript==")[2].partition("==/SkillScript==")[0]
    except TabwrightError as error:
        script.warnings.append(error.phrase)
        return script
    for key, value in re.findall(r"^[ \t]*//[ \t]*@(\w+)[ \t]+(.*\S)", header, re.MULTILINE):
        if key in ("name", "description"):
            setattr(script, key, value)
        elif key == "timeout" and value.isdecimal():
            script.timeout_secs = int(value) or SKILL_SCRIPT_SECS
        elif key == "param" and (parameter := PARAMETER.match(value)):
            name, kind, choices, required, description = parameter.groups()
            options = {"enum": [one.strip() for one in choices.split(",")]} if choices and kind == "string" else {}
            script.parameters["properties"][name] = {"type": kind, "description": description} | options
            if required:
                script.parameters["required"].append(name)
        elif key == "grant" and value in KNOWN_GRANTS:
            script.grants.append(value)
        elif key in ("grant", "require", "param"):
            script.warnings.append(phrase("skill_unsupported_request", script=script.name, request=f"@{key} {value}"))
    return script
