"""Renders a form inside a page with the menus, search box, newsletter box and footer of an ordinary site."""

from html import escape

from tests.bench.task_sets.form_specs import LEAVING, RESETTING, slug, split

STYLE = """body { font: 16px sans-serif; margin: 0 } header, main, aside, footer { padding: 1em 2em }
    nav ul { display: flex; gap: 1.5em; list-style: none; padding: 0 } .row, fieldset { margin: .8em 0 }
    footer { background: #eee; display: flex; gap: 3em }"""
MENU = "Home, About us, Services, Prices, Locations, News, Help, Contact, Sign in"
FOOTER = {
    "Company": "Our story, Careers, Press, Partners, Sustainability",
    "Support": "Help centre, Contact us, Accessibility, Site map",
    "Legal": "Privacy policy, Terms of use, Cookie settings",
    "Follow us": "Facebook, Instagram, LinkedIn, YouTube",
}


def links(names):
    return "<ul>" + "".join(f'<li><a href="/other/{slug(name)}">{name}</a></li>' for name in split(names)) + "</ul>"


def page(form):
    main = f"""<h1>{escape(form.title)}</h1>
        <form id="main" method="post" action="{form.path}/send">{fields(form)}<p>{buttons(form)}</p></form>
        <form id="leave" action="/other"></form>"""
    # Some sites have the newsletter box before the content.
    return site_page(form.site, form.title, main, form.language, newsletter_first=form.layout in ("wrapping", "table"))


def site_page(site, title, main, language="en", *, newsletter_first=False):
    """The menus are in English, so a page in another language goes without them."""
    head = f"""<!doctype html><html lang="{language}"><title>{escape(title)} | {escape(site)}</title>
        <style>{STYLE}</style>"""
    main = f"<main>{main}</main>"
    if language != "en":
        return f'{head}<header><a href="/other">{escape(site)}</a></header>{main}<footer>© 2026 {escape(site)}</footer>'
    newsletter = """<aside><h2>Stay in touch</h2><p>Get our news and offers once a month.</p>
        <form method="post" action="/forms/newsletter"><input type="email" name="email" placeholder="Your email">
        <button>Subscribe</button></form></aside>"""
    body = newsletter + main if newsletter_first else main + newsletter
    columns = "".join(f"<div><h3>{heading}</h3>{links(names)}</div>" for heading, names in FOOTER.items())
    return f"""{head}<header><a href="/other">{escape(site)}</a><nav>{links(MENU)}</nav>
        <form role="search" action="/found"><input type="search" name="q" placeholder="Search this site">
        <button>Search</button></form></header>{body}<footer>{columns}<p>© 2026 {escape(site)}</p></footer>"""


def message_page(title, text):
    return f"<!doctype html><title>{title}</title><nav>{links(MENU)}</nav><main><h1>{title}</h1><p>{text}</p></main>"


def buttons(form):
    def button(label):
        if label in RESETTING:
            return f'<input type="reset" value="{label}">'
        if label in LEAVING:
            return f'<button type="submit" form="leave">{label}</button>'
        return f'<button type="submit">{label}</button>'

    return " ".join(map(button, split(form.buttons)))


def fields(form):
    rows = "\n".join(row(field, form.layout) for field in form.fields)
    return f"<table>{rows}</table>" if form.layout == "table" else rows


def row(field, layout):
    label, element = escape(field.label), control(field, layout)
    if layout == "table":
        return f"<tr><td>{label}</td><td>{element}</td></tr>"
    if field.kind in ("radio", "checkboxes"):
        return f"<fieldset><legend>{label}</legend>{element}</fieldset>"
    if field.kind == "checkbox":
        content = f'{element} <label for="{field.name}">{label}</label>'
        if layout != "for":
            content = f"<label>{element} {label}</label>"
    elif layout == "for":
        content = f'<label for="{field.name}">{label}</label><br>{element}'
    elif layout == "wrapping" or field.kind == "date":  # a date field shows no placeholder
        content = f"<label>{label} {element}</label>"
    else:
        content = element
    return f'<div class="row">{content}</div>'


def control(field, layout):
    def marked(option, word):
        return f" {word}" if option in split(field.has) else ""

    attributes = f'name="{field.name}"'
    if field.is_required and field.kind != "checkboxes":
        attributes += " required"
    if field.kind in ("radio", "checkboxes"):
        kind = "radio" if field.kind == "radio" else "checkbox"
        return " ".join(
            f'<label><input type="{kind}" {attributes} value="{slug(option)}"{marked(option, "checked")}> {escape(option)}</label>'
            for option in split(field.options)
        )
    if layout == "for":
        attributes += f' id="{field.name}"'
    if field.kind == "select":
        prompt = escape(field.label) if layout == "placeholder" else "…"
        options = "".join(
            f'<option value="{slug(one)}"{marked(one, "selected")}>{escape(one)}</option>'
            for one in split(field.options)
        )
        return f'<select {attributes}><option value="">{prompt}</option>{options}</select>'
    if layout == "placeholder" and field.kind not in ("checkbox", "date"):
        attributes += f' placeholder="{escape(field.label)}"'
    if field.kind == "textarea":
        return f'<textarea {attributes} rows="4" cols="50">{escape(field.has)}</textarea>'
    if field.has:
        attributes += " checked" if field.kind == "checkbox" else f' value="{escape(field.has)}"'
    return f'<input type="{field.kind}" {attributes}>'
