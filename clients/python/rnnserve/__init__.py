"""The Python client of rnnserve.

>>> from rnnserve import Client
>>> with Client("localhost:50051") as client:
...     words = client.segment("清华计算机系").words
"""

from rnnserve._async_client import AsyncClient
from rnnserve._client import Client
from rnnserve._errors import (
    DeadlineError,
    Error,
    InvalidInputError,
    NotFoundError,
    OverloadedError,
    TooLargeError,
    UnavailableError,
)
from rnnserve._results import Segmentation, TagProbabilities
from rnnserve._version import __version__

__all__ = [
    "AsyncClient",
    "Client",
    "DeadlineError",
    "Error",
    "InvalidInputError",
    "NotFoundError",
    "OverloadedError",
    "Segmentation",
    "TagProbabilities",
    "TooLargeError",
    "UnavailableError",
    "__version__",
]
