"""What counts as the same words, and where a value came from."""

import pytest

from tabwright.routines.calls import Call
from tabwright.routines.checks import Particulars, proposed
from tabwright.routines.consent import higher_amount
from tabwright.routines.hiding import hidden_in_argument
from tabwright.routines.judging import StepExpectation, judge_page
from tabwright.routines.placeholders import escaped, filled
from tabwright.routines.provenance import Sources
from tabwright.store.entries import Step
from tabwright.store.outcome import Line, PageOutcome
from tabwright.store.routines import Expect

RECORDED = {"name": "Ada", "count": "7", "day": "2027-01-05", "guest": "أحمد", "note": "Ring twice.\nThen wait."}
GIVEN = {"name": "Grace", "count": "1.234,5", "day": "2027-03-09", "guest": "ليلى", "note": "Leave it"}


def is_accepted(recorded, now, language):
    def page(text):
        return PageOutcome("https://shop.example/", language=language, fresh=[Line(line) for line in text.split("\n")])

    expect = Expect(commits=True, checks=[proposed(page(recorded), Particulars(RECORDED))])
    return judge_page(page(now), StepExpectation(expect, True, GIVEN, RECORDED)) is None


@pytest.mark.parametrize(
    ("language", "recorded", "now"),
    [
        (
            "en",
            "Order #1001 for Ada, 1 item, due Mon 3 Jan 2027",
            "Order #77 for GRACE, 2 items, due Fri 12 March 2027",
        ),
        ("en", "Saved at 9:05 am. Reference: KQ7Z", "Saved at 11:30 pm. Reference: 4417"),
        ("en", "Stored as INV1001", "Stored as INV20417"),
        ("en", "Imported 12 of 12", "Imported 1,500 of 1,500"),
        ("en", "Added 7 for Ada", "Added 1,234.50 for Grace"),
        ("en", "Note: Ring twice.\nThen wait.\nStored.", "Note: Leave it\nStored."),
        ("en", "Edited now", "Edited 3 minutes ago"),
        ("", "Die Lieferung kommt am Montag, 4. Januar.", "Die Lieferung kommt am Dienstag, 5. Januar."),
        ("de", "1 Eintrag wurde am 28. Feb. gelöscht.", "1 Eintrag wurde am 1. Mai gelöscht."),
        ("fr", "Livraison le lundi 4 janvier à 10:30", "Livraison le mardi 1er août à 9:00"),
        ("ru", "Удалена 1 запись, 4 января", "Удалена 2 записи, 11 мая"),
        ("pl", "Dostawa w piątek, 30 października", "Dostawa w poniedziałek, 2 listopada"),
        ("ar", "تم حفظ الطلب ١٢ باسم Ada يوم الاثنين", "تم حفظ الطلب ٣٤٥ باسم Grace يوم الخميس"),
        ("ja", "Adaさんの注文は2027年1月4日に届きます。", "Graceさんの注文は2027年12月25日に届きます。"),
        ("ja", "9時5分に保存しました。", "14時0分に保存しました。"),
        ("ko", "Ada님의 주문이 저장되었습니다.", "Grace님의 주문이 저장되었습니다."),
        ("ar", "تم الحجز لأحمد.", "تم الحجز لليلى."),
        ("en", "Booked for 5 January 2027", "Booked for 9 March 2027"),
        ("zh", "已为Ada保存订单12", "已为Grace保存订单345"),
    ],
)
def test_lines_are_compared_apart_from_inputs_ids_and_dates(language, recorded, now):
    assert is_accepted(recorded, now, language)


@pytest.mark.parametrize(
    ("language", "recorded", "now"),
    [
        ("en", "Thanks, Ada", "Thanks, Ada"),
        ("en", "12 rows imported", "0 rows imported"),
        ("en", "Imported 12 of 12", "Imported 3 of 12"),
        ("en", "Rows: 12\nImported: 12", "Rows: 12\nImported: 3"),
        ("en", "Imported 12, skipped 0", "Imported 9, skipped 3"),
        ("en", "Added 7 to your order", "Added 7 to your order"),
        ("en", "Balance: 20.00", "Balance: -20.00"),
        ("en", "Order placed", "No order placed"),
        ("en", "Order placed", "Order placed\nBut it can't be shipped."),
        ("en", "Result: OK200", "Result: ERR402"),
        ("en", "Reference: 4417", "Reference: ERR402"),
        ("ja", "結果OK200です。", "結果NG400です。"),
        ("en", "Status: PAID", "Status: VOID"),
        ("en", "Sent to 12 Market Street", "Sent to 14 Marine Street"),
        ("en", "100% complete", "25% complete"),
        ("en", "Payment ✅", "Payment ❌"),
        ("en", "Booked for 5 January 2027", "Booked for 10 March 2027"),
        ("tr", "1 işlem başarılı", "2 işlem başarısız"),
        ("tr", "3 kayıt kaydedildi", "1 kayıt kaydedilmedi"),
        ("ar", "تم استيراد ١٢ من ١٢", "تم استيراد ٣ من ١٢"),
        ("ja", "保存しました。", "保存できませんでした。"),
        ("ja", "12件中12件を登録しました。", "12件中3件を登録しました。"),
    ],
)
def test_other_words_and_other_relations_are_no_success(language, recorded, now):
    assert not is_accepted(recorded, now, language)


@pytest.mark.parametrize(("count", "accepted"), [("0 of 8 selected", True), ("3 of 8 selected", False)])
def test_a_count_that_equalled_an_input_by_chance_may_change(count, accepted):
    def page(name, count):
        return PageOutcome("https://shop.example/", fresh=[Line(f"{name} was added.", mark="message"), Line(count)])

    expect = Expect(commits=True, checks=[proposed(page("Ada", "0 of 7 selected"), Particulars(RECORDED))])
    assert (judge_page(page("Grace", count), StepExpectation(expect, True, GIVEN, RECORDED)) is None) == accepted


@pytest.mark.parametrize(("kind", "accepted"), [("control", True), ("text", False)])
def test_a_lists_only_entry_may_become_one_of_several_records(kind, accepted):
    def page(name, *lines):
        return PageOutcome("https://shop.example/", fresh=[Line(f"{name} was added.", mark="message"), *lines])

    expect = Expect(commits=True, checks=[proposed(page("Ada", Line("0 open")), Particulars(RECORDED))])
    now = page("Grace", Line("3 open", kind), Line("Grace | 0 open", "record"))
    assert (judge_page(now, StepExpectation(expect, True, GIVEN, RECORDED)) is None) == accepted


@pytest.mark.parametrize(
    ("recorded", "now", "ceiling", "higher"),
    [
        (["$5.00"], ["$5,000.00"], None, "$5,000.00"),
        (["$5.00"], ["$4.99"], None, None),
        (["5,00 €"], ["5.000,00 €"], None, "5.000,00 €"),
        (["5,00 €"], ["49,90 €"], 50, None),
        (["7,00 €"], ["1 234,50 €"], None, None),  # an input
        (["5,00 €"], ["1 234,50 €"], None, "1 234,50 €"),
        (["$900.00", "$5.00"], ["$900.00", "$50.00"], None, "$50.00"),
        (["٥ ج.م"], ["٥٠ ج.م"], None, "٥٠ ج.م"),
        (["$5.00"], ["£5.00"], None, "£5.00"),
        ([], ["¥980"], None, "¥980"),
        (None, ["¥980"], None, None),
    ],
)
def test_a_higher_amount_is_found_in_any_notation(recorded, now, ceiling, higher):
    assert higher_amount(now, Expect(amounts=recorded, ceiling=ceiling), GIVEN, RECORDED) == higher


def test_braces_that_were_recorded_stay_and_values_are_never_filled_twice():
    text = escaped("Dear {{name}}") + " {{name}} /{{name|url}}"
    assert filled(text, {"name": "{{pin}}/", "pin": "1"}) == "Dear {{name}} {{pin}}/ /%7B%7Bpin%7D%7D%2F"


@pytest.mark.parametrize(
    ("secret", "text", "kept"),
    [
        ("admin", "https://shop.example/admin/?user=admin", "https://shop.example/admin/?user=admin"),
        ("admin", "https://shop.example/?password=admin", "https://shop.example/?password={{pw|url}}"),
        ("s3cret!", "curl -u sam:s3cret! x", "curl -u sam:{{pw}} x"),
    ],
)
def test_a_secret_is_taken_out_only_where_it_is_one(secret, text, kept):
    assert hidden_in_argument(text, {secret: "pw"}) == kept


@pytest.mark.parametrize(
    ("tool", "arguments", "composed"),
    [
        ("shell", {"command": "echo 166 > total.txt"}, ["command"]),
        ("shell", {"command": "cat > out.csv <<EOF\nKettle,1\nEOF"}, ["command"]),
        ("shell", {"command": "awk -F, '{s+=$2} END {print s}' in.csv > total.txt"}, []),
        ("execute_script", {"code": "return 125 + 41"}, ["code"]),
        ("opfs_write", {"path": "sum.py", "content": "print(sum(map(int, open('in.csv'))))"}, []),
        ("opfs_write", {"path": "note.txt", "content": "Total this file"}, []),
        ("open_tab", {"url": "https://shop.example/item/125"}, ["url"]),
        ("open_tab", {"url": "https://shop.example/items"}, []),
    ],
)
def test_data_that_the_model_copied_is_told_from_code(tool, arguments, composed):
    sources = Sources("Total this file")
    sources.add(Call(Step("opfs_read", {}), {"content": "Kettle,125\nLamp,41"}))
    assert sources.composed_arguments(tool, arguments) == composed
