"""Small PDFs."""

import io

from PIL import Image


def pdf_with(*pages):
    """With one line of text on each page."""
    return drawn(*([(72, 720, text)] for text in pages))


def drawn(*pages, is_turned=False):
    """Each page is a list of x, y and text. A turned page is stored on its side."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for texts in pages:
        drawing = "0 0.7 -0.7 0 600 0 cm " * is_turned
        drawing += " ".join(f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in texts)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
        ]
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{one}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF\n"
    return (file + table + trailer).encode("cp1252")


def scanned(count):
    pages = [Image.new("RGB", (200, 300), (number * 20, 0, 0)) for number in range(count)]
    pages[0].save(file := io.BytesIO(), "pdf", save_all=True, append_images=pages[1:])
    return file.getvalue()
