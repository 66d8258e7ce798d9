"""One process's gRPC and HTTP servers, with its models and its health."""

import asyncio
import gc
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from itertools import starmap

import grpc
from grpc_health.v1 import health, health_pb2

from rnnserve_models.runtime.session import select_device
from rnnserve_server.process.ports import Ports, address, binding, listen_for_http
from rnnserve_server.repository.registry import Registry
from rnnserve_server.repository.reloader import Reloader
from rnnserve_server.rpc import services
from rnnserve_server.rpc.converting import Converter
from rnnserve_server.rpc.routes import Rpc
from rnnserve_server.rpc.servicer import Servicer
from rnnserve_server.security.credentials import Security
from rnnserve_server.security.origins import Origins
from rnnserve_server.settings import Settings
from rnnserve_server.telemetry.metrics import Metrics
from rnnserve_server.telemetry.otlp import start_tracing
from rnnserve_server.web.app import App
from rnnserve_server.web.gateway import Gateway
from rnnserve_server.web.listener import Listener
from rnnserve_server.web.merging import can_merge

# gRPC holds calls until the event loop takes them, and by default cancels some past 1,000. A burst
# must reach our own queue instead, whose refusal tells the caller to retry.
_MAX_PENDING_CALLS = 100_000
_MIN_PING_INTERVAL_MS = 500
_FOREVER_MS = 2**31 - 1  # as gRPC spells it

# A call needs the GIL several times, and by default waits 5 ms for it whenever a model is busy.
_GIL_TURN_SECONDS = 0.0005
# A collection stalls every caller. The young ones stay small, and full ones, of 30 ms, become rare.
_COLLECTION_THRESHOLDS = 700, 5, 400


class Worker:
    def __init__(self, settings: Settings, report: Callable[..., None] = lambda **_: None) -> None:
        """`report` is told whether it is `ready`, and whether its models are `irreplaceable`."""
        self._settings = settings
        self._report = report
        self._irreplaceable = False
        self._metrics = Metrics(settings.access_log)
        self._security = Security(settings, self._metrics)
        select_device(settings.device)
        self._registry = Registry(settings, self._metrics, self._security.callers)
        self._servicers = services.make_servicers(self._registry)
        self._health = health.aio.HealthServicer()
        self._converter = Converter(settings.limits.max_message_bytes)
        self.collectors = self._metrics.registry
        self.ready = False

    @asynccontextmanager
    async def serving(self, strict: bool = True) -> AsyncIterator[Ports]:
        """Yield the ports. If `strict`, a file that does not load stops the start."""
        settings, security = self._settings, self._security
        with ExitStack() as stack:
            stack.callback(self._metrics.log.close)
            stack.callback(self._metrics.buffers.flush)
            stack.callback(self._registry.close)
            for servicer in self._servicers.values():
                stack.callback(servicer.close)
            if tracer := start_tracing(settings.otlp_endpoint):
                self._metrics.tracer = stack.enter_context(closing(tracer))
            reloader = Reloader(self._registry, self._servicers, security.credentials)
            reloader.start(strict)
            server, rpcs = await self._assemble(security)
            with binding(settings.host, settings.grpc_port, "--grpc-port"):
                port = security.listen(server, address(settings.host, settings.grpc_port))
            http = listen_for_http(settings, shared=settings.workers > 1)
            ports = Ports(port, http.getsockname()[1] if http else None)
            listeners = [self._serve_http(http, rpcs, security)] if http else []
            sys.setswitchinterval(_GIL_TURN_SECONDS)
            gc.freeze()  # What is loaded by now is long-lived, so collections need not walk it.
            gc.set_threshold(*_COLLECTION_THRESHOLDS)
            ready = await self._update_health()
            await server.start()
            self._declare(ready)
            reloaded = {servicer: asyncio.Event() for servicer in self._servicers.values()}

            def on_reload() -> None:
                self._irreplaceable = reloader.loaded.irreplaceable
                self._declare(self.ready)
                for event in reloaded.values():
                    event.set()

            chores = [reloader.watch(on_reload), *starmap(self._supply, reloaded.items())]
            tasks = list(map(asyncio.create_task, chores))
            stack.callback(asyncio.create_task(self._metrics.buffers.keep_flushing()).cancel)
            try:
                yield ports
            finally:
                for task in tasks:
                    task.cancel()
                self._declare(False)
                await self._health.enter_graceful_shutdown()
                # Load balancers take a while to notice, and their calls must not be refused.
                await asyncio.sleep(settings.drain_seconds)
                await asyncio.gather(
                    server.stop(settings.grace_seconds), *(each.stop() for each in listeners)
                )

    async def _assemble(self, security: Security) -> tuple[grpc.aio.Server, dict[str, Rpc]]:
        settings, limits = self._settings, self._settings.limits
        age = int(min(1000 * settings.max_connection_seconds, _FOREVER_MS)) or _FOREVER_MS
        server = grpc.aio.server(
            interceptors=security.interceptors,
            options=[
                ("grpc.max_receive_message_length", limits.max_message_bytes),
                ("grpc.server.max_pending_requests", _MAX_PENDING_CALLS),
                ("grpc.server.max_pending_requests_hard_limit", _MAX_PENDING_CALLS),
                ("grpc.so_reuseport", int(settings.workers > 1)),
                ("grpc.max_connection_age_ms", age),
                # By default gRPC hangs up on a client that pings more often than every 5 minutes.
                ("grpc.http2.min_ping_interval_without_data_ms", _MIN_PING_INTERVAL_MS),
                ("grpc.keepalive_permit_without_calls", 1),
            ],
        )
        shared = self._registry, self._servicers, self._converter
        rpcs = services.add_services(server, *shared, self._health, lambda: self.ready)
        for service in services.NAMES:
            await self._health.set(service, health_pb2.HealthCheckResponse.SERVING)
        return server, rpcs

    def _serve_http(
        self, port: socket.socket, rpcs: dict[str, Rpc], security: Security
    ) -> Listener:
        origins = Origins(self._settings, port)
        tasks = (servicer.task for servicer in self._servicers.values())
        mergeable = {task.service.full_name for task in tasks if can_merge(task, self._settings)}
        gateway = Gateway(rpcs, self._converter, security, self._metrics, mergeable)
        return Listener(App(gateway, origins).answer, port, security.https, self._settings)

    async def _update_health(self) -> bool:
        """A model that cannot serve yet makes the server unready only if --only names it."""
        serving = {s.task.service.full_name: not s.obstacle for s in self._servicers.values()}
        ready = serving[health.OVERALL_HEALTH] = all(serving.values()) or not self._settings.only
        status = health_pb2.HealthCheckResponse
        for service in serving:
            await self._health.set(
                service, status.SERVING if serving[service] else status.NOT_SERVING
            )
        return ready

    def _declare(self, ready: bool) -> None:
        self.ready = ready
        self._report(ready=ready, irreplaceable=self._irreplaceable)

    async def _supply(self, servicer: Servicer, reloaded: asyncio.Event) -> None:
        while True:
            if servicer.obstacle:
                await self._update_health()
                await servicer.supply()
                self._declare(await self._update_health())
            await reloaded.wait()  # which may bring the task's first model
            reloaded.clear()
