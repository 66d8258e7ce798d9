"""What a user asks `rnnserve train` for, whichever the task."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from torch import nn

from rnnserve import InvalidInputError
from rnnserve_export.bundling import check_destination, name_and_version
from rnnserve_models.runtime.bundle import GRAPH, WEIGHTS, Bundle, Source
from rnnserve_models.text.ngrams import CharIds
from rnnserve_models.training.checkpoint import Checkpoint, Run
from rnnserve_models.training.recipe import Recipe
from rnnserve_models.vectors.table import read_vectors, start_from_vectors, vectors_file

Item = TypeVar("Item")

_SHAPE = ("cell", "bidirectional", "width", "embedding_size", "layers")
_DEV_SHARE = 0.1
_MAX_DEV_ITEMS = 5000


@dataclass(frozen=True)
class TrainingConfig:
    data: Sequence[Path]
    dev: Sequence[Path]
    out: Path
    checkpoint: Path | None
    name: str | None
    credit: str
    terms: str
    encoding: str | None
    device: str
    settings: Mapping[str, Any]
    """The fields of the recipe that the user set."""
    base: Bundle | None = None
    """The model to fine-tune."""
    vectors: Path | None = None
    notes: str = ""

    def __post_init__(self) -> None:
        """Refuse now what would otherwise fail after the training."""
        check_destination(self.out)
        name_and_version(self.name, self.out)
        if self.checkpoint and self.checkpoint.resolve().is_relative_to(self.out.resolve()):
            raise InvalidInputError("--checkpoint must be outside --out")
        if self.base and self.vectors:
            raise InvalidInputError("give --from or --vectors, not both")

    def recipe(self, defaults: Recipe) -> Recipe:
        settings = dict(defaults) | dict(self.settings)
        if self.base:
            for name in _SHAPE:
                settings[name] = fixed = self.base.manifest.recipe.get(name)
                if self.settings.get(name, fixed) != fixed:
                    raise InvalidInputError(
                        f"--from keeps the model's shape, and its {name} is {fixed}"
                    )
        return Recipe.model_validate(settings)

    def gentle_recipe(self, defaults: Recipe) -> Recipe:
        """`recipe`, with a default learning rate at which fine-tuning forgets little."""
        rate = defaults.learning_rate / (8 if self.base else 1)
        return self.recipe(defaults.model_copy(update={"learning_rate": rate}))

    def read_split(
        self, read: Callable[[Path, str | None], list[Item]], seed: int
    ) -> tuple[list[Item], list[Item]]:
        """Return the examples to train on, and those for dev."""
        main, dev = (
            [example for path in paths for example in read(path, self.encoding)]
            for paths in (self.data, self.dev)
        )
        if not dev and len(main) < 2:
            raise InvalidInputError(
                f"{self.data[0]} has one line, so none is left to hold out for dev"
            )
        return (main, dev) if dev else hold_out(main, seed)

    def apply_vectors(self, chars: nn.Embedding, char_ids: CharIds) -> None:
        if self.vectors:
            vectors = read_vectors(vectors_file(self.vectors))
            start_from_vectors(chars, char_ids, vectors)

    def begin(
        self,
        task: str,
        recipe: Recipe,
        reading: Mapping[str, Any] | None = None,
        **more_data: Iterable[Path],
    ) -> Checkpoint:
        """Return the run's checkpoint, with the progress that it has made so far."""
        vectors = [vectors_file(self.vectors)] if self.vectors else []
        files = {"train": self.data, "dev": self.dev, "vectors": vectors, **more_data}
        name, version = name_and_version(self.name, self.out)
        run = Run(
            task=task,
            name=name,
            version=version,
            recipe=recipe,
            data=[_source(role, path) for role, paths in files.items() for path in paths],
            reading={"encoding": self.encoding, **(reading or {})},
            credit=self.credit,
            terms=self.terms,
            notes=self.notes,
        )
        if self.base:  # Its data's terms bind whatever is made from it.
            base = self.base.manifest
            origin = f"{base.name} {base.version}"
            run.data.append(
                Source(
                    role="base", file=origin, sha256=base.files.get(WEIGHTS) or base.files[GRAPH]
                )
            )
            if base.credit.startswith(run.credit) and base.terms.startswith(run.terms):
                run.credit, run.terms = base.credit, base.terms
            else:
                run.credit = f"{run.credit.rstrip('.')}. Fine-tuned from {origin}: {base.credit}"
                run.terms = f"{run.terms.rstrip('.')}. Fine-tuned from {origin}: {base.terms}"
        beside_out = Path(f"{self.out.resolve()}.checkpoint")
        return Checkpoint.begin(self.checkpoint or beside_out, run)


def hold_out(
    items: Sequence[Item], seed: int, most: int = _MAX_DEV_ITEMS
) -> tuple[list[Item], list[Item]]:
    """Split items at random into those to train on and those for dev."""
    count = min(max(round(len(items) * _DEV_SHARE), 1), most)
    held = set(np.random.default_rng(seed).choice(len(items), count, replace=False).tolist())
    train = [item for index, item in enumerate(items) if index not in held]
    return train, [items[index] for index in sorted(held)]


def _source(role: str, path: Path) -> Source:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    # One folder tells train.txt from train.txt, and gives away little of the user's disk.
    return Source(role=role, file="/".join(path.parts[-2:]), sha256=digest)
