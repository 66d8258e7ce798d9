"""One job on a real Ray, in a process of its own, and what it wrote."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rnnserve import Client, Error
from tests.harness import environment
from tests.pictures import quarters, saved

TEXTS = [
    None,
    None,  # a whole batch
    "",
    " ",
    "我们主张和平",
    "每盒有6个苹果，4盒一共有多少个？",
    "下班👩\u200d💻回家，他住在𠮷田村\r\n",
    "王小明說圖書館週末開放",
]
IMAGES = [None, None, b"", b"not an image", saved(quarters()), None, None, None]
ROWS = pa.table(
    {
        "id": range(len(TEXTS)),
        "text": TEXTS,
        "image": IMAGES,
        "order": [None, None, None, *range(2**62 + 1, 2**62 + 6)],
    }
)
PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # loopback


@pytest.fixture(scope="module")
def job(tmp_path_factory, dictionary_folder, image_encoder):
    folder = tmp_path_factory.mktemp("ray")
    (folder / "in").mkdir()
    pq.write_table(ROWS, folder / "in/rows.parquet")
    shutil.copy(dictionary_folder / "names.forced.txt", folder)
    # With no such file in its home, Ray asks the clouds' metadata addresses where it runs, even
    # when its usage statistics are off.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    with tempfile.TemporaryDirectory() as short:  # A socket's path has about 100 bytes at most.
        result = subprocess.run(
            [sys.executable, Path(__file__).with_name("job.py"), folder, image_encoder],
            capture_output=True,
            encoding="utf-8",
            env=environment(**PRIVATE, HOME=str(folder), RAY_TMPDIR=short),
        )
    assert result.returncode == 0, result.stdout + result.stderr
    return folder


def written(folder):
    """Joining the files fails unless they have one schema."""
    return pa.concat_tables(map(pq.read_table, folder.glob("*.parquet"))).sort_by("id")


def served(many, items, field, **options):
    """Return the value and the error that each item gets from the server."""
    outcomes = many([item for item in items if item is not None], on_error="yield", **options)
    pairs = (
        (None, str(each)) if isinstance(each, Error) else (getattr(each, field), None)
        for each in outcomes
    )
    null = "image is null" if items is IMAGES else "text is null"
    return [(None, null) if item is None else next(pairs) for item in items]


def found(table, name, suffix=""):
    return list(
        zip(table[name + suffix].to_pylist(), table[f"{name}_error"].to_pylist(), strict=True)
    )


@pytest.mark.parametrize("batch_format", ["pyarrow", "default"])
def test_the_words_are_the_servers(job, client, batch_format):
    table, options = written(job / batch_format), {"dictionaries": ["names"], "tags": True}
    assert found(table, "words") == served(client.segment_many, TEXTS, "words", **options)
    assert found(table, "words", "_tags") == served(client.segment_many, TEXTS, "tags", **options)
    assert table.select(["id", "text"]).equals(ROWS.select(["id", "text"]))


def test_the_other_text_models_agree_with_the_server(job, client):
    table = written(job / "pyarrow")
    assert found(table, "sentiment") == served(client.sentiment_many, TEXTS, "label")
    assert found(table, "sentiment", "_scores") == [
        (scores and pytest.approx(scores, abs=1e-5), error)
        for scores, error in served(client.sentiment_many, TEXTS, "scores")
    ]
    assert found(table, "entities", "_redacted") == [
        (redact and redact(), error)
        for redact, error in served(client.entities_many, TEXTS, "redacted")
    ]
    assert found(table, "translation") == served(client.translate_many, TEXTS, "text")
    assert found(table, "answer") == served(client.answer_many, TEXTS, "text")
    assert found(table, "answer", "_equation") == served(client.answer_many, TEXTS, "equation")


def test_the_captions_are_the_servers(job, seeing_server):
    with Client(seeing_server.target) as client:
        expected = served(client.caption_many, IMAGES, "text")
    assert found(written(job / "pyarrow"), "caption") == expected


def test_other_columns_pass_through_exactly(job):
    assert written(job / "pyarrow").select(ROWS.column_names).equals(ROWS)


def test_an_actor_loads_its_model_once(job):
    assert (job / "loads").read_text() == "loaded\n"


def test_a_missing_column_fails_the_job_with_its_cause(job):
    reason = "there is no column 'review'; set column= to one of 'id', 'text'"
    assert reason in (job / "failure").read_text("utf-8")
