"""Whom a TLS connection trusts: the system's store, and the certificates that the user's variables name."""

import os
import ssl
import sys
from functools import lru_cache
from pathlib import Path

from tabwright.phrases import Phrase, phrase

VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
# A Python from conda or uv may look only at a bundle of its own.
LINUX_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def tls_context() -> ssl.SSLContext:
    """The first call reads every certificate, which is slow."""
    return _load(_named())[0]


def distrust(error: BaseException) -> Phrase | None:
    """If a certificate caused this error: what is wrong with it, and the remedy."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause is None:
        return None
    reason = str(getattr(cause, "verify_message", None) or cause).rstrip(".")
    if unreadable := _load(_named())[1]:
        return phrase("certificates_unreadable", reason=reason, places=", ".join(unreadable))
    return phrase("certificate_authority_hint", reason=reason)


def _named() -> tuple[tuple[str, str], ...]:
    places = ((variable, path) for variable in VARIABLES for path in os.environ.get(variable, "").split(os.pathsep))
    return tuple((variable, path) for variable, path in places if path)


@lru_cache(maxsize=4)
def _load(named: tuple[tuple[str, str], ...]) -> tuple[ssl.SSLContext, list[str]]:
    """Also gives the places that could not be read. One that has gone must not cost every connection."""
    if sys.platform in ("win32", "darwin"):
        import truststore

        context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        places = {}
    else:
        import certifi

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        bundles = (*LINUX_BUNDLES, ssl.get_default_verify_paths().openssl_cafile)
        places = {next((path for path in bundles if Path(path).is_file()), certifi.where()): "the system's store"}
    places |= {path: variable for variable, path in named}
    unreadable = []
    for path, source in places.items():
        try:
            if Path(path).is_dir():
                context.load_verify_locations(capath=path)
            else:
                _load_file(context, Path(path))
        except (OSError, ValueError):
            unreadable.append(f"{path} ({source})")
    return context, unreadable


def _load_file(context: ssl.SSLContext, file: Path) -> None:
    try:
        context.load_verify_locations(cafile=file)
    except ssl.SSLError:
        context.load_verify_locations(cadata=file.read_bytes())  # Windows exports the binary form by default
