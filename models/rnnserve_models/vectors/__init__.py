"""Character vectors, learned by a language model, for any text model to start from."""

TASK = "vectors"
