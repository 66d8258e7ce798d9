"""Runs on a local Ray, in the folder of its argument: Parquet in, each model, and Parquet out."""

import sys
from pathlib import Path

import ray

from rnnserve_models.decoding.declining import FAULTS_ONLY
from rnnserve_models.ray_data import Answer, Caption, Classify, FindEntities, Segment, Translate
from rnnserve_models.segmenter import Dictionary

folder = Path(sys.argv[1])


class Counted(Segment):
    def __init__(self, **options):
        super().__init__(**options)
        with (folder / "loads").open("a") as loads:
            print("loaded", file=loads)


def apply(dataset, step, batch_format="default", **options):
    return dataset.map_batches(
        step,
        fn_constructor_kwargs=options,
        batch_format=batch_format,
        batch_size=2,
        compute=ray.data.ActorPoolStrategy(size=1),
    )


# The CPUs are only slots, for the actors and the tasks that read and write.
ray.init(address="local", num_cpus=9, include_dashboard=False, object_store_memory=200_000_000)
try:
    rows = ray.data.read_parquet(str(folder / "in"), override_num_blocks=1).materialize()
    words = {"dictionaries": [Dictionary.read(folder / "names.forced.txt")], "tags": True}
    everything = apply(rows, Segment, "pyarrow", **words)
    for step in Classify, FindEntities, Translate, Answer:
        everything = apply(everything, step, "pyarrow")
    seeing = {"image_encoder": sys.argv[2], "min_confidence": FAULTS_ONLY}  # They are drawings.
    everything = apply(everything, Caption, "pyarrow", column="image", **seeing)
    everything.write_parquet(str(folder / "pyarrow"))

    texts = rows.select_columns(["id", "text"])
    apply(texts, Counted, **words).write_parquet(str(folder / "default"))
    try:
        apply(texts, Segment, column="review").materialize()
    except Exception as error:
        (folder / "failure").write_text(str(error), encoding="utf-8")
finally:
    ray.shutdown()
