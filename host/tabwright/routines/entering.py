"""From a table's cell to the text that its field takes. The field's notation is known from what was recorded."""

import datetime
import re
from collections.abc import Mapping

from tabwright.bridge.protocol.routine_tables import Remedy
from tabwright.documents import languages
from tabwright.documents.cells import ERROR, Column
from tabwright.documents.dates import WrittenDate, date_in, written_like
from tabwright.documents.figures import Number, figure_of, plain_texts, written
from tabwright.phrases import Phrase, phrase
from tabwright.store.routines import Parameter

SHORTENED_CODE = re.compile(r"\d[.,]\d+[Ee]\+\d+")
TIME = re.compile(r"\d\d?:\d\d")
LISTED_OPTIONS = 12


class CannotEnter(Exception):
    def __init__(self, said: Phrase, remedy: Remedy | None = None) -> None:
        self.said, self.remedy = said, remedy


class FormNotation:
    """What a form's recorded values prove, and else what its page's language suggests."""

    def __init__(self, parameters: Mapping[str, Parameter], locale: str) -> None:
        self.locale = locale  # as the user gave it
        texts = [parameter.default or "" for parameter in parameters.values() if parameter.control == "text"]
        marks = {found[1] for found in map(_recorded_number, texts) if found and found[1]}
        orders = {order for text in texts if (date := _recorded_date(text)) and (order := _proven_order(date))}
        self.mark = languages.decimal_mark(locale) or (marks.pop() if len(marks) == 1 else "")
        self.order = (languages.date_order(locale) or "MDY") if locale else orders.pop() if len(orders) == 1 else ""


class Entering:
    """One column into one field. `notes` tell what was assumed, each with its first example."""

    def __init__(self, column: Column, parameter: Parameter, form: FormNotation) -> None:
        self._column, self._parameter, self._form = column, parameter, form
        recorded = (parameter.default or "") if parameter.control == "text" else ""
        found = _recorded_number(recorded)
        self._number: Number | None = found[0] if found else None
        self._own_mark = found[1] if found else ""
        self._date = _recorded_date(recorded)
        self._options = {_plain(option): option for option in parameter.options}
        self._unit = self._number and _unit(self._number)  # or else the first that the column shows
        self.notes: dict[str, Phrase] = {}

    def text(self, row: int) -> str:
        """Raises `CannotEnter`."""
        column, control = self._column, self._parameter.control
        cell = column.texts[row]
        if ERROR.fullmatch(cell):
            raise CannotEnter(phrase("cell_is_error", text=cell))
        if "\ufffd" in cell:
            raise CannotEnter(phrase("cell_has_lost_letters", text=cell))
        if control == "box":
            return self._tick(cell)
        if control == "choice":
            return self._option(cell, row)
        if control == "file" and not cell:
            raise CannotEnter(phrase("cell_names_no_file"))
        if not cell or control == "file":
            return cell
        if control == "date" or self._date:
            return self._day(cell, row)
        number = column.shown_number(row)
        if SHORTENED_CODE.fullmatch(cell) and not number:
            raise CannotEnter(phrase("cell_was_shortened", text=cell))
        # A field that was recorded with plain digits may as well take codes, and a text field anything.
        takes_numbers = control == "number" or bool(self._own_mark) or bool(self._number and _unit(self._number))
        if takes_numbers or (self._number and column.holds_numbers):
            return self._figure(cell, row)
        if number and column.is_stored_number(row):
            mark = self._form.mark or languages.decimal_mark(self._parameter.language) or "."
            return written(number.value, mark) + number.after
        # A workbook's times are read with their seconds.
        if TIME.fullmatch(self._parameter.default or "") and TIME.fullmatch(short := cell.removesuffix(":00")):
            return short
        return cell

    def require_read(self, row: int, *, has_locale: bool) -> None:
        """Of a cell that could not be read in the table that a results file was made of. That file adds no evidence."""
        column, cell = self._column, self._column.texts[row]
        if not cell:
            raise CannotEnter(phrase("cell_has_no_value"), "as_written")
        if column.depends_on_mark(row) and not has_locale:
            raise CannotEnter(phrase("cell_number_unclear", text=cell), "locale")
        if column.depends_on_order(row) and not has_locale:
            raise CannotEnter(phrase("cell_date_unclear", text=cell), "locale")

    def _tick(self, cell: str) -> str:
        if (answer := languages.yes_or_no(cell) if cell else False) is None:
            raise CannotEnter(phrase("cell_is_no_answer", text=cell))
        return "true" if answer else "false"

    def _option(self, cell: str, row: int) -> str:
        if cell in self._parameter.options or not self._options or (not cell and self._parameter.may_be_empty):
            return cell
        if option := self._options.get(_plain(cell)):
            return option
        # A workbook's TRUE for the option Yes, and its 0.19 for the option 19 %.
        answer, number = languages.yes_or_no(cell), self._column.shown_number(row)
        alike = [
            option
            for option in self._parameter.options
            if (number and (own := _recorded_number(option)) and _is_same_number(own[0], number))
            or (not number and answer is not None and languages.yes_or_no(option) == answer)
        ]
        if len(alike) == 1:
            return alike[0]
        options = ", ".join(self._parameter.options[:LISTED_OPTIONS]) + ", …" * (len(self._options) > LISTED_OPTIONS)
        raise CannotEnter(phrase("cell_is_no_option", text=cell, options=options), "as_written")

    def _figure(self, cell: str, row: int) -> str:
        column, parameter = self._column, self._parameter
        if not (number := column.shown_number(row)):
            if column.depends_on_mark(row):
                raise CannotEnter(phrase("cell_number_unclear", text=cell), "locale")
            # A code keeps its zeros, also in a field for numbers.
            if not (cell.isascii() and cell.isdigit()):
                raise CannotEnter(phrase("cell_is_no_number", text=cell), "as_written")
            return cell
        form_mark = self._own_mark or self._form.mark or languages.decimal_mark(parameter.language)
        if column.depends_on_mark(row) and column.is_mark_assumed and form_mark not in ("", column.mark):
            raise CannotEnter(phrase("cell_number_unclear", text=cell), "locale")
        if (unit := _unit(number)) and self._unit and not _is_same_unit(unit, self._unit):
            raise CannotEnter(phrase("cell_has_other_unit", text=cell, unit=self._unit), "as_written")
        self._unit = self._unit or unit
        mark = self._mark_for(number, cell, row)
        figure = written(number.value, mark)
        if figure != cell and self._number and 0 < number.places < self._number.places:
            figure += "0" * (self._number.places - number.places)
        if self._number and _unit(self._number):
            sign = "-" if number.value < 0 else ""
            return f"{sign}{self._number.before}{figure.lstrip('-')}{self._number.after}"
        if number.is_percent:
            self.notes.setdefault("percent", phrase("cell_entered_as", column=column.name, text=cell, value=figure))
        return figure

    def _mark_for(self, number: Number, cell: str, row: int) -> str:
        if self._parameter.control == "number" or not number.places:
            return "."
        if proven := languages.decimal_mark(self._form.locale) or self._own_mark or self._form.mark:
            return proven
        # The page's language is a hint. Where the table is written otherwise, either may be what the field takes.
        hinted = languages.decimal_mark(self._parameter.language) or "."
        if not self._column.is_stored_number(row) and re.sub(r"[^.,]", "", cell)[-1:] not in ("", hinted):
            raise CannotEnter(phrase("field_mark_unknown", text=cell), "form_locale")
        said = phrase("field_notation_assumed", column=self._column.name, value=written(number.value, hinted))
        self.notes.setdefault("mark", said)
        return hinted

    def _day(self, cell: str, row: int) -> str:
        column, example = self._column, plain_texts([self._parameter.default or ""])[0][0]
        date, order = column.date(row), self._order()
        if date is None and not column.depends_on_order(row):
            raise CannotEnter(phrase("cell_is_no_date", text=cell), "as_written")
        # Where the page's language names no order, the month is more often first. A file may not be known to differ.
        if not order and "MDY" in column.orders and _punctuation(cell) == _punctuation(example):
            self.notes.setdefault("order", phrase("field_order_assumed", column=column.name, text=cell))
            return cell
        if date is None:
            raise CannotEnter(phrase("cell_date_unclear", text=cell), "locale")
        if not order:
            raise CannotEnter(phrase("field_order_unknown", example=example), "form_locale")
        if self._date:
            text = written_like(date, example, order)
        else:
            has_time = isinstance(date, datetime.datetime) and date.time() != datetime.time()
            text = None if has_time else date.isoformat()[:10]
        if text is None:
            raise CannotEnter(phrase("cell_has_time", text=cell))
        if self._date and not (_proven_order(self._date) or self._form.order) and self._date.tells_order:
            self.notes.setdefault("order", phrase("field_notation_assumed", column=column.name, value=text))
        return text

    def _order(self) -> str:
        """Of day, month and year in the field. Empty if nothing shows it."""
        if not self._date or not self._date.tells_order:
            return "YMD"
        order = _proven_order(self._date) or self._form.order or languages.date_order(self._parameter.language)
        return order if order in self._date.readings else ""


def _recorded_number(text: str) -> tuple[Number, str] | None:
    """With the decimal mark that it proves, if any."""
    [plain], [shape] = plain_texts([text])
    if not (figure := figure_of(shape)):
        return None
    if figure.is_ambiguous:
        return figure.number(plain, figure.mark_if_whole), ""
    return figure.number(plain, figure.marks[0]), figure.marks if figure.has_marks else ""


def _recorded_date(text: str) -> WrittenDate | None:
    return date_in(plain_texts([text])[0][0])


def _proven_order(date: WrittenDate) -> str:
    if not date.tells_order:
        return ""
    orders = date.readings.keys() - ({"MDY", "YMD"} if date.is_dotted else {"YMD"}) or date.readings.keys()
    return min(orders) if len(orders) == 1 else ""


def _unit(number: Number) -> str:
    return (number.before + number.after).strip()


def _is_same_unit(unit: str, other: str) -> bool:
    return unit == other or other in languages.signs_of(unit) or unit in languages.signs_of(other)


def _is_same_number(number: Number, other: Number) -> bool:
    units = _unit(number), _unit(other)
    return number.value == other.value and (not all(units) or _is_same_unit(*units))


def _punctuation(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
