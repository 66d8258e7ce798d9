"""The encoder-decoder on the compiled kernels, in int8. Its ONNX graphs are the reference."""
