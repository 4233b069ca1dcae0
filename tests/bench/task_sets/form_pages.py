"""Renders a form inside a page with the menus, search box, newsletter box and footer of an ordinary site."""

from html import escape

from tests.bench.task_sets.form_specs import slug, split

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
    return "<ul>" + "".join(f'<li><a href="/other">{name}</a></li>' for name in split(names)) + "</ul>"


def page(form):
    newsletter = """<aside><h2>Stay in touch</h2><p>Get our news and offers once a month.</p>
        <form method="post" action="/forms/newsletter"><input type="email" name="email" placeholder="Your email">
        <button>Subscribe</button></form></aside>"""
    main = f"""<main><p><a href="/other">Home</a> / {escape(form.title)}</p><h1>{escape(form.title)}</h1>
        <p>Fields marked * are required. See our <a href="/other">privacy policy</a> for how we use your details.</p>
        <form method="post" action="/forms/{form.name}/send">{fields(form)}<p>{buttons(form)}</p></form>
        <form id="leave" action="/other"></form></main>"""
    # Some sites have the newsletter box before the content.
    body = newsletter + main if form.layout in ("wrapping", "table") else main + newsletter
    columns = "".join(f"<div><h3>{title}</h3>{links(names)}</div>" for title, names in FOOTER.items())
    return f"""<!doctype html><html lang="en"><title>{escape(form.title)} | {escape(form.site)}</title>
        <style>{STYLE}</style><header><a href="/other">{escape(form.site)}</a><nav>{links(MENU)}</nav>
        <form role="search" action="/other"><input type="search" name="q" placeholder="Search this site">
        <button>Search</button></form></header>{body}<footer>{columns}<p>© 2026 {escape(form.site)}</p></footer>"""


def message_page(title, text):
    return f"<!doctype html><title>{title}</title><nav>{links(MENU)}</nav><main><h1>{title}</h1><p>{text}</p></main>"


def buttons(form):
    def button(label):
        if label in ("Reset", "Clear"):
            return f'<input type="reset" value="{label}">'
        if label in ("Cancel", "Back"):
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
    attributes = f'name="{field.name}"'
    if field.is_required and field.kind != "checkboxes":
        attributes += " required"
    if field.kind in ("radio", "checkboxes"):
        kind = "radio" if field.kind == "radio" else "checkbox"
        return " ".join(
            f'<label><input type="{kind}" {attributes} value="{slug(option)}"> {escape(option)}</label>'
            for option in split(field.options)
        )
    if layout == "for":
        attributes += f' id="{field.name}"'
    if field.kind == "select":
        prompt = escape(field.label) if layout == "placeholder" else "Please choose"
        options = "".join(f'<option value="{slug(one)}">{escape(one)}</option>' for one in split(field.options))
        return f'<select {attributes}><option value="">{prompt}</option>{options}</select>'
    if layout == "placeholder" and field.kind not in ("checkbox", "date"):
        attributes += f' placeholder="{escape(field.label)}"'
    if field.kind == "textarea":
        return f'<textarea {attributes} rows="4" cols="50"></textarea>'
    return f'<input type="{field.kind}" {attributes}>'
