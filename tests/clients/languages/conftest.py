"""Runs each test with the Go, the Java and the Node client."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from subprocess import PIPE

import pytest

from rnnserve import Client
from tests.clients.languages.foreign import Foreign
from tests.clients.languages.toolchains import build_client, each
from tests.harness import running


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """Builds a client when it is first wanted. A future remembers a failure too."""
    with ThreadPoolExecutor(1) as thread:
        start = cache(lambda name: thread.submit(build_client, name, tmp_path_factory.mktemp(name)))
        yield lambda language: start(language).result()


@pytest.fixture(scope="session")
def direct():
    """The variables of a process that reaches loopback through no proxy."""
    return {name: os.environ[name] for name in os.environ if not name.lower().endswith("_proxy")}


@pytest.fixture(scope="module")
def drivers(builds, direct):
    with ExitStack() as processes:
        pipes = {"stdin": PIPE, "stdout": PIPE, "encoding": "utf-8", "env": direct}
        yield cache(lambda name: processes.enter_context(running(*builds(name).driver, **pipes)))


@pytest.fixture(params=each("go", "java", "node"))
def language(request):
    return request.param


@pytest.fixture
def foreign(language, drivers, server):
    return Foreign(language, drivers(language), server.target)


@pytest.fixture
def python(server):
    with Client(server.target) as client:
        yield client
