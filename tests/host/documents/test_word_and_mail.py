import io
import zipfile
from email.message import EmailMessage

import pytest

from tabwright.documents.reader import read_document
from tabwright.documents.tables import read_table_file
from tabwright.documents.writing import table_file
from tabwright.errors import TabwrightError
from tests.support.office import convert
from tests.support.pdf import pdf_with

OPEN_XML = "http://schemas.openxmlformats.org"
NAMES = (
    f'xmlns:w="{OPEN_XML}/wordprocessingml/2006/main" xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)
COMMENTED = """<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:dc="http://purl.org/dc/elements/1.1/"
xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0" office:version="1.2"
office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text><text:p>Zahlbar in <office:annotation
office:name="a"><dc:creator>Jörg</dc:creator><text:p>Es waren 45.</text:p></office:annotation>30 Tagen<office:annotation-end
office:name="a"/>.</text:p></office:text></office:body></office:document>"""


def word_file(*paragraphs):
    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{OPEN_XML}/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{kind}"/></Types>',
        )
        package.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships"><Relationship Id="a" '
            f'Type="{OPEN_XML}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
        )
        package.writestr("word/document.xml", f"<w:document {NAMES}><w:body>{body}</w:body></w:document>")
    return file.getvalue()


def words(text):
    return f'<w:r><w:t xml:space="preserve"> {text}</w:t></w:r>'


def control(state):
    box = f'<w14:checkbox><w14:checked w14:val="{state}"/></w14:checkbox>'
    return f"<w:sdt><w:sdtPr>{box}</w:sdtPr><w:sdtContent><w:r><w:t>o</w:t></w:r></w:sdtContent></w:sdt>"


def form_field(state):
    box = f'<w:ffData><w:checkBox><w:default w:val="0"/>{state}</w:checkBox></w:ffData>'
    return f'<w:r><w:fldChar w:fldCharType="begin">{box}</w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


async def test_boxes_of_each_kind_keep_their_state():
    symbol = '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>'
    boxes = [control(1), control(0), form_field("<w:checked/>"), form_field(""), symbol]
    text = (await read_document(word_file(*(box + words(at) for at, box in enumerate(boxes))))).text
    assert text.split("\n\n") == ["[x] 0", "[ ] 1", "[x] 2", "[ ] 3", "[x] 4"]


@pytest.mark.full
async def test_a_comment_names_what_it_is_about(tmp_path):
    (source := tmp_path / "terms.fodt").write_text(COMMENTED)
    text = (await read_document(convert([source], "docx", tmp_path)[0].read_bytes())).text
    assert text == 'Zahlbar in 30 Tagen (Comment by Jörg on "30 Tagen": Es waren 45.).'


def message(**attachments):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "متجر <shop@mail.example>", "Bestätigung"
    mail.set_content(
        "<p>Über 25 €<script>no</script><table><tr><td>Tee<td>3</table>",
        subtype="html",
        charset="iso-8859-15",
        cte="base64",
    )
    for name, content in attachments.items():
        mail.add_attachment(content, maintype="application", subtype="octet-stream", filename=name.replace("_", "."))
    return mail.as_bytes()


async def test_a_mail_is_read_with_its_attachments():
    book = table_file("a.xlsx", ["Ware", "Menge"], [["Öl", 2]])
    data = message(Brief_pdf=pdf_with("Dear Ada"), Größen_xlsx=book, Kaputt_pdf=b"%PDF-1.4")
    document = await read_document(data, as_mail=True)
    for part in ("From: متجر", "Subject: Bestätigung", "Über 25 €\nTee | 3", "Dear Ada", "|Öl|2|"):
        assert part in document.text
    assert "Kaputt.pdf: This PDF is damaged" in str(document.warnings[0])
    table = await read_table_file(data, "order.eml")
    assert (table.sheet, table.rows) == ("Größen.xlsx", [["Öl", "2"]])


async def test_a_mail_without_an_attachment_holds_no_table():
    with pytest.raises(TabwrightError, match="no attachment"):
        await read_table_file(message(), "order.eml")
