"""The HTTP port: every unary RPC in JSON, and the playground."""
