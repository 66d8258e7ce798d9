"""What torch's encoder-decoder, its graphs and its kernels must agree on."""

HEADS = 4
DECODER_LAYERS = 2
MASKED = -1e4  # a score that no softmax lifts above zero
