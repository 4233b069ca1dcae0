"""Reads an application's translations, and finds which of its texts its templates put on buttons and links."""

import gettext
import json
import re
from collections import defaultdict
from contextlib import suppress

MEASURED = "en ar cs da de el es fa fi fr he hi hu id it ja ko nl pl pt ro ru sv th tr uk vi zh".split()  # noqa: SIM905
LEARNT = {*MEASURED, *"bg bn ca et hr lt lv ms nb sk sl sr".split()}  # noqa: SIM905
SOGO_LANGUAGES = {
    "Arabic": "ar",
    "Czech": "cs",
    "Danish": "da",
    "German": "de",
    "Spanish": "es",
    "Finnish": "fi",
    "French": "fr",
    "Hebrew": "he",
    "Hungarian": "hu",
    "Indonesian": "id",
    "Italian": "it",
    "Japanese": "ja",
    "Dutch": "nl",
    "Polish": "pl",
    "Portuguese": "pt",
    "Romanian": "ro",
    "Russian": "ru",
    "Swedish": "sv",
    "Turkish": "tr",
    "Ukrainian": "uk",
    "Chinese": "zh",
    "English": "en",
}
PLACEHOLDER = re.compile(r"<[^>]*>|%\([\w-]+\)\w|%\{\d\}|%(\[\d\]|\d\$)?[sd@]|%\d|\{+[^}]*\}+|\$\d|&\w+;|\([_&]\w\)")
CONTROL = re.compile(r"<(a|button|md-button)\b.{0,700}?</\1>|<input\b[^>]*type=.submit[^>]*>", re.DOTALL)
TRANSLATED = re.compile(
    r"""(?:\btrans(?:late)? |\b_\(|\.Tr |label:value=)(["'])(.+?)\1|\{%-? (?:block)?trans(?:late)? -?%\}(.+?)\{%""",
    re.DOTALL,
)


def plain(text):
    """As it is shown, without placeholders and the marks of access keys."""
    return " ".join(re.sub("[_&](?=\\w)", "", PLACEHOLDER.sub(" ", text)).split())


def translations(folder):
    """For each key, its texts by language. A gettext catalogue's key is its English text."""
    texts = defaultdict(lambda: defaultdict(set))
    for read in (_gettext, _json, _gitea, _roundcube, _sogo):
        for key, locale, text in read(folder):
            language = re.split("[-_@]", locale)[0].lower()
            if language in LEARNT and (language != "en" or locale in ("en", "en-US")) and (text := plain(text)):
                texts[key][language].add(text)
    return {key: _translated(by_language) for key, by_language in texts.items() if "en" in by_language}


def _translated(by_language):
    english = by_language["en"]
    return {language: texts if language == "en" else texts - english for language, texts in by_language.items()}


def controls_in(folder):
    """Each button and link: the key of its first text, its template up to there, and its own markup."""
    for ending in ("html", "tmpl", "wox"):
        for template in folder.rglob(f"*.{ending}"):
            text = template.read_text(errors="replace") if template.is_file() else ""
            for control in CONTROL.finditer(text):
                inner = control[0].partition(">")[2]
                if found := TRANSLATED.search(inner) or TRANSLATED.search(control[0]):
                    yield " ".join((found[2] or found[3]).split()), text[: control.start()], control[0]


def _gettext(folder):
    for file in sorted(folder.rglob("*.mo")):
        locale = file.parents[1].name if file.parent.name == "LC_MESSAGES" else re.sub(r".*-", "", file.stem)
        if re.split("[-_@]", locale)[0] not in LEARNT:
            continue
        with suppress(OSError, ValueError, LookupError), file.open("rb") as opened:
            for key, text in gettext.GNUTranslations(opened)._catalog.items():
                if isinstance(key, str) and 0 < len(english := key.rpartition("\x04")[2]) < 80:
                    # Plone's keys are names, such as label_delete.
                    yield (
                        english,
                        "en",
                        re.sub(r"^(label|button|action|title|heading)_", "", english).replace(
                            "_", " " * (english.islower())
                        ),
                    )
                    if not locale.startswith("en"):
                        yield english, locale, text


def _json(folder):
    def flat(value, path):
        if isinstance(value, dict):
            for name, inner in value.items():
                yield from flat(inner, f"{path}.{name}")
        elif isinstance(value, str) and len(value) < 120:
            yield path, value

    for english in sorted(folder.rglob("en.json")):
        for file in sorted(english.parent.glob("*.json")):
            locale = re.sub(r"(?<=^[a-z]{2})(?=[A-Z]{2}$)", "-", file.stem)
            if re.split("[-_]", locale)[0] in LEARNT and "vendor" not in file.parts:
                for key, text in flat(json.loads(file.read_bytes()), str(english.parent)):
                    yield key, locale, text


def _gitea(folder):
    for file in sorted(folder.rglob("locale_*.ini")):
        section = ""
        for line in file.read_text().splitlines():
            if line.startswith("["):
                section = f"{line.strip('[] ')}."
            elif "=" in line:
                key, _, text = line.partition("=")
                yield section + key.strip(), file.stem.removeprefix("locale_"), text.strip(' "`')


def _roundcube(folder):
    for file in sorted(folder.rglob("labels.inc")):
        for key, text in re.findall(
            r"^\$labels\['(\w+)'\]\s*=\s*'(.*)';", file.read_text(errors="replace"), re.MULTILINE
        ):
            yield key, file.parent.name.replace("_", "-"), text.replace("\\'", "'")


def _sogo(folder):
    for file in sorted(folder.rglob("Localizable.strings")):
        if language := SOGO_LANGUAGES.get(re.match("[A-Z][a-z]+", file.parent.name)[0]):
            for key, text in re.findall(r'^"(.+?)"\s*=\s*"(.*)";', file.read_text(errors="replace"), re.MULTILINE):
                yield key, language, text
