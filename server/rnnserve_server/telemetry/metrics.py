"""The Prometheus metrics. Every label value is ours or the operator's, never a caller's."""

import time
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, Protocol

import grpc
import prometheus_client
from prometheus_client import CollectorRegistry, Counter, Gauge

from rnnserve_models.runtime.baseline import Baseline, confidences_of
from rnnserve_server.scheduling.call import MERGED, NO_CALL, Call
from rnnserve_server.telemetry.buffers import Buffers, Histogram, Record
from rnnserve_server.telemetry.request_log import RequestLog

if TYPE_CHECKING:
    from rnnserve_server.telemetry.tracing import Tracer

UNKNOWN_MODEL = "(unknown)"  # No model can have this name.

_SECONDS = (
    *(0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05),
    *(0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
)
_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
_RATIOS = (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75)
_LENGTHS = (4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096, 16384)
_CONFIDENCES = (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
# Observing every input would slow a busy server, and a distribution needs only a sample.
_SAMPLED_INPUTS, _SAMPLING_SECONDS = 16, 0.05
_SLICE_CHARS = 1 << 16


class Reader(Protocol):
    def count_unknown(self, text: str) -> int:
        """Return how many of the characters the model has never learned."""


class Metrics:
    def __init__(self, access_log: bool = False) -> None:
        self.log = RequestLog(access_log)
        self.tracer: Tracer | None = None
        self.registry = registry = CollectorRegistry()
        self.buffers = Buffers()
        registry.register(self.buffers)
        prometheus_client.ProcessCollector(registry=registry)
        prometheus_client.disable_created_metrics()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, ("model", *labels), "rnnserve", registry=registry)

        def gauge(
            name: str, meaning: str, *labels: str, pooled: Literal["livesum", "livemax"] = "livesum"
        ) -> Gauge:
            return Gauge(
                name, meaning, labels, "rnnserve", registry=registry, multiprocess_mode=pooled
            )

        def histogram(
            name: str, meaning: str, buckets: tuple[float, ...], *labels: str
        ) -> Histogram:
            return Histogram(
                name, meaning, ("model", *labels), "rnnserve", registry=registry, buckets=buckets
            )

        self.requests = counter(
            "requests", "Requests and stream messages.", "version", "caller", "method", "code"
        )
        self.work = counter("work_seconds", "The model's time that each caller took.", "caller")
        self.compared = counter("compared_answers", "Inputs that a candidate repeated.", "version")
        self.differing = counter(
            "differing_answers", "Those, each by how much it differed.", "version"
        )
        self.dropped_shadows = counter("dropped_shadows", "Repeats dropped for load.", "version")
        self.refused_inputs = counter("refused_inputs", "Inputs answered with their own error.")
        self.characters = counter("characters", "Characters of text processed.")
        self.generated_tokens = counter("generated_tokens", "One for each step of each sequence.")
        self.generated_results = counter(
            "generated_results", "Translations, answers and captions.", "version", "declined"
        )
        self.unknown_characters = counter("unknown_characters", "Those that the model lacks.")
        self.labels = counter(
            "labels", "Texts that a classifier gave each label.", "version", "label"
        )
        self.reloads = Counter(
            "rnnserve_reloads", "Changes in the models folder that were read.", registry=registry
        )
        self.active_sequences = gauge("active_sequences", "Sequences in the batch.", "model")
        self.queue_depth = gauge("queue_depth", "Requests waiting or running.", "model")
        self.open_streams = gauge("open_streams", "Follow streams that hold a state.", "model")
        self.model_info = gauge(
            "model_info", "1 while served.", "model", "task", "version", pooled="livemax"
        )
        backend = "model", "version", "backend", "reason"
        self.model_backend = gauge("model_backend", "1 while in use.", *backend, pooled="livemax")
        self.rollout_info = gauge(
            "rollout_info", "1 while so.", "model", "version", "role", pooled="livemax"
        )
        self._baseline = gauge(
            "baseline", "On dev data.", "model", "version", "measure", pooled="livemax"
        )
        self._baseline_labels = gauge(
            "baseline_labels", "Shares on dev data.", "model", "version", "label", pooled="livemax"
        )
        self.load_failures = gauge(
            "load_failures", "Bundles and files that do not load at present.", pooled="livemax"
        )
        self.latency = histogram(
            "request_duration_seconds",
            "From a request's arrival to its reply.",
            _SECONDS,
            "version",
            "method",
        )
        self.queue_wait = histogram(
            "queue_wait_seconds", "From a request's arrival to its first turn.", _SECONDS
        )
        self.first_token = histogram(
            "time_to_first_token_seconds", "From a request's arrival to its first token.", _SECONDS
        )
        self.inference = histogram(
            "inference_duration_seconds", "Encoding, running and decoding one batch.", _SECONDS
        )
        self.batch_size = histogram("batch_size", "Inputs in one batch.", _SIZES)
        self.padding = histogram(
            "batch_padding_ratio", "The share of a batch that is padding.", _RATIOS
        )
        self.lengths = histogram("input_characters", "Of sampled texts.", _LENGTHS, "version")
        self.confidence = histogram("confidence", "Of sampled results.", _CONFIDENCES, "version")
        # `labels` takes a lock and checks its arguments, which is too slow for every request.
        self._request_series = cache(self._find_request_series)

    def record_request(
        self,
        model: str,
        method: str,
        code: grpc.StatusCode,
        seconds: float,
        call: Call = NO_CALL,
        version: str = "",
    ) -> None:
        """Count and log a request that has ended."""
        if (calls := call.metadata.get(MERGED, 1)) > 1 and code is not grpc.StatusCode.OK:
            return  # Each is then run alone.
        record = self._request_series(model, version, call.caller.name, method, code)
        for _ in range(calls):
            record(seconds)
        self.log.record(call, model, version, method, code, seconds)

    def record_baseline(self, model: str, version: str, baseline: Baseline) -> None:
        for measure, value in baseline.model_dump(exclude={"labels"}, exclude_none=True).items():
            self._baseline.labels(model, version, measure).set(value)
        for label, share in baseline.labels.items():
            self._baseline_labels.labels(model, version, label).set(share)

    def _find_request_series(
        self, model: str, version: str, caller: str, method: str, code: grpc.StatusCode
    ) -> Record:
        count = self.requests.labels(model, version, caller, method, code.name)
        latency = self.latency.labels(model, version, method)

        def write(seconds: Sequence[float]) -> None:
            count.inc(len(seconds))
            latency.observe_all(seconds)

        return self.buffers.add(write)


class ModelMetrics:
    """The series of one version of a model. Most exist at zero from the start."""

    def __init__(self, metrics: Metrics, model: str, version: str = "") -> None:
        buffers = metrics.buffers
        self.record_work = cache(lambda caller: buffers.counter(metrics.work.labels(model, caller)))
        self._lengths = cache(lambda: metrics.lengths.labels(model, version))
        self._confidence = cache(lambda: metrics.confidence.labels(model, version))
        self._next_sample = 0.0
        self.decoding = cache(lambda: DecodingMetrics(metrics, model))
        self.refused_inputs = metrics.refused_inputs.labels(model)
        self.generated = cache(lambda why: metrics.generated_results.labels(model, version, why))
        self.count_label = cache(
            lambda label: buffers.counter(metrics.labels.labels(model, version, label))
        )
        self._count_characters = buffers.counter(metrics.characters.labels(model))
        self._count_unknown = buffers.counter(metrics.unknown_characters.labels(model))
        self.record_queue_depth = buffers.gauge(metrics.queue_depth.labels(model))
        self.open_streams = metrics.open_streams.labels(model)
        self.record_queue_wait = buffers.add(metrics.queue_wait.labels(model).observe_all)
        self.record_batch = buffers.add(self._write_batches)
        """It takes the batch's lengths with its seconds."""
        self._inference = metrics.inference.labels(model)
        self._batch_size = metrics.batch_size.labels(model)
        self._padding = metrics.padding.labels(model)

    def record_texts(self, texts: Iterable[str], reader: Reader) -> None:
        text = "".join(texts)
        self._count_characters(len(text))
        for start in range(0, len(text), _SLICE_CHARS):
            if unknown := reader.count_unknown(text[start : start + _SLICE_CHARS]):
                self._count_unknown(unknown)

    def sample(self, request: Any, reply: Any) -> None:
        """Observe some of an answered request's lengths and confidences, if it is time to."""
        if (now := time.monotonic()) < self._next_sample or not hasattr(reply, "results"):
            return
        count = len(reply.results)
        places = range(0, count, -(-count // _SAMPLED_INPUTS) or 1)
        self._next_sample = now + _SAMPLING_SECONDS * len(places) / _SAMPLED_INPUTS
        for place in places:
            if (result := reply.results[place]).HasField("value"):
                if hasattr(request, "texts"):
                    self._lengths().observe(len(request.texts[place]))
                for confidence in confidences_of(result.value)[:_SAMPLED_INPUTS]:
                    self._confidence().observe(confidence)

    def _write_batches(self, batches: Sequence[tuple[list[int], float]]) -> None:
        lengths, seconds = zip(*batches, strict=True)
        self._inference.observe_all(seconds)
        self._batch_size.observe_all(map(len, lengths))
        self._padding.observe_all(1 - sum(own) / (max(own) * len(own)) for own in lengths)


class DecodingMetrics:
    """The further series of a generative model."""

    def __init__(self, metrics: Metrics, model: str) -> None:
        self.generated_tokens = metrics.generated_tokens.labels(model)
        self.active_sequences = metrics.active_sequences.labels(model)
        self.first_token = metrics.first_token.labels(model)


class ShadowMetrics:
    """How the answers of a canary or a shadow compare with those of the promoted version."""

    def __init__(self, metrics: Metrics, model: str, version: str) -> None:
        self.dropped = metrics.dropped_shadows.labels(model, version)
        self._compared = metrics.compared.labels(model, version)
        self._differing = metrics.differing.labels(model, version)

    def record(self, differences: Sequence[float]) -> None:
        self._compared.inc(len(differences))
        self._differing.inc(sum(differences))
