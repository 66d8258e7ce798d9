"""Messages and stubs generated from proto/rnnserve/v1 by `make stubs`."""
