from markdown_it import MarkdownIt

from tabwright.agent.export import as_markdown
from tabwright.cli._terminal import Display
from tabwright.events import Citation, Text

CITED = Citation("Pier 42\n\n![x](y) <b>\x1b[2J", "Ferry [times]", "https://example.com/a_(b)")


def test_the_terminal_keeps_a_citation_out_of_the_answer(capsys):
    display = Display()
    for event in (Text("Pier 42."), CITED, Citation("Noted", "notes.md", path="notes.md")):
        display.show(event)
    answer, rest = capsys.readouterr()
    assert answer == "Pier 42.\n"
    assert rest.splitlines() == [
        r"  > Pier 42 ![x](y) <b>\x1b[2J",
        "    Ferry [times], https://example.com/a_(b)",
        "  > Noted",
        "    notes.md",
    ]


def test_an_export_quotes_a_citation_as_text_and_links_its_source():
    html = MarkdownIt().render(as_markdown("Chat", [CITED]))
    assert "<blockquote>\n<p>“Pier 42 ![x](y) &lt;b&gt;" in html
    assert '<a href="https://example.com/a_%28b%29">Ferry [times]</a>' in html
