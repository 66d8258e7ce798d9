"""The HTTP port over time: its start, slow and absent callers, overload, workers and its stop."""

import json
import os
import signal
import socket
import sys
from contextlib import suppress
from http.client import IncompleteRead
from select import select

import psutil
import pytest

from rnnserve import Client
from tests.harness import PATIENCE, Server, failure_to_start, reserved_port, run_cli, wait_until
from tests.server.web.calls import HUGE, begin, call, connect, read_reply

SMALL = "--only", "segmenter"
WORD = '{"texts": ["好"]}'.encode()
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="--workers needs Linux")
WORKERS = [1, pytest.param(2, marks=linux_only)]


def with_default_port(port):
    """Options for a `Server` whose default HTTP port is this, since a test cannot own 8080."""
    script = (
        "from rnnserve_server.settings import Settings as S; from functools import partialmethod;"
        f"S.__init__ = partialmethod(S.__init__, http_port={port});"
        "from rnnserve_cli.main import main; main()"
    )
    return {"command": (sys.executable, "-c", script), "variables": {"RNNSERVE_HTTP_PORT": ""}}


def is_closed(connection):
    with suppress(ConnectionError):
        return connection.recv(1) == b""
    return True


def refuses_connections(server):
    with suppress(ConnectionError), connect(server):
        return False
    return True


@pytest.fixture(scope="module")
def impatient():
    with Server(*SMALL, "--http-idle-seconds", 0.5, "--max-queue-bytes", 1000) as server:
        yield server


@pytest.mark.parametrize("workers", WORKERS)
def test_a_busy_port_stops_the_start_only_if_it_was_asked_for(workers):
    flags = *SMALL, "--workers", workers
    with reserved_port(listening=True) as port:
        complaint = failure_to_start(*flags, "--http-port", port)
        assert str(port) in complaint
        assert "--http-port" in complaint
        with Server(*flags, **with_default_port(port)) as server, Client(server.target) as client:
            assert client.segment("好").words == ["好"]
            [warning] = server.logs("no HTTP")
            assert str(port) in warning["cause"]
            assert server.http is None


@pytest.mark.parametrize("flag", ["--grpc-port", "--admin-port"])
def test_the_default_port_gives_way_to_the_servers_other_ports(flag):
    with reserved_port() as port, Server(*SMALL, flag, port, **with_default_port(port)) as server:
        assert f"127.0.0.1:{port}" in (server.target, server.admin)
        assert server.http is None


def test_the_port_can_be_turned_off():
    with Server(*SMALL, variables={"RNNSERVE_HTTP_PORT": "off"}) as server:
        assert (server.http, server.logs("no HTTP")) == (None, [])
    assert "--http-port" in run_cli("serve", "--http-port", "none").stderr


def test_a_body_that_stalls_or_trickles_is_cut_off(impatient):
    with begin(impatient, 100, b"{") as stalled, begin(impatient, 10**6) as trickling:
        while not select([trickling], [], [], 0.05)[0]:
            trickling.sendall(b" ")
        for connection in stalled, trickling:
            assert read_reply(connection).refusal == (408, "DEADLINE_EXCEEDED")


def test_a_connection_that_brings_no_request_is_closed(impatient):
    with (
        connect(impatient) as silent,
        connect(impatient) as unfinished,
        begin(impatient, len(WORD), WORD) as reused,
    ):
        assert read_reply(reused).words == ["好"]
        for connection in unfinished, reused:
            connection.sendall(b"POST / HTTP/1.1\r\n")
        assert all(map(is_closed, [silent, unfinished, reused]))


@linux_only
def test_a_caller_that_never_reads_its_reply_is_dropped(impatient):
    body = json.dumps({"texts": [("a" * 999 + " ") * 5000] * 2}).encode()  # past sockets' buffers
    with begin(impatient, len(body), body) as connection:
        select([connection], [], [], PATIENCE)
        ours, sockets = connection.getsockname(), psutil.Process(impatient.process.pid)
        wait_until(lambda: all(each.raddr != ours for each in sockets.net_connections()))
        with pytest.raises((ConnectionError, IncompleteRead)):
            read_reply(connection)


def test_a_full_queue_says_to_retry_and_a_caller_who_leaves_frees_it(impatient):
    with begin(impatient, len(HUGE), HUGE):
        impatient.wait_for_metric("rnnserve_queue_depth", 1)
        reply = call(impatient, WORD)
        assert (reply.refusal, reply.headers["Retry-After"]) == ((429, "RESOURCE_EXHAUSTED"), "1")
    impatient.wait_for_metric("rnnserve_requests_total", 1, model="segmenter", code="CANCELLED")
    impatient.wait_for_metric("rnnserve_queue_depth", 0)
    assert call(impatient, WORD).words == ["好"]


def test_a_request_whose_caller_leaves_while_it_is_parsed_never_reaches_the_model(impatient):
    slow = json.dumps({"options": {"ownDictionaries": [{}] * 500_000}}).encode()
    before = impatient.metric("rnnserve_requests_total")
    with begin(impatient, len(slow), slow) as leaving:
        leaving.shutdown(socket.SHUT_WR)
        assert is_closed(leaving)
    assert call(impatient, WORD.ljust(len(slow))).words == ["好"]  # It is parsed after the first.
    assert impatient.metric("rnnserve_requests_total") == before + 1


def test_work_past_its_timeout_is_dropped(impatient):
    late = {"code": "DEADLINE_EXCEEDED"}
    before = impatient.metric("rnnserve_requests_total", **late)
    reply = call(impatient, HUGE, headers={"Request-Timeout": "0.3"})
    assert reply.refusal == (504, "DEADLINE_EXCEEDED")
    impatient.wait_for_metric("rnnserve_requests_total", before + 1, **late)
    impatient.wait_for_metric("rnnserve_queue_depth", 0)
    assert call(impatient, WORD, headers={"Request-Timeout": PATIENCE}).words == ["好"]


def test_while_draining_new_calls_are_taken():
    with Server(*SMALL, "--drain-seconds", 10 * PATIENCE) as server:
        server.process.terminate()
        check = "/grpc.health.v1.Health/Check"
        wait_until(lambda: call(server, None, check).json == {"status": "NOT_SERVING"})
        assert call(server, WORD).words == ["好"]


def test_a_running_call_completes_after_new_ones_are_refused():
    with (
        Server(*SMALL, "--grace-seconds", 10 * PATIENCE) as server,
        begin(server, len(WORD)) as running,
        connect(server) as idle,
    ):
        assert call(server, WORD).words == ["好"]  # So the server has seen the two before it.
        server.process.terminate()
        wait_until(lambda: refuses_connections(server))
        running.sendall(WORD)
        assert read_reply(running).words == ["好"]
        assert is_closed(idle)
        assert server.wait() == 0


def test_a_long_call_ends_at_the_grace_period():
    with Server(*SMALL, "--grace-seconds", 0) as server, begin(server, len(HUGE), HUGE) as long:
        server.wait_for_metric("rnnserve_queue_depth", 1)
        assert server.stop() == 0
        assert read_reply(long).refusal == (503, "UNAVAILABLE")
        assert all(line.startswith("{") for line in server.output), server.output


@linux_only
def test_workers_share_the_port_and_their_successors_do_too():
    with Server(*SMALL, "--workers", 2) as server:
        port = server.http.rpartition(":")[2]
        assert port in failure_to_start(*SMALL, "--workers", 2, "--http-port", port)
        for record in server.logs("worker started"):
            os.kill(record["worker"], signal.SIGKILL)
        wait_until(lambda: len(server.logs("worker started")) == 4)
        assert [call(server, WORD).words for _ in range(20)] == [["好"]] * 20
        server.wait_for_metric("rnnserve_requests_total", 20, code="OK")
        assert server.stop() == 0
