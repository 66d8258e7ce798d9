"""Which cell to choose: the experiments behind docs/cells.md."""
