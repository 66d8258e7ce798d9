"""`--device cuda` where there is none: a refusal that names the remedy, and no silent fallback."""

import onnxruntime
import pytest
import torch

from tests.corpora import write_corpus
from tests.harness import failure_to_start, run_cli

no_provider = pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="it has CUDA"
)


@no_provider
@pytest.mark.parametrize("command", ["segment", "sentiment", "translate", "answer"])
def test_a_command_refuses(command):
    result = run_cli(command, "--device", "cuda", stdin="你好")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: this ONNX Runtime has no CUDA provider")


@no_provider
@pytest.mark.parametrize("workers", [1, 2])
def test_a_server_refuses(workers):
    assert "install onnxruntime-gpu" in failure_to_start("--device", "cuda", "--workers", workers)


@pytest.mark.skipif(torch.cuda.is_available(), reason="it has CUDA")
def test_training_refuses(tmp_path):
    corpus, out = write_corpus(tmp_path / "corpus.txt"), tmp_path / "out"
    result = run_cli("train", "segmenter", corpus, "--out", out, "--device", "cuda")
    assert result.returncode == 1
    assert "torch finds no CUDA device" in result.stderr
    assert not out.exists()
