"""What each client ships: its example, its generated code and its types."""

import json
import re
import subprocess

import pytest

from rnnserve import __version__
from tests.clients.languages.foreign import ForeignError
from tests.clients.languages.toolchains import each, run
from tests.harness import ROOT, needs

CLIENTS = ROOT / "clients"
only_node = pytest.mark.parametrize("language", each("node"))


def test_the_example_runs(language, builds, server, direct):
    build = builds(language)
    *command, last = build.example
    output = subprocess.check_output(
        [*command, last + server.target], cwd=build.source, env=direct, encoding="utf-8"
    )
    lines = re.sub("\x1b.*?m", "", output).splitlines()  # Debian's Maven resets the colour.
    spans = ["清华 0 6", "计算机系 6 18"] if language == "go" else ["清华 0 2", "计算机系 2 6"]
    assert lines[:-1] == [*spans, "positive"]
    assert re.fullmatch("skipped: .*empty.*", lines[-1])


@needs("protoc", "protoc-gen-go", "protoc-gen-go-grpc")
@pytest.mark.parametrize("language", each("go"))
def test_the_go_stubs_are_current(language, builds):
    def read(folder):
        return {path.name: path.read_text("utf-8") for path in (folder / "v1").iterdir()}

    source, committed = builds(language).source, read(CLIENTS / "go")
    if run("protoc-gen-go", "--version", cwd=source).strip() not in committed["common.pb.go"]:
        pytest.skip("another version of protoc-gen-go made the stubs")
    run("go", "generate", "doc.go", cwd=source, GO111MODULE="off")
    assert read(source) == committed, "run `go generate` in clients/go"


@only_node
def test_the_node_descriptors_are_current(language, builds):
    source = builds(language).source
    run("npm", "run", "generate", cwd=source)
    generated, committed = (folder / "src/protos.json" for folder in (source, CLIENTS / "node"))
    assert generated.read_bytes() == committed.read_bytes(), "run `npm run generate`"


@only_node
def test_the_node_example_fits_the_declared_types(language, builds):
    assert run("npm", "run", "--silent", "check", cwd=builds(language).source) == ""


@only_node
@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"userwords": ["好"]}, "userwords is not an option; use userWords, "),
        ({"user_words": "好人"}, "userWords must be an array"),
        ({"user_words": [1]}, "an item of userWords must be a string, not number"),
        ({"mode": "fast"}, "mode must be one of words, search, full"),
        ({"tags": "false"}, "tags must be true or false"),
        ({"timeout": "5s"}, "timeout must be "),
        ({"ca": "ca.crt"}, "ca must be the content of a PEM file"),
    ],
)
def test_node_refuses_the_options_that_a_compiler_would(foreign, options, reason):
    with pytest.raises(ForeignError, match=f"INVALID_ARGUMENT: {reason}"):
        foreign.one("segment", "好", **options)


@pytest.mark.parametrize("language", each("java", "node"))
def test_a_null_text_fails_alone(foreign):
    null, good = foreign.many("segment", [None, "好"])
    assert re.fullmatch("INVALID_ARGUMENT: the text .*null", str(null))
    assert good["words"] == ["好"]


def test_the_packages_have_the_projects_version():
    assert json.loads((CLIENTS / "node/package.json").read_bytes())["version"] == __version__
    pom = (CLIENTS / "java/pom.xml").read_text("utf-8")
    assert re.search("<version>(.*)</version>", pom)[1] == __version__


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (CLIENTS / "node/package-lock.json").read_text("utf-8")
