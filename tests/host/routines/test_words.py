"""What counts as the same words, and where a value came from."""

import pytest

from tabwright.routines import lines
from tabwright.routines.calls import Call
from tabwright.routines.hiding import hidden_in_argument
from tabwright.routines.placeholders import escaped, filled, with_placeholders
from tabwright.routines.provenance import Sources
from tabwright.store.entries import Step


@pytest.mark.parametrize(
    ("recorded", "now", "is_same"),
    [
        (
            "Order #1001 for Ada, 1 item, due Mon 3 Jan 2027",
            "Order #A-77 for Grace, 2 items, due Fri 12 March 2027",
            False,
        ),
        (
            "Order #1001 for Ada, 1 item, due Mon 3 Jan 2027",
            "Order #77 for GRACE, 2 items, due Fri 12 March 2027",
            True,
        ),
        ("Saved at 9:05 am. Reference: KQWZ", "Saved at 11:30 pm. Reference: PLMN", True),
        ("Thanks, Ada", "Thanks, Ada", False),
        ("12 rows imported", "0 rows imported", False),
        ("Order placed", "No order placed", False),
        ("Status: PAID", "Status: DECLINED", False),
        ("已为Ada保存订单12", "已为Grace保存订单345", True),
    ],
)
def test_lines_are_compared_apart_from_inputs_ids_and_dates(recorded, now, is_same):
    expected = with_placeholders(recorded, {"name": "Ada"})
    assert lines.is_said(expected, [now], {"name": "Grace"}, {"name": "Ada"}) == is_same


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
