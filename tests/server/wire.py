"""Messages and calls as a client in any language makes them, with only the stubs."""

import random
from contextlib import contextmanager
from queue import SimpleQueue

import grpc
import pytest

from rnnserve.v1.segmenter_pb2 import SegmentOptions, SegmentRequest, SegmentStreamRequest
from rnnserve.v1.segmenter_pb2_grpc import SegmenterServiceStub

SENTENCE = "他说的确实在理，我们主张和平。"
_PIECES = [
    *("清华", "计算机系", "我们", "主张", "和平", "圖書館", "的", "了", "在", "𠮷", "，", "。"),
    *(" ", "\r\n", "\0", "3.5", "ＷｉＦｉ", "㎏", "👩\u200d💻", "https://example.com/a"),
]


def random_texts(count, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(_PIECES, k=rng.choice([0, 1, 5, 20, 150]))) for _ in range(count)]


def request(*texts, model="", **options):
    return SegmentRequest(texts=texts, model=model, options=SegmentOptions(**options))


def message(*texts, model="", **options):
    return SegmentStreamRequest(texts=texts, model=model, options=SegmentOptions(**options))


def huge_request():
    """Return a request that outlasts whatever a test does beside it."""
    return request("山水" * 2_500_000, omit_words=True)


def words(reply):
    """Return the words of a reply's only text."""
    [result] = reply.results
    return result.value.words[:]


def refusal(call, *arguments, **options):
    """Return the status code and the message of a call that must fail."""
    with pytest.raises(grpc.RpcError) as failure:
        call(*arguments, **options)
    return failure.value.code(), failure.value.details()


@contextmanager
def huge_call(server):
    """Keep the segmenter busy with one call, which is cancelled on leaving."""
    call = SegmenterServiceStub(server.channel).Segment.future(huge_request())
    try:
        server.wait_for_metric("rnnserve_queue_depth", 1)
        yield call
    finally:
        call.cancel()


@contextmanager
def open_stream(stub):
    """Yield a function that sends a message, or ends the stream with None, and the replies."""
    outbox = SimpleQueue()
    replies = stub.SegmentStream(iter(outbox.get, None))
    try:
        yield outbox.put, replies
    finally:
        replies.cancel()
        outbox.put(None)
