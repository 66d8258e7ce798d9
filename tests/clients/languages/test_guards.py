"""Tokens, TLS and mutual TLS."""

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from tests.clients.languages.foreign import Foreign, ForeignError
from tests.harness import Server

TOKEN = "c2VjcmV0-token"


def identity(authority, *names):
    """The key is in PKCS #8, the one form that Java reads."""
    issued = authority.issue_cert(*names)
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {"cert": issued.cert_chain_pems[0].bytes().decode(), "key": key.decode()}


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    path = tmp_path_factory.mktemp("tokens") / "tokens"
    path.write_text(TOKEN)
    return path


@pytest.fixture(scope="module")
def guarded(tokens):
    with Server("--only", "segmenter,translator", "--token-file", tokens) as server:
        yield server


@pytest.fixture(scope="module")
def mutual(authority, tokens):
    files = identity(authority, "rnnserve.test") | {
        "client-ca": authority.cert_pem.bytes().decode()
    }
    flags = []
    for name, content in files.items():
        tokens.with_name(name).write_text(content)
        flags += [f"--tls-{name}", tokens.with_name(name)]
    with Server("--only", "segmenter", "--token-file", tokens, *flags) as server:
        yield server


@pytest.fixture
def foreign(language, drivers, guarded):
    return Foreign(language, drivers(language), guarded.target)


@pytest.fixture
def secure(authority, mutual):
    trust = {"ca": authority.cert_pem.bytes().decode(), "server_name": "rnnserve.test"}
    return {"target": mutual.target, "token": TOKEN, **trust, **identity(authority, "caller.test")}


def test_the_token_goes_with_every_kind_of_call(foreign):
    assert foreign.one("segment", "好", token=f"{TOKEN}\r\n")["words"] == ["好"]
    assert foreign.one("limit", token=TOKEN) == 32 << 20
    whole = foreign.one("translate", "我在法国长大。", token=TOKEN)["text"]
    assert foreign.one("stream", "我在法国长大。", token=TOKEN) == whole


@pytest.mark.parametrize("options", [{}, {"token": "wrong"}], ids=["missing", "wrong"])
def test_a_call_without_the_token_is_refused(foreign, options):
    with pytest.raises(ForeignError, match="UNAUTHENTICATED"):
        foreign.one("segment", "好", **options)


def test_a_malformed_token_is_refused_without_being_quoted(foreign):
    with pytest.raises(ForeignError, match=r"INVALID_ARGUMENT.*visible ASCII") as failure:
        foreign.one("segment", "好", token="secret\n密码")
    assert "secret" not in str(failure.value)


def test_mutual_tls_with_a_token(foreign, secure):
    assert foreign.one("segment", "好", **secure)["words"] == ["好"]


@pytest.mark.parametrize("fault", ["plaintext", "authority", "name", "anonymous"])
def test_a_wrong_tls_setting_fails_and_points_to_tls(foreign, secure, fault):
    changes = {
        "plaintext": dict.fromkeys(["ca", "cert", "key", "server_name"]),
        "authority": {"ca": trustme.CA().cert_pem.bytes().decode()},
        "name": {"server_name": "other.test"},
        "anonymous": dict.fromkeys(["cert", "key"]),
    }[fault]
    with pytest.raises(ForeignError, match=r"UNAVAILABLE.*TLS"):
        foreign.one("segment", "好", retries=0, **secure | changes)
