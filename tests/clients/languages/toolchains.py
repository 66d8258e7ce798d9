"""Builds each language's client in a copy of its source, as its README says to."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.harness import ROOT, needs

DRIVERS = Path(__file__).with_name("drivers")
GOCODE = Path("/usr/share/gocode")
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")


class Build(NamedTuple):
    language: str
    source: Path
    """The copy, with whatever the build generated."""
    driver: list
    example: list
    """It runs in `source`, and the target is appended to its last argument."""


def has(folder, *libraries):
    missing = [library for library in libraries if not (folder / library).exists()]
    return pytest.mark.skipif(bool(missing), reason=f"{folder} lacks {', '.join(missing)}")


REQUIREMENTS = {
    "go": [
        needs("go", "gofmt"),
        has(GOCODE, "src/google.golang.org/grpc", "src/google.golang.org/protobuf"),
    ],
    "java": [
        needs("mvn", "javac", "protoc", "grpc_java_plugin"),
        has(
            MAVEN_REPOSITORY,
            "io/grpc/grpc-netty/1.41.3",
            "io/netty/netty-tcnative",
            "com/google/protobuf/protobuf-java/3.21.12",
            "org/codehaus/mojo/exec-maven-plugin/3.1.0",
        ),
    ],
    "node": [needs("node", "npm")],
}


def each(*languages):
    return [pytest.param(name, marks=REQUIREMENTS[name]) for name in languages]


def run(*command, cwd, **variables):
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", cwd=cwd, env=os.environ | variables
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def build_client(language, folder):
    source = folder / "clients" / language
    outputs = shutil.ignore_patterns("node_modules", "target")
    shutil.copytree(ROOT / "clients" / language, source, ignore=outputs)
    shutil.copytree(ROOT / "proto", folder / "proto")
    builder = {"go": _go, "java": _java, "node": _node}[language]
    return Build(language, source, *builder(source, folder))


def _go(source, folder):
    (folder / "src").mkdir()
    (folder / "src/rnnserve").symlink_to(source)
    assert run("gofmt", "-l", source, DRIVERS, cwd=folder) == ""

    def go(*arguments):
        run("go", *arguments, cwd=folder, GO111MODULE="off", GOPATH=f"{folder}:{GOCODE}")

    go("build", "-o", "driver", DRIVERS / "driver.go")
    go("build", "-o", "example", "rnnserve/example")
    return [folder / "driver"], [folder / "example", ""]


def _java(source, folder):
    maven = ["mvn", "-B", "--quiet", "--offline", f"-Dmaven.repo.local={MAVEN_REPOSITORY}"]
    quick = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}  # Optimising Maven itself doubles the time.
    run(*maven, "package", "-Dmaven.compiler.failOnWarning=true", cwd=source, **quick)
    # The class path is Maven's, so a dependency that the pom lacks fails the tests.
    listing = folder / "classpath"
    show = "-Dexec.executable=echo", "-Dexec.args=%classpath", f"-Dexec.outputFile={listing}"
    run(*maven, "exec:exec", *show, cwd=source, **quick)
    [jar] = (source / "target").glob("*.jar")
    libraries = [path for path in listing.read_text().strip().split(":") if path.endswith(".jar")]
    # Debian's Netty does TLS only through this library, and finds it only under this name.
    [native] = Path("/usr/lib").glob("*/jni/libnetty-tcnative.so")
    shutil.copy(native, folder / "libnetty_tcnative.so")
    libraries.append("/usr/share/java/netty-tcnative.jar")
    classpath = "-classpath", ":".join([str(folder), str(jar), *libraries])
    run(
        "javac",
        "-Xlint:all,-path",
        "-Werror",
        *classpath,
        "-d",
        ".",
        DRIVERS / "Driver.java",
        cwd=folder,
    )
    driver = ["java", f"-Djava.library.path={folder}", *classpath, "Driver"]
    return driver, [*maven, "exec:exec@example", "-Dserver="]


def _node(source, folder):
    run("npm", "ci", "--ignore-scripts", cwd=source)
    # The driver gets the packed files, so one that the package lacks fails the tests.
    package = source / "user/node_modules/rnnserve-client"
    package.mkdir(parents=True)
    archive = source / run("npm", "pack", "--silent", cwd=source).strip()
    run("tar", "--extract", "--strip-components=1", "--file", archive, cwd=package)
    (source / "user/package.json").write_text("{}")
    return ["node", shutil.copy(DRIVERS / "driver.mjs", source / "user")], [
        "node",
        "example.js",
        "",
    ]
