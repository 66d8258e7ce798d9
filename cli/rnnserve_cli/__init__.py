"""The `rnnserve` command: arguments, users' files and printing."""
