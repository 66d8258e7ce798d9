"""The RPCs that run no model: health, metadata, configuration, statistics and the index."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client.metrics import MetricWrapperBase

from rnnserve import NotFoundError, PermissionDeniedError, __version__
from rnnserve_server.open_inference.inferring import RESULT, reference
from rnnserve_server.open_inference.tensors import BYTES
from rnnserve_server.repository.registry import Registry, ServedModel
from rnnserve_server.rpc.servicer import Servicer
from rnnserve_server.scheduling.call import Caller

Fields = dict[str, Any]

_EXTENSIONS = "binary_tensor_data", "model_configuration", "parameters", "sequence", "statistics"


@dataclass
class Queries:
    """Each method takes an RPC's request, and returns the fields of its reply."""

    registry: Registry
    servicers: Mapping[str, Servicer]
    is_ready: Callable[[], bool]

    def probes(self) -> dict[str, Callable[[Any], Fields]]:
        """Return those that anyone may call."""
        return {
            "ServerLive": lambda _: {"live": True},
            "ServerReady": lambda _: {"ready": self.is_ready()},
            "ModelReady": self._ready,
        }

    def guarded(self) -> dict[str, Callable[[Any, Caller], Fields]]:
        """Return those that show a caller only the models that it may use."""
        about = {"name": "rnnserve", "version": __version__, "extensions": _EXTENSIONS}
        return {
            "ServerMetadata": lambda *_: about,
            "ModelMetadata": self._metadata,
            "ModelConfig": self._config,
            "ModelStatistics": self._statistics,
            "RepositoryIndex": self._index,
        }

    def _ready(self, request: Any) -> Fields:
        try:
            model = self.registry.any_model(reference(request.name, request.version))
        except NotFoundError:
            return {"ready": False}
        return {"ready": not self._obstacle(model)}

    def _metadata(self, request: Any, caller: Caller) -> Fields:
        model = self._find(request, caller)
        inputs, outputs = _signature(model)
        return {
            "name": model.description.name,
            "versions": self.registry.versions(model.description.name),
            "platform": _platform(model),
            "inputs": inputs,
            "outputs": outputs,
        }

    def _config(self, request: Any, caller: Caller) -> Fields:
        """Shapes include the batch's axis, which Triton says by a `max_batch_size` of 0."""
        model = self._find(request, caller)
        config: Fields = {"name": model.description.name, "platform": _platform(model)}
        config["backend"] = model.description.backend
        for side, tensors in zip(("input", "output"), _signature(model), strict=True):
            config[side] = [
                {
                    "name": each["name"],
                    "data_type": f"TYPE_{each['datatype']}".replace(BYTES, "STRING"),
                    "dims": each["shape"],
                }
                for each in tensors
            ]
        if model.task.input is None and model.pipeline.state:
            idle_seconds = self.registry.settings.limits.stream_idle_seconds
            idle = int(min(1e6 * idle_seconds, 2**63))
            config["sequence_batching"] = {"max_sequence_idle_microseconds": idle}
        else:
            config["dynamic_batching"] = {}
        return {"config": config}

    def _statistics(self, request: Any, caller: Caller) -> Fields:
        models = [self._find(request, caller)] if request.name else self._usable(caller)
        return {"model_stats": [self._figures(model) for model in models]}

    def _index(self, request: Any, caller: Caller) -> Fields:
        entries = []
        for model in self._usable(caller):
            name, obstacle = model.description.name, self._obstacle(model)
            state = {"state": "UNAVAILABLE", "reason": obstacle} if obstacle else {"state": "READY"}
            if not (obstacle and request.ready):
                entries += [
                    {"name": name, "version": v} | state for v in self.registry.versions(name)
                ]
        return {"models": entries}

    def _figures(self, model: ServedModel[Any]) -> Fields:
        """They are read from the metrics, where all of a model's versions share one queue."""
        about, metrics = model.description, self.registry.metrics
        metrics.buffers.flush()

        def total(metric: MetricWrapperBase, suffix: str, **labels: str) -> float:
            wanted = {"model": about.name, **labels}.items()
            return sum(
                sample.value
                for family in metric.collect()
                for sample in family.samples
                if sample.name.endswith(suffix) and wanted <= sample.labels.items()
            )

        def duration(histogram: MetricWrapperBase) -> Fields:
            count, seconds = total(histogram, "_count"), total(histogram, "_sum")
            return {"count": int(count), "ns": int(1e9 * seconds)}

        succeeded = int(total(metrics.requests, "_total", code="OK"))
        batches = duration(metrics.inference)
        untimed = {"count": batches["count"]}  # perf_analyzer aborts if the three counts differ.
        return {
            "name": about.name,
            "version": about.version,
            "inference_count": int(total(metrics.batch_size, "_sum")),
            "execution_count": batches["count"],
            "inference_stats": {
                "success": duration(metrics.latency) | {"count": succeeded},
                "fail": {"count": int(total(metrics.requests, "_total")) - succeeded},
                "queue": duration(metrics.queue_wait),
                "compute_input": untimed,
                "compute_infer": batches,
                "compute_output": untimed,
                "cache_hit": {},
                "cache_miss": {},
            },
        }

    def _find(self, request: Any, caller: Caller) -> ServedModel[Any]:
        model = self.registry.any_model(reference(request.name, request.version))
        if not self.registry.callers.may_use(caller, name := model.description.name):
            raise PermissionDeniedError(f"caller {caller.name} may not use the model {name}")
        return model

    def _usable(self, caller: Caller) -> Iterator[ServedModel[Any]]:
        for name, model in sorted(self.registry.models.items()):
            if self.registry.callers.may_use(caller, name):
                yield model

    def _obstacle(self, model: ServedModel[Any]) -> str:
        return self.servicers[model.task.name].obstacle


def _platform(model: ServedModel[Any]) -> str:
    return f"rnnserve_{model.task.name}"


def _signature(model: ServedModel[Any]) -> list[list[Fields]]:
    """Return its inputs, and its outputs."""
    if model.task.input is None:
        return [
            [{"name": each.name, "datatype": each.datatype, "shape": each.shape} for each in side]
            for side in (model.pipeline.inputs, model.pipeline.outputs)
        ]
    return [
        [{"name": name, "datatype": BYTES, "shape": [-1]}] for name in (model.task.input, RESULT)
    ]
