"""Opens ONNX graphs the way that serving runs them."""

import onnxruntime

from rnnserve import InvalidInputError


def open_session(graph: bytes, origin: str) -> onnxruntime.InferenceSession:
    """Return a session that computes on the calling thread alone."""
    options = onnxruntime.SessionOptions()
    # These networks are too narrow to gain from more threads.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    # A memory pattern is planned for each input shape, and here shapes rarely repeat.
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InvalidInputError(f"ONNX Runtime cannot load {origin}: {error}") from None
