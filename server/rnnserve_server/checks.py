"""The limits on a request's texts, which hold for every model."""

from rnnserve import InvalidInputError
from rnnserve_server.settings import Limits


def check_count(texts: int, limits: Limits) -> None:
    if texts > limits.max_request_texts:
        raise InvalidInputError(
            f"the request has {texts:,} texts, and the limit is "
            f"{limits.max_request_texts:,}; send them in several requests"
        )


def too_long(text: str, limits: Limits) -> InvalidInputError:
    return InvalidInputError(
        f"the text has {len(text):,} characters, and the limit is {limits.max_text_chars:,}; "
        "split it, or raise the server's --max-text-chars"
    )
