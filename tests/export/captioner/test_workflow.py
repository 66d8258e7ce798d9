"""From a folder of images and their captions to a served captioner."""

import json
import random

import pytest

from rnnserve import Client
from tests.harness import Server, run_cli
from tests.pictures import saved, shape

CAPTIONS = {"ellipse": ("一个圆。", "A circle."), "rectangle": ("一个方块。", "A square.")}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder, pick, rows = tmp_path_factory.mktemp("shapes"), random.Random(0), []
    (folder / "images").mkdir()
    for number, kind in enumerate([*CAPTIONS] * 15):
        shape(kind, pick).save(folder / f"images/{number}.png")
        rows += (f"{number}.png,{caption}" for caption in CAPTIONS[kind])
    (folder / "images/broken.jpg").write_bytes(b"\xff\xd8")
    (folder / "captions.csv").write_text("\n".join([*rows, "broken.jpg,A blur."]), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def run(work, image_encoder):
    def run(command, *flags):
        result = run_cli(
            *(command, "captioner", work / "images", work / "captions.csv", *flags),
            variables={"HF_HOME": str(work / "home"), "RNNSERVE_IMAGE_ENCODER": str(image_encoder)},
        )
        assert result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def first_run(work, run):
    return run(
        "train", "--out", work / "bundles/shapes", "--width", 32, "--dropout", 0, "--epochs", 24
    )


def test_it_learns_to_describe_unseen_images_in_both_languages(first_run, work, image_encoder):
    pick, kinds = random.Random(1), [*CAPTIONS] * 3
    images = [saved(shape(kind, pick), "JPEG") for kind in kinds]
    flags = "--models", work / "bundles", "--only", "shapes", "--image-encoder", image_encoder
    with Server(*flags) as server, Client(server.target) as client:
        found = [[c.text for c in client.caption_many(images, to)] for to in ("zh", "en")]
    assert list(zip(*found, strict=True)) == [CAPTIONS[kind] for kind in kinds]


def test_a_second_run_encodes_only_what_has_no_vector(first_run, work, run):
    assert "Encoding 31 images" in first_run.stderr
    assert "broken.jpg: the bytes are no image" in first_run.stderr
    shape("ellipse", random.Random(2)).save(work / "images/0.png")
    flags = "--from", work / "bundles/shapes", "--epochs", 1, "--out", work / "tuned"
    assert "Encoding 2 images" in run("train", *flags).stderr
    scores = json.loads(run("evaluate", "--model", work / "tuned", "--json").stdout)
    assert scores["bleu_zh"] == 100
