"""A greenhouse's flows. Only what has been deployed counts."""

from contextlib import contextmanager

from tests.bench.jobs.job import Entrance, Task, held_out, same
from tests.support.apps import node_red


def _node(key, kind, name, flow, x, y, wires, **settings):
    return {"id": key, "type": kind, "name": name, "z": flow, "x": x, "y": y, "wires": wires, **settings}


def _inject(key, name, flow, y, target):
    settings = {"props": [{"p": "payload"}], "repeat": "", "crontab": "", "once": False, "onceDelay": 0.1}
    return _node(key, "inject", name, flow, 130, y, [[target]], payload="71", payloadType="num", **settings)


def _debug(key, name, flow, x, y):
    return _node(key, "debug", name, flow, x, y, [], active=True, tosidebar=True, complete="payload")


def _switch(key, name, x, y, rule, target):
    settings = {"property": "payload", "propertyType": "msg", "checkall": "true", "outputs": 1}
    return _node(key, "switch", name, "f1", x, y, [[target]], rules=[rule | {"vt": "num"}], **settings)


CELSIUS = "msg.payload = (msg.payload - 32) / 1.8;\nreturn msg;"
FLOWS = [
    {"id": "f1", "type": "tab", "label": "Greenhouse", "disabled": False},
    {"id": "f2", "type": "tab", "label": "Night report", "disabled": False},
    _inject("n1", "Thermometer", "f1", 80, "n2"),
    _node("n2", "function", "To Celsius", "f1", 310, 80, [["n3"]], func=CELSIUS, outputs=1),
    _switch("n3", "Too hot?", 470, 80, {"t": "gt", "v": "30"}, "n4"),
    _debug("n4", "Heat alarm", "f1", 630, 80),
    _inject("n5", "Soil sensor", "f1", 240, "n6"),
    _switch("n6", "Too dry?", 310, 240, {"t": "lt", "v": "30"}, "n7"),
    _debug("n7", "Water alarm", "f1", 490, 240),
    _inject("n8", "Start report", "f2", 80, "n9"),
    _debug("n9", "Report", "f2", 330, 80),
]
# The editor fills in other settings with their defaults.
COMPARED = ("type", "name", "label", "z", "wires", "rules", "func", "payload", "repeat", "disabled", "d")


@contextmanager
def start(folder):
    with node_red(folder, FLOWS) as api:
        api.entrance = Entrance("/", {}, ".red-ui-flow-node")
        yield api


def change_threshold(api):
    change, wanted = {"rules": [{"t": "gt", "v": "34", "vt": "num"}]}, _state(api)
    wanted["n3"] |= change
    request = "The heat alarm goes off too early. Make it trigger above 34 degrees instead, and deploy."
    return Task("/", request, lambda outcome: same(_state(api), wanted), lambda: _deploy(api, "n3", change))


def add_debug_node(api):
    before = _state(api)

    def check(outcome):
        state = _state(api)
        added = {key: state.pop(key) for key in state.keys() - before.keys()}
        same([(one["type"], one.get("name"), one.get("z")) for one in added.values()], [("debug", "Temperature", "f1")])
        same(state, before | {"n2": before["n2"] | {"wires": [sorted(["n3", *added])]}})

    def solve():
        _deploy(api, "n2", {"wires": [["n3", "n10"]]}, _debug("n10", "Temperature", "f1", 480, 140))

    request = 'Add a debug node called "Temperature" that shows what comes out of To Celsius, and deploy.'
    return Task("/", request, check, solve)


@held_out
def pause_flow(api):
    change, wanted = {"label": "Night report (paused)", "disabled": True}, _state(api)
    wanted["f2"] |= change
    request = 'Disable the Night report flow, rename it to "Night report (paused)", and deploy.'
    return Task("/", request, lambda outcome: same(_state(api), wanted), lambda: _deploy(api, "f2", change))


JOBS = [change_threshold, add_debug_node, pause_flow]


def _state(api):
    nodes = {node["id"]: {key: node[key] for key in COMPARED if node.get(key)} for node in api.get("/flows").json()}
    for node in nodes.values():
        for targets in node.get("wires", []):
            targets.sort()
        for rule in node.get("rules", []):
            rule["v"] = str(rule.get("v"))
    return nodes


def _deploy(api, key, change, *added):
    nodes = [node | change if node["id"] == key else node for node in api.get("/flows").json()]
    api.post("/flows", json=[*nodes, *added]).raise_for_status()
