"""Makes bundles: training, torch to ONNX, parity and scores. Internal: use `rnnserve train`."""
