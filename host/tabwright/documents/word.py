"""What anydoc passes over in a DOCX file: boxes, drop-down fields and comments. They are put into it as text."""

import io
import zipfile

from lxml import etree

from tabwright.documents.sheet_markup import tree_of

BODY, COMMENTS = "word/document.xml", "word/comments.xml"
TICKED, EMPTY = "☒", "☐"
# Boxes that were inserted as symbols, by font and code.
SYMBOLS = {("Wingdings", code): TICKED for code in ("FE", "FD", "78")}
SYMBOLS |= {("Wingdings", code): EMPTY for code in ("A8", "6F", "71", "72")}
SYMBOLS |= {("Wingdings 2", code): TICKED for code in ("52", "53", "54", "51")} | {("Wingdings 2", "A3"): EMPTY}
MAX_QUOTED_CHARS = 200


def with_marks_as_text(data: bytes, *, has_comments: bool) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        body = tree_of(package.read(BODY))
        changes = _write_fields(body) + _write_controls(body) + _write_symbols(body)
        if has_comments and COMMENTS in package.namelist():
            changes += _write_comments(body, tree_of(package.read(COMMENTS)))
        if not changes:
            return data
        with zipfile.ZipFile(file := io.BytesIO(), "w") as changed:
            for name in package.namelist():
                changed.writestr(name, etree.tostring(body) if name == BODY else package.read(name))
    return file.getvalue()


def with_plain_boxes(text: str) -> str:
    return text.replace(TICKED, "[x]").replace("☑", "[x]").replace(EMPTY, "[ ]")


def _write_fields(body: etree._Element) -> int:
    """The form fields of older versions of Word."""
    fields = [field for field in body.iter("{*}checkBox", "{*}ddList") if _run_of(field) is not None]
    for field in fields:
        state = next((found for name in ("checked", "result", "default") for found in field.iter(f"{{*}}{name}")), None)
        if etree.QName(field).localname == "checkBox":
            text = TICKED if _is_on(state) else EMPTY
        else:
            entries = [_value(entry) for entry in field.iter("{*}listEntry")]
            chosen = _value(state) if state is not None else "0"
            text = "".join(entries[int(chosen) : int(chosen) + 1]) if chosen.isdecimal() else ""
        if (run := _run_of(field)) is not None:
            run.addprevious(_new_run(run, text))
    return len(fields)


def _write_controls(body: etree._Element) -> int:
    """A content control shows its state by any symbol that its author chose."""
    controls = [control for control in body.iter("{*}sdt") if control.find("{*}sdtPr/{*}checkbox") is not None]
    for control in controls:
        is_ticked = _is_on(control.find("{*}sdtPr/{*}checkbox/{*}checked"))
        if (run := control.find("{*}sdtContent//{*}r")) is not None:
            run[:] = list(_new_run(run, TICKED if is_ticked else EMPTY))
    return len(controls)


def _write_symbols(body: etree._Element) -> int:
    count = 0
    for symbol in list(body.iter("{*}sym")):
        if box := SYMBOLS.get((_value(symbol, "font"), _value(symbol, "char")[-2:].upper())):
            symbol.attrib.clear()
            symbol.tag, symbol.text = etree.QName(etree.QName(symbol).namespace, "t").text, box
            count += 1
    return count


def _write_comments(body: etree._Element, comments: etree._Element) -> int:
    """Each goes where it stands, with the words that it is about."""
    subjects: dict[str, str] = {}
    covering: set[str] = set()
    for element in body.iter("{*}commentRangeStart", "{*}commentRangeEnd", "{*}t"):
        kind = etree.QName(element).localname
        if kind == "commentRangeStart":
            covering.add(_value(element, "id"))
        elif kind == "commentRangeEnd":
            covering.discard(_value(element, "id"))
        else:
            for key in covering:
                subjects[key] = (subjects.get(key, "") + (element.text or ""))[:MAX_QUOTED_CHARS]
    by_key = {_value(comment, "id"): comment for comment in comments.iter("{*}comment")}
    references = list(body.iter("{*}commentReference"))
    for reference in references:
        key, run = _value(reference, "id"), _run_of(reference)
        if key in by_key and run is not None:
            paragraphs = ("".join(text.text or "" for text in part.iter("{*}t")) for part in by_key[key].iter("{*}p"))
            author = f" by {name}" if (name := _value(by_key[key], "author")) else ""
            subject = f' on "{subjects[key]}"' if subjects.get(key) else ""
            run.addnext(_new_run(run, f" (Comment{author}{subject}: {' '.join(paragraphs).strip()})"))
    return len(references)


def _run_of(element: etree._Element) -> etree._Element | None:
    return next(element.iterancestors("{*}r"), None)


def _new_run(like: etree._Element, text: str) -> etree._Element:
    run = etree.Element(like.tag)
    words = etree.SubElement(run, etree.QName(etree.QName(like).namespace, "t"))
    words.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    words.text = text
    return run


def _value(element: etree._Element, name: str = "val") -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _is_on(state: etree._Element | None) -> bool:
    return state is not None and _value(state) not in ("0", "false", "off")
