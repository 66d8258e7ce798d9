"""What one request can cost: awkward shapes at two sizes, the largest allowed, and a mix."""

import io
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import grpc
import numpy as np
from PIL import Image

from benchmarks.imported import classifier
from benchmarks.servers import Server, model_server
from benchmarks.trials.common import MODELS, Finding, Trial, send
from rnnserve import Client, Error
from rnnserve.types import RULES, to_tensor
from rnnserve.v1.answerer_pb2 import AnswerRequest
from rnnserve.v1.captioner_pb2 import CaptionRequest
from rnnserve.v1.entities_pb2 import FindEntitiesRequest
from rnnserve.v1.model_pb2 import Limits
from rnnserve.v1.segmenter_pb2 import ExtractKeywordsRequest, SegmentRequest
from rnnserve.v1.sentiment_pb2 import ClassifyRequest, EmbedRequest
from rnnserve.v1.tensors_pb2 import InferRequest
from rnnserve.v1.translator_pb2 import TranslateRequest
from rnnserve_server.tasks import entities
from rnnserve_server.tasks.segmenter.messages import MAX_DOCUMENT_CHARS

_SHAPES = "哈", "a.", "!?。，", "1", "一万", "(", "<b>", "a-_", " \n", "👩\u200d"
_NESTED = ["哈" * length for length in range(2, 101)]
_NAMES = dict.fromkeys(_NESTED, "ORG")
_MAX_GROWTH = 20  # for ten times the input; quadratic would be 100
_LEAST_SECONDS = 0.03  # that the clock can tell
_MAX_REQUEST_MB, _MAX_WORKER_MB = 512, 2147
_MIX_SECONDS = 60


def run(trial: Trial) -> Iterator[Finding]:
    with TemporaryDirectory() as folder:
        classifier.export(Path(folder), {"<pad>": 0, "<unk>": 1, "好": 2})
        models = f"{MODELS},{classifier.NAME},{classifier.AS_TENSORS}"
        flags = "--models", folder
        yield from _run(trial, partial(model_server, models, trial.cores.server, flags=flags))


def _run(trial: Trial, start: Callable[[], AbstractContextManager[Server]]) -> Iterator[Finding]:
    with start() as server, Client(server.target, timeout=600, retries=0) as client:
        for name, (call, chars) in _calls(client).items():
            yield _growth(server, name, call, int(chars * trial.scale))
        largest = _largest(client.models().limits)
    for name, request in largest.items():
        with start() as server:  # A used one would hide growth in memory that it has freed.
            yield _cost(server, name, request)
    with start() as server:
        yield from _abandoned(server, largest)
    mix = list(largest.values())
    with start() as server:
        with ThreadPoolExecutor(2 * len(mix)) as pool:
            attempt = partial(_attempt, server, timeout=_MIX_SECONDS * trial.scale)
            list(pool.map(attempt, 2 * mix))
        peak = server.peak_megabytes()
        yield Finding("Two of each at once", f"{peak:,.0f} MB in all", peak < _MAX_WORKER_MB)


def _calls(client: Client) -> dict[str, tuple[Callable[[str], Any], int]]:
    """Return each call with the larger of its two lengths."""

    def follow(text: str) -> None:
        with client.follow() as stream:
            stream.send(text)

    return {
        "Segment": (partial(client.segment, tags=True, join_names=True), 100_000),
        "Search": (partial(client.segment, mode="search", user_words=_NESTED), 10_000),
        "Segment by jieba": (partial(client.segment, model="jieba"), 50_000),
        "Keywords": (partial(client.keywords, method="textrank"), 100_000),
        "Classify": (client.sentiment, 100_000),
        "Follow": (follow, 100_000),
        "Classify, by clause": (partial(client.sentiment, clauses=True), 100_000),
        "Entities": (
            partial(client.entities, names=_NAMES, rules=True, favor_recall=True),
            100_000,
        ),
        "Translate": (client.translate, 5_000),
        "Answer": (client.answer, 1_000),
        "Classify, imported": (partial(client.sentiment, model=classifier.NAME), 30_000),
        "Infer": (lambda text: client.infer(classifier.AS_TENSORS, _ids(1, len(text))), 30_000),
    }


def _growth(server: Server, name: str, call: Callable[[str], Any], chars: int) -> Finding:
    def seconds(shape: str, length: int) -> float:
        before = server.cpu_seconds()
        with suppress(Error):  # A quick refusal will do.
            call((shape * length)[:length])
        return max(server.cpu_seconds() - before, _LEAST_SECONDS)

    seconds("好", 10)  # A first call may build tables.
    costs = {shape: (seconds(shape, chars // 10), seconds(shape, chars)) for shape in _SHAPES}
    growth, shape = max((large / small, shape) for shape, (small, large) in costs.items())
    slowest = max(large for _, large in costs.values())
    result = f"at most {growth:.0f}× the CPU ({shape!r}), and {slowest:.1f} s"
    return Finding(f"{name}, {chars // 10:,} to {chars:,} characters", result, growth < _MAX_GROWTH)


def _largest(most: Limits) -> dict[str, Any]:
    long, document = "好，" * (most.max_text_chars // 2), "哈" * MAX_DOCUMENT_CHARS
    many = ["好，"] * most.max_request_texts
    documents = [document] * (most.max_message_bytes // len(document.encode()) - 1)
    details = {"tags": True, "probabilities": True}
    search = {"mode": "MODE_SEARCH", "user_words": _NESTED}
    dense = "北京，" * (entities.MAX_CHARS // 3)
    redacting = {"names": {"京": "LOC"}, "rules": RULES, "favor_recall": True}
    side = int(most.max_image_pixels**0.5)
    return {
        "Segment, the longest text": SegmentRequest(texts=[long]),
        "The same, with details": SegmentRequest(texts=[long], options=details),
        "Segment, the most texts": SegmentRequest(texts=many, options=details),
        "Search, nested words": SegmentRequest(texts=documents, options=search),
        "Keywords": ExtractKeywordsRequest(texts=[long[:MAX_DOCUMENT_CHARS]]),
        "Classify, the longest text": ClassifyRequest(texts=[long]),
        "Classify, the most texts": ClassifyRequest(texts=many[:700_000]),
        "Embed": EmbedRequest(texts=many[:60_000]),
        "Entities, the most names": FindEntitiesRequest(texts=[dense] * 16, **redacting),
        "Entities, the most lines": FindEntitiesRequest(
            texts=["京\n" * entities.MAX_LINES], **redacting
        ),
        "Entities, the most texts": FindEntitiesRequest(texts=many, **redacting),
        "Translate": TranslateRequest(texts=["a." * (most.max_translation_chars // 2)] * 100),
        "Answer": AnswerRequest(texts=["甲有9个，" * (most.max_question_chars // 5)] * 10_000),
        "Caption, PNG": CaptionRequest(images=[{"content": _blank("PNG", side)}] * 4),
        "Caption, WebP": CaptionRequest(images=[{"content": _blank("WEBP", side)}] * 4),
        "Classify, imported": ClassifyRequest(texts=["好" * 30_000] * 20, model=classifier.NAME),
        # A request that is too large is refused at once, so the costliest lies below the limit.
        **{f"Infer, one row of {n:,} ids": _infer(1, n) for n in (50_000, 300_000, 4_000_000)},
        "Infer, 100,000 rows": _infer(100_000, 2),
    }


def _ids(rows: int, length: int) -> dict[str, Any]:
    return {"ids": np.ones((rows, length), np.int64), "lengths": np.full(rows, length)}


def _infer(rows: int, length: int) -> InferRequest:
    inputs = [to_tensor(*each) for each in _ids(rows, length).items()]
    return InferRequest(model=classifier.AS_TENSORS, inputs=inputs)


def _blank(kind: str, side: int) -> bytes:
    file = io.BytesIO()
    Image.new("RGBA", (side, side)).save(file, kind, lossless=True, method=0, compress_level=1)
    return file.getvalue()


def _attempt(server: Server, request: Any, timeout: float) -> str:
    unlimited = [("grpc.max_receive_message_length", -1)]
    with grpc.insecure_channel(server.target, unlimited) as channel:
        try:
            send(channel, request, timeout)
        except Error as error:
            return type(error).__name__
    return "answered"


def _cost(server: Server, name: str, request: Any) -> Finding:
    before = server.reset_peak()
    outcome = _attempt(server, request, timeout=45)
    added = server.peak_megabytes() - before
    return Finding(name, f"{added:+,.0f} MB, {outcome}", added < _MAX_REQUEST_MB)


def _abandoned(server: Server, requests: dict[str, Any]) -> Iterator[Finding]:
    late = {}
    for name, request in requests.items():
        _attempt(server, request, timeout=1)
        before = server.cpu_seconds()
        while server.metric("rnnserve_queue_depth"):
            time.sleep(0.1)
        late[name] = server.cpu_seconds() - before
    seconds, name = max((seconds, name) for name, seconds in late.items())
    yield Finding("CPU after a deadline of 1 s", f"at most {seconds:.1f} s ({name})", seconds < 2)
