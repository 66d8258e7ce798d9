import pytest

from rnnserve.v1.segmenter_pb2_grpc import SegmenterServiceStub
from rnnserve_models.segmenter import Segmenter


@pytest.fixture
def stub(server):
    return SegmenterServiceStub(server.channel)


@pytest.fixture(scope="session")
def in_process():
    return Segmenter.load()
