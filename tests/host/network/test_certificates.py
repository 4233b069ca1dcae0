import json
import os
import ssl
import subprocess
import sys
from contextlib import closing

import pytest

from tabwright.errors import TabwrightError
from tabwright.network.certificates import VARIABLES
from tests.support.hub import Hub
from tests.support.site import Response
from tests.support.tls import secure


@pytest.fixture
def company(model, home):
    """The certificate of a model's server, which also serves a page."""
    for variable in VARIABLES:
        os.environ.pop(variable, None)
    file = secure(model, home.folder)
    home.configure({"model.base_url": f"{model.origin}/v1"})
    model.otherwise = "OK"
    model.add("/page", Response("Inside", "text/plain"))
    return file


async def test_an_unknown_certificate_is_refused_with_the_remedy(app, use, model, company, home):
    with pytest.raises(TabwrightError, match=r"can't be trusted: self.signed.*system's store"):
        await app.services.models.test()
    os.environ["SSL_CERT_FILE"] = str(home.folder / "gone.pem")
    assert "gone.pem (SSL_CERT_FILE)" in (await use("web_fetch", url=f"{model.origin}/page"))["error"]
    assert model.requests == []


@pytest.mark.parametrize(("variable", "is_binary"), [("REQUESTS_CA_BUNDLE", False), ("NODE_EXTRA_CA_CERTS", True)])
async def test_a_variable_adds_to_what_is_trusted(app, use, model, company, variable, is_binary):
    if is_binary:
        company.write_bytes(ssl.PEM_cert_to_DER_cert(company.read_text()))
    os.environ[variable] = str(company)
    assert (await app.services.models.test()).reply == "OK"
    assert (await use("web_fetch", url=f"{model.origin}/page"))["content"] == "Inside"


@pytest.mark.full
def test_the_systems_store_is_trusted(model, company):
    def run(*arguments):
        with_store = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", company, "/etc/ssl/certs/ca-certificates.crt"]
        command = [*with_store, sys.executable, "-m", "tabwright", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "Inside" in run("call", "web_fetch", json.dumps({"url": f"{model.origin}/page"}))
    assert "OK" in run("ask", "Hello")


@pytest.mark.full
def test_a_model_is_looked_up_with_the_same_trust_and_proxy_as_it_is_downloaded(home):
    for variable in VARIABLES:
        home.environment.pop(variable, None)
    with closing(Hub(home)) as hub:
        certificate = secure(hub, home.folder)
        home.environment |= {"HF_ENDPOINT": hub.origin, "ALL_PROXY": "socks://127.0.0.1:1"}
        assert "can't be trusted" in home.run("model", "download", "qwen3-1.7b").stderr
        home.environment["NODE_EXTRA_CA_CERTS"] = str(certificate)
        assert home.run("model", "download", "qwen3-1.7b").returncode == 0
