"""The segmenter's pipeline in MLServer. It runs in MLServer's own environment."""

import asyncio
import json
import sys

from mlserver import MLModel, MLServer, ModelSettings, Settings
from mlserver.codecs import StringCodec
from mlserver.types import InferenceRequest, InferenceResponse
from mlserver.utils import install_uvloop_event_loop

from rnnserve_models.segmenter import Segmenter


class Segmenting(MLModel):
    async def load(self) -> bool:
        self._segmenter = Segmenter.load()
        self._segmenter.warm_up()
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        results = self._segmenter.segment_many(StringCodec.decode_input(payload.inputs[0]))
        # A batch's reply is split by rows, so each text's words have to be one element.
        rows = [json.dumps(result.words, ensure_ascii=False) for result in results]
        return InferenceResponse(
            model_name=self.name, outputs=[StringCodec.encode_output("words", rows)]
        )


async def _serve(batch: int, wait_ms: int, workers: int, *ports: int) -> None:
    grpc_port, http_port, metrics_port = ports
    settings = Settings(
        host="127.0.0.1",
        grpc_port=grpc_port,
        http_port=http_port,
        metrics_port=metrics_port,
        metrics_endpoint=None,  # Its metrics and its log of calls would only slow it.
        debug=False,
        parallel_workers=workers,
    )
    model = ModelSettings(
        name="segmenter",
        implementation="mlserver_app.Segmenting",
        max_batch_size=batch,
        max_batch_time=wait_ms / 1000,
    )
    await MLServer(settings).start([model])


if __name__ == "__main__":
    install_uvloop_event_loop()
    asyncio.run(_serve(*map(int, sys.argv[1:])))
