"""The protocol's messages. tritonclient defines the same names in protobuf's default pool."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pool
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message_factory import GetMessageClass

NAME = "inference.GRPCInferenceService"

# `make stubs` compiles it from proto/inference/inference.proto.
_COMPILED = Path(__file__).with_name("inference.binpb")


@cache
def _pool() -> descriptor_pool.DescriptorPool:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(*FileDescriptorSet.FromString(_COMPILED.read_bytes()).file)
    return pool


def pool_with(services: Iterable[str]) -> descriptor_pool.DescriptorPool:
    """Return the protocol's own pool, with these services of the default one copied into it."""

    def copy(file: FileDescriptor) -> None:
        for dependency in file.dependencies:
            copy(dependency)
        _pool().AddSerializedFile(file.serialized_pb)

    for name in set(services) - {NAME}:
        copy(descriptor_pool.Default().FindServiceByName(name).file)
    return _pool()


@cache
def message(name: str) -> Any:
    """Return the class of this name."""
    return GetMessageClass(_pool().FindMessageTypeByName(f"inference.{name}"))
