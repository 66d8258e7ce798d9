"""Makes bundles: training, ONNX, compression, parity and scores. Internal: use `rnnserve train`."""
