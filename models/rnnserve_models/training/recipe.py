"""The choices that shape a network and its training. A bundle records them."""

from enum import StrEnum

import pydantic


class Cell(StrEnum):
    ELMAN = "elman"
    JORDAN = "jordan"
    GRU = "gru"
    LSTM = "lstm"


class Recipe(pydantic.BaseModel, frozen=True):
    cell: Cell = Cell.LSTM
    bidirectional: bool = True
    width: int
    """The size of the recurrent state, in each direction."""
    embedding_size: int | None = None
    """The size of a segmenter's vector for each character, which its recurrent layer reads."""
    layers: int | None = None
    """The depth of an encoder-decoder's encoder."""
    dropout: float | None = None
    """For the networks that write. The others have theirs built in."""
    epochs: int
    patience: int = 4
    """Training stops after this many epochs with no better dev score."""
    learning_rate: float
    seed: int = 0
