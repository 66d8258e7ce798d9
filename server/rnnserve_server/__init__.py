"""Transport, scheduling and metrics. Internal: run it with `rnnserve serve`."""
