"""The ways in which Markdown sets text apart as quoted. A tag or a call in there is only being shown."""

# For use with re.MULTILINE. Each runs to the end of its line or text if it isn't closed, so no scan is repeated.
FENCE = r"^ {0,3}(?P<fence>`{3,}+|~{3,}+)[^\n`]*+\n(?P<code>(?s:.*?))(?:(?<![`~])(?P=fence)[`~]*+[ \t\r]*+$|\Z)"
QUOTED = "|".join(
    (
        FENCE,
        r"^(?: {0,3}>| {4}|\t).*",  # a block quote, or indented code
        r"``.*?(?:``|$)",
        r"`[^`\n]*`?",
        r'(?<!\d)"(?:[^"\\\n]|\\.)*+"?',  # after a digit, the mark stands for inches
        r"“[^”\n]*”?",
    )
)
