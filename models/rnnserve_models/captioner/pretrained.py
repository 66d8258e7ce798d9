"""The image encoder's weights, which are their publisher's and so are in no bundle."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from rnnserve import InvalidInputError
from rnnserve.types import NotReadyError
from rnnserve_models.outputs import delete_cached
from rnnserve_models.runtime.bundle import checksum

REPOSITORY = "facebook/dinov2-small"
FILE = "model.safetensors"
VECTOR_SIZE = 768

_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_REMEDY = (
    "set HF_ENDPOINT to a mirror, or run `rnnserve models pull --to DIR` on a connected machine "
    "and give that folder as --image-encoder"
)


def stored_weights(folder: Path | None) -> bytes | None:
    """Return the weights from the user's folder, or else from the cache if it has them whole."""
    if folder is None:
        with suppress(OSError):
            return _verified(_cached_file())
        return None
    remedy = f"fill it with `rnnserve models pull --to {folder}`"
    if not (folder / FILE).is_file():
        raise InvalidInputError(f"the image encoder's folder has no {FILE}; {remedy}")
    if weights := _verified(folder / FILE):
        return weights
    raise InvalidInputError(f"{folder / FILE} does not match {REPOSITORY}'s checksum; {remedy}")


def download_weights() -> bytes:
    """Fetch the weights into Hugging Face's cache, over a damaged copy if there is one."""
    with suppress(OSError):
        if not _verified(cached := _cached_file()):
            # Even a forced download would keep it.
            delete_cached(cached, cache=cached.parents[2])
    try:
        weights = _verified(_downloaded_file())
    except Exception as error:  # The hub's errors and its HTTP library's share no narrower base.
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise NotReadyError(
            f"cannot download the image encoder, {REPOSITORY} ({cause:.200}); {_REMEDY}"
        ) from None
    if weights is None:
        raise NotReadyError(f"the download of {REPOSITORY} does not match its checksum; {_REMEDY}")
    return weights


def fetch_weights(folder: Path | None) -> bytes:
    if weights := stored_weights(folder):
        return weights
    print(f"Downloading the image encoder, {REPOSITORY} (88 MB)", file=sys.stderr)
    return download_weights()


def _cached_file() -> Path:
    """By the cache's documented layout. The hub's client takes a third of a second to say it."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = "--".join(["models", *REPOSITORY.split("/")])
    return Path(HF_HUB_CACHE, folder, "snapshots", _REVISION, FILE)


def _downloaded_file() -> Path:
    from huggingface_hub import constants, hf_hub_download

    if os.environ.get("HF_ENDPOINT"):
        constants.HF_HUB_DISABLE_XET = True  # Xet would take the bytes from its own host.
    return Path(hf_hub_download(REPOSITORY, FILE, revision=_REVISION))


def _verified(path: Path) -> bytes | None:
    content = path.read_bytes()
    return content if checksum(content) == _SHA256 else None
