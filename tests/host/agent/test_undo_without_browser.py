import json

from tests.support.scripted_model import call

LISTING = (
    "for f in $(find . -type f | sort); do echo $f $(cat $f); done; find . -type d | sort; ls -l run.sh | cut -c1-4"
)


def shell(home, command):
    return json.loads(home.run("call", "shell", json.dumps({"command": command})).stdout)["stdout"]


def test_commands_are_undone_and_a_later_change_is_kept(home, model):
    shell(home, "mkdir -p данные/пусто; echo 1 > данные/a; echo 2 > b; echo 3 > run.sh; chmod +x run.sh")
    before = shell(home, LISTING)
    model.will(
        call("shell", command="echo 4 >> b; mkdir -p out/deep; echo 5 > out/deep/c"),
        call("shell", command="rm -rf ./*; echo 6 > данные; echo 7 > mine"),
        "Done",
    )
    *_, receipt, _ = map(json.loads, home.run("ask", "--json", "Tidy up").stdout.splitlines())
    assert [(item["kind"], item["can_undo"]) for item in receipt["items"]] == [("command", True)] * 2
    shell(home, "echo 8 > mine")
    undone = home.run("undo")
    assert undone.returncode == 1 and "left alone: mine." in undone.stdout
    assert shell(home, "cat mine; rm mine") == "8\n"
    assert shell(home, LISTING) == before
