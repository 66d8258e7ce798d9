"""The least that a grpc.aio server can do: return each request's bytes, without parsing them."""

import gc
import json
import sys

import grpc
import uvloop


async def _echo(request: bytes, context: object) -> bytes:
    return request


async def _serve(method: str) -> None:
    _, service, name = method.split("/")
    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(_echo)
    handlers = {name: handler}
    server = grpc.aio.server()
    # Both ways, as generated stubs do.
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])
    server.add_registered_method_handlers(service, handlers)
    port = server.add_insecure_port("127.0.0.1:0")
    gc.freeze()  # As rnnserve does.
    await server.start()
    print(json.dumps({"event": "ready", "grpc": f"127.0.0.1:{port}"}), file=sys.stderr, flush=True)
    await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(_serve(sys.argv[1]))
