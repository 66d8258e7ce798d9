"""Measures rnnserve beside its peers, in one run, and prints Markdown tables."""
