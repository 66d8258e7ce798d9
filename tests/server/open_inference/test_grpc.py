"""The Open Inference Protocol, through tritonclient and through its raw stubs."""

import asyncio
import json
import re
import subprocess
import sys
from queue import SimpleQueue

import pytest
import tritonclient.grpc as triton
from grpc import StatusCode
from tritonclient.grpc import aio, service_pb2, service_pb2_grpc

from rnnserve import __version__
from rnnserve_server.open_inference import schema
from tests.harness import PATIENCE, Server, copy_bundle, needs, wait_until
from tests.pictures import quarters, saved
from tests.server.open_inference.triton import infer, results, tensor
from tests.server.web.calls import call
from tests.server.wire import SENTENCE, random_texts, refusal

SEGMENT, CLASSIFY = "SegmenterService/Segment", "SentimentService/Classify"
TRANSLATE, ANSWER = "TranslatorService/Translate", "AnswererService/Answer"
ONE = b"\x01\0\0\0a"


@pytest.fixture
def client(server):
    with triton.InferenceServerClient(server.target) as client:
        yield client


@pytest.fixture
def stub(server):
    return service_pb2_grpc.GRPCInferenceServiceStub(server.channel)


def request(raw=(ONE,), model="segmenter", outputs=(), parameters=None, **input):
    return service_pb2.ModelInferRequest(
        model_name=model,
        inputs=[{"name": "text", "datatype": "BYTES", "shape": [1]} | input],
        outputs=outputs,
        parameters=parameters,
        raw_input_contents=raw,
    )


def test_probes_and_metadata(client):
    assert client.is_server_live()
    assert client.is_server_ready()
    about = client.get_server_metadata()
    assert (about.name, about.version) == ("rnnserve", __version__)
    ready = [name for name in ("jieba", "captioner", "nobody", "") if client.is_model_ready(name)]
    assert ready == ["jieba"]  # This server lacks the image encoder.
    for name, given in ("segmenter", "text"), ("captioner", "image"):
        model = client.get_model_metadata(name)
        described = [(t.name, t.datatype, t.shape) for t in (*model.inputs, *model.outputs)]
        assert described == [(given, "BYTES", [-1]), ("result", "BYTES", [-1])]
    with pytest.raises(triton.InferenceServerException, match=r"NOT_FOUND.*nobody.*segmenter"):
        client.get_model_metadata("nobody")


@pytest.mark.parametrize(
    ("model", "rpc", "texts", "parameters", "options"),
    [
        ("segmenter", SEGMENT, [], {}, {}),
        ("segmenter", SEGMENT, [*random_texts(300), SENTENCE * 400], {}, {}),
        ("jieba", SEGMENT, [SENTENCE], {}, {}),
        (
            *("segmenter", SEGMENT, ["𠮷" + SENTENCE]),
            {"user_words": '["张和"]', "tags": "true", "mode": "search", "offset_unit": "utf16"},
            {"options": {"user_words": ["张和"], "tags": True, "mode": 2, "offset_unit": 3}},
        ),
        ("sentiment", CLASSIFY, ["", "还行"], {"min_confidence": "0.99"}, {"minConfidence": 0.99}),
        ("translator", TRANSLATE, ["我在法国长大。", "It is raining."], {}, {}),
        (
            *("translator", TRANSLATE, ["你好。"], {"to": "en", "n_best": 2, "alignment": True}),
            {"to": "en", "search": {"n_best": 2}, "alignment": True},
        ),
        (
            *("entities", "EntityService/FindEntities", ["王小明在蓝桥驿有3元"]),
            {"rules": '["AMOUNT"]', "names": '{"蓝桥驿": "ORG"}'},
            {"rules": ["AMOUNT"], "names": {"蓝桥驿": "ORG"}},
        ),
        ("answerer", ANSWER, ["每盒有6个苹果，4盒一共有多少个？"], {}, {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_results_are_the_typed_apis(server, client, model, rpc, texts, parameters, options):
    typed = call(server, {"texts": texts, "model": model} | options, f"/rnnserve.v1.{rpc}").json
    assert infer(client, model, texts, parameters=parameters, priority=1) == typed.get(
        "results", []
    )


def test_images_are_captioned_and_a_bad_one_fails_alone(seeing_server, captioner):
    photo = saved(quarters())
    with triton.InferenceServerClient(seeing_server.target) as client:
        assert client.is_model_ready("captioner")
        bad, empty, good = infer(client, "captioner", [b"no image", b"", photo], "image")
        [english] = infer(client, "captioner", [photo], "image", parameters={"language": "en"})
    assert bad["error"]["code"] == empty["error"]["code"] == 3
    assert good["value"]["text"] == captioner.caption(photo).text
    assert english["value"]["text"] == captioner.caption(photo, "en").text


def test_the_async_client_gets_its_id_and_its_shape_back(server):
    async def ask():
        async with aio.InferenceServerClient(server.target) as client:
            wanted = [triton.InferRequestedOutput("result")]
            given = [tensor([["你"], ["好"]])]
            return await client.infer("segmenter", given, outputs=wanted, request_id="七")

    reply = asyncio.run(ask())
    assert reply.as_numpy("result").shape == (2, 1)
    assert [each["value"]["words"] for each in results(reply)] == [["你"], ["好"]]
    about, typed = reply.get_response(), call(server, {}).json
    assert (about.id, about.model_name) == ("七", "segmenter")
    assert about.model_version == typed["modelVersion"]
    assert about.parameters["fingerprint"].string_param == typed["fingerprint"]


def test_tritons_reserved_parameters_are_ignored(stub):
    reply = stub.ModelInfer(request(parameters={"triton_x": {"int64_param": 1}}))
    assert reply == stub.ModelInfer(request())


def test_a_stream_answers_in_order_and_outlives_a_failure(client):
    replies = SimpleQueue()
    client.start_stream(lambda result, error: replies.put(error or result))
    texts = [SENTENCE * 2000, "好", "", "山"]
    for text in texts:
        client.async_stream_infer("segmenter", [tensor([text])], request_id=str(len(text)))
        client.async_stream_infer("nobody", [tensor([text])])
    client.async_stream_infer("translator", [tensor(["好"])], parameters={"beam": 99})
    for text in texts:
        reply = replies.get(timeout=PATIENCE)
        assert reply.get_response().id == str(len(text))
        assert "".join(results(reply)[0]["value"].get("words", [])) == text
        assert replies.get(timeout=PATIENCE).message().startswith("NOT_FOUND: no model")
    assert re.match("INVALID_ARGUMENT: .*beam", replies.get(timeout=PATIENCE).message())
    client.stop_stream()


def test_typed_contents_are_answered_raw(stub):
    reply = stub.ModelInfer(request(raw=(), contents={"bytes_contents": ["好".encode()]}))
    expected = '{"value":{"words":["好"],"ends":[1]}}'.encode()
    assert reply.raw_output_contents == [len(expected).to_bytes(4, "little") + expected]


def test_text_that_is_not_utf8_fails_alone_and_calls_are_counted_once(server, client):
    def counts():
        names = "rnnserve_requests_total", "rnnserve_refused_inputs_total"
        return [server.metric(name, model="segmenter") for name in names]

    before = counts()
    first, bad, last = infer(client, "segmenter", ["你", "你好".encode("gbk"), "好"])
    assert (first["value"]["words"], last["value"]["words"]) == (["你"], ["好"])
    assert bad["error"]["code"] == 3
    assert "UTF-8" in bad["error"]["message"]
    assert counts() == [count + 1 for count in before]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (request(name="input"), "one input, 'text', and got.*input"),
        (request(name="长" * 9000), "one input"),
        (request(model="captioner"), "one input, 'image'"),
        (service_pb2.ModelInferRequest(model_name="segmenter"), "one input"),
        (request(outputs=[{"name": "words"}]), "one output, 'result'"),
        (request(datatype="FP32"), "must be BYTES"),
        *((request(shape=shape), r"\[n\] or \[n, 1\]") for shape in ([], [-1], [1, 2], [1, 1, 1])),
        (request(shape=[2]), r"\[2\], but 1 elements"),
        (request(shape=[2**62]), "the limit is"),
        (request(raw=[ONE * 2]), "but more elements"),
        (request(raw=()), "but 0 elements"),
        (request(raw=[ONE, ONE]), "2 entries"),
        (request(raw=[b"plain text"]), "byte 0 runs past.*little-endian"),
        (request(raw=[ONE + b"\0\0"]), "byte 5 runs past"),
        (request(contents={"bytes_contents": [b"a"]}), "not both"),
        (request(raw=(), contents={"int_contents": [1]}), "bytes_contents"),
        (request(outputs=[{"name": "result", "parameters": {"classification": {}}}]), "supported"),
        (request(parameters={"to": {"string_param": "en"}}), "no parameter.*'to'.*user_words"),
        (request(parameters={"model": {"string_param": "jieba"}}), "no parameter"),
        (request(parameters={"tags": {}}), "no value"),
        (request(parameters={"tags": {"string_param": "maybe"}}), "tags.*true or false"),
        (request(parameters={"mode": {"string_param": "fast"}}), "words, search, full"),
        (request(parameters={"user_words": {"string_param": "张和"}}), "JSON array"),
        (request(model="translator", parameters={"beam": {"int64_param": 99}}), "beam"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_request_is_refused_with_its_cause_and_counted(server, stub, message, cause):
    before = server.metric("rnnserve_requests_total", code="INVALID_ARGUMENT")
    code, details = refusal(stub.ModelInfer, message)
    assert code == StatusCode.INVALID_ARGUMENT
    assert re.search(cause, details)
    assert server.metric("rnnserve_requests_total", code="INVALID_ARGUMENT") == before + 1


@pytest.mark.parametrize("method", ["ModelInfer", "ModelReady"])
def test_bytes_that_are_no_message_are_refused(server, method):
    send = server.channel.unary_unary(f"/{schema.NAME}/{method}")
    assert refusal(send, b"\xff")[0] == StatusCode.INVALID_ARGUMENT


def test_a_version_can_be_pinned_and_a_draining_server_is_not_ready(tmp_path):
    for version in "1", "2":
        copy_bundle("sentiment", tmp_path / version, name="mine", version=version)
    with (
        Server("--models", tmp_path, "--only", "mine", "--drain-seconds", 10 * PATIENCE) as server,
        triton.InferenceServerClient(server.target) as client,
    ):
        assert client.get_model_metadata("mine").versions == ["2", "1"]
        assert [client.is_model_ready("mine", version) for version in "13"] == [True, False]
        replies = [client.infer("mine", [tensor(["好"])], version) for version in ("", "1")]
        assert [reply.get_response().model_version for reply in replies] == ["2", "1"]
        with pytest.raises(triton.InferenceServerException, match=r"NOT_FOUND.*mine@2, mine@1"):
            client.infer("mine", [tensor(["好"])], "3")
        server.process.terminate()
        wait_until(lambda: not client.is_server_ready())
        assert client.is_server_live()


def test_every_field_has_tritons_number_and_type():
    def fields(message):
        for field in message.fields:
            yield field.full_name, field.number, field.type
            if field.enum_type:
                yield from ((value.name, value.number) for value in field.enum_type.values)
            if field.message_type:
                yield from fields(field.message_type)

    ours = schema.pool_with([]).FindServiceByName(schema.NAME).methods
    theirs = service_pb2.DESCRIPTOR.services_by_name["GRPCInferenceService"].methods_by_name
    assert len(ours) == 10
    for method in ours:
        for side in "input_type", "output_type":
            expected = set(fields(getattr(theirs[method.name], side)))
            assert set(fields(getattr(method, side))) <= expected
        assert (method.client_streaming, method.server_streaming) == (
            theirs[method.name].client_streaming,
            theirs[method.name].server_streaming,
        )


@pytest.mark.parametrize("order", [1, -1])
def test_the_schema_loads_beside_tritonclients_in_either_order(order):
    ours = f"from {schema.__name__} import message; message('ModelInferRequest')"
    script = "; ".join([ours, "import tritonclient.grpc"][::order])
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@needs("grpcurl")
def test_reflection_describes_it(server):
    command = "grpcurl", "-plaintext", "-d", '{"name": "segmenter"}', server.target
    reply = subprocess.check_output([*command, f"{schema.NAME}/ModelReady"], timeout=PATIENCE)
    assert json.loads(reply) == {"ready": True}
