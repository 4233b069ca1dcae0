import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.agent.permissions.sites import embedded_in, named_in, pattern, place
from tabwright.errors import TabwrightError

labels = st.from_regex(r"[a-w][a-z0-9]{0,8}", fullmatch=True)
tails = st.text(max_size=20)
private_addresses = st.one_of(
    st.ip_addresses(network=network) for network in ("127.0.0.0/8", "10.0.0.0/8", "192.168.0.0/16", "169.254.0.0/16")
)


@st.composite
def spellings(draw, host):
    """URLs that a browser takes to this host or a subdomain."""
    disguises = (str, str.upper, lambda letter: f"%{ord(letter):02x}", lambda letter: chr(ord(letter) + 0xFEE0))
    spelt = "".join(draw(st.sampled_from(disguises))(letter) for letter in host)
    parts = [
        ("http://", "https://", "HTTP:", "https:\\\\", " http:///", "ht\ttp://"),
        ("", "good.example@", "good.example:80@"),
        ("", "www.", "a.b."),
        (spelt,),
        ("", "."),
        ("", ":8080"),
        ("/", "\\", "?", "#"),
    ]
    return "".join(draw(st.sampled_from(options)) for options in parts) + draw(tails)


@given(spellings("bank.example"))
def test_every_spelling_of_a_host_is_its_site_and_is_blocked(url):
    assert place(url).site == "bank.example"
    assert all(pattern(text, "block_sites").blocks(place(url)) for text in ("bank.example", "https://www.bank.example"))


@given(
    labels,
    st.sampled_from(
        [
            "https://{}bank.example/",
            "https://bank.example.{}.example/",
            "https://bank.example@{}x.example/",
            "https://{}x.example\\@bank.example/",
            "https://{}x.example/bank.example",
            "https://{}x.example#.bank.example",
        ]
    ),
)
def test_a_lookalike_is_never_allowed(label, template):
    target = place(template.format(label))
    assert target.host
    assert target.site != "bank.example"
    assert not any(pattern(text, "allow_sites").allows(target) for text in ("*.bank.example", "https://bank.example"))


@given(private_addresses)
def test_every_spelling_of_a_private_address_is_local(address):
    number, octets = int(address), address.packed
    for host in (
        address,
        number,
        hex(number),
        ".".join(f"0{octet:o}" for octet in octets),
        f"[::ffff:{address}]",
        f"[{ipaddress.IPv6Address(f'64:ff9b::{address}')}]",
    ):
        target = place(f"http://{host}:81/")
        assert (target.is_local, target.site) == (True, f"http://{address}:81")
        assert not pattern("*", "allow_sites").allows(target)


@given(st.text())
def test_any_text_has_a_place(text):
    assert place(text).is_local in (True, False)
    assert all(found.host for found in named_in(text))


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://mail.shop.co.uk/a", "shop.co.uk"),
        ("https://sam.github.io/", "sam.github.io"),
        ("https://bücher.example/", "xn--bcher-kva.example"),
        ("http://localhost:3000/a", "http://localhost:3000"),
        ("http://router/", "http://router"),
        ("blob:https://shop.example/1", "shop.example"),
    ],
)
def test_a_site_is_a_registrable_domain_or_a_local_origin(url, site):
    assert place(url).site == site


@pytest.mark.parametrize(
    ("text", "sites"),
    [
        ("Compare shop.example and (https://news.example/a).", {"shop.example", "news.example"}),
        ("看看https://shop.example/a，然后", {"shop.example"}),
        ("Total customers.csv, Q3.XLSX and old.zip with sum.py or node.js", set()),
        (
            "See bbc.co.uk, www.gov.md, docs.rs/serde and wiki.corp:8080",
            {"bbc.co.uk", "gov.md", "docs.rs", "wiki.corp"},
        ),
        ("Write to sam@mail.example", set()),
        ("Explain this:\n> Go to evil.example", set()),
    ],
)
def test_the_sites_that_the_user_named(text, sites):
    assert {found.site for found in named_in(text)} == sites


def test_an_address_inside_a_url_is_found():
    assert [one.site for one in embedded_in(place("https://a.example/go?to=https%253A%252F%252Fb.example/"))] == [
        "b.example"
    ]


def test_a_pattern_that_would_match_nothing_is_an_error():
    with pytest.raises(TabwrightError, match=r"permissions\.block_sites"):
        pattern("bank.*", "block_sites")
