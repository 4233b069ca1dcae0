"""Reading a skill's folder."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabwright.errors import TabwrightError

MAX_TEXT_BYTES = 1_000_000
MANIFESTS = ("skill.md", "skill.cat.md")
KNOWN_GRANTS = ("CAT.agent.opfs", "none")
SCRIPT_KINDS = (".js", ".wasm", ".py", ".sh")
SKILL_SCRIPT_SECS = 300
NAME = re.compile(r"\w[\w .-]{0,62}\w|\w")
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)?(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
PARAMETER = re.compile(r"(\w+)\s+(string|number|boolean)(?:\[([^\]]*)\])?\s*(\[required\])?\s*(.*)")


@dataclass
class Script:
    file: Path
    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}, "required": []})
    grants: list[str] = field(default_factory=list)
    timeout_secs: float = SKILL_SCRIPT_SECS
    lacking: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Skill:
    folder: Path
    name: str
    description: str
    instructions: str

    def scripts(self) -> list[Script]:
        return [_script(file) for file in self._files("scripts").values() if file.suffix.lower() in SCRIPT_KINDS]

    def references(self) -> dict[str, Path]:
        return self._files("references")

    def warnings(self) -> list[str]:
        return [f"{one.name} asks for {need}, which Tabwright lacks." for one in self.scripts() for need in one.lacking]

    def _files(self, part: str) -> dict[str, Path]:
        folder = self.folder / part
        inside = (file for file in sorted(folder.rglob("*")) if file.resolve().is_relative_to(self.folder.resolve()))
        return {file.relative_to(folder).as_posix(): file for file in inside if file.is_file() and file.name[0] != "."}


def manifest_in(folder: Path) -> Path | None:
    return next((file for file in sorted(folder.iterdir()) if file.name.lower() in MANIFESTS), None)


def read_skill(folder: Path) -> Skill:
    import yaml

    if not (file := manifest_in(folder)):
        raise TabwrightError("invalid_skill", f"{folder.name} holds no SKILL.md.")

    def broken(cause: str) -> TabwrightError:
        return TabwrightError("invalid_skill", f"{folder.name}/{file.name} can't be used: {cause}.")

    if not (front := FRONT_MATTER.match(text := read_text(file))):
        raise broken("line 1 must begin YAML front matter, between two lines of ---, with name and description")
    first_line = text.count("\n", 0, max(front.start(1), 0)) + 1
    try:
        fields = yaml.load(front[1] or "", yaml.BaseLoader)  # every value stays text, also "no" and "1.10"
    except (yaml.YAMLError, RecursionError) as error:
        line = first_line + getattr(getattr(error, "problem_mark", None), "line", 0)
        problem = getattr(error, "problem", "it can't be read")
        raise broken(f"line {line} is not YAML ({problem}); put a value that holds a colon in quotes") from None
    fields = {key.lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}
    for key in ("name", "description"):
        if not isinstance(fields.get(key), str) or not fields[key].strip():
            raise broken(f"the front matter from line {first_line} needs a {key}")
    if not NAME.fullmatch(name := fields["name"].strip()):
        raise broken(f"the name in the front matter from line {first_line} must be up to 64 letters, digits and dashes")
    return Skill(folder, name, " ".join(fields["description"].split()), text[front.end() :].strip())


def read_text(file: Path) -> str:
    if file.stat().st_size > MAX_TEXT_BYTES:
        raise TabwrightError("too_large", f"{file.name} is larger than {MAX_TEXT_BYTES:,} bytes.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TabwrightError("invalid_skill", f"Line {line} of {file.name} is not UTF-8. Save it as UTF-8.") from None


def _script(file: Path) -> Script:
    if file.suffix.lower() != ".js":
        return Script(file, file.name)
    script = Script(file, file.stem)
    header = read_text(file).partition("==SkillScript==")[2].partition("==/SkillScript==")[0]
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
            script.lacking.append(f"@{key} {value}")
    return script
