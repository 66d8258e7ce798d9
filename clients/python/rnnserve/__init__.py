"""The Python client of rnnserve.

>>> from rnnserve import Client
>>> with Client("localhost:50051") as client:
...     words = client.segment("清华计算机系").words
"""

from rnnserve._client import AsyncClient, Client
from rnnserve._errors import (
    DeadlineError,
    Error,
    InvalidInputError,
    NotFoundError,
    OverloadedError,
    TooLargeError,
    UnavailableError,
)
from rnnserve._following import AsyncSentimentStream, SentimentStream
from rnnserve._results import Embedding, Segmentation, Sentiment, TagProbabilities
from rnnserve._version import __version__

__all__ = [
    "AsyncClient",
    "AsyncSentimentStream",
    "Client",
    "DeadlineError",
    "Embedding",
    "Error",
    "InvalidInputError",
    "NotFoundError",
    "OverloadedError",
    "Segmentation",
    "Sentiment",
    "SentimentStream",
    "TagProbabilities",
    "TooLargeError",
    "UnavailableError",
    "__version__",
]
