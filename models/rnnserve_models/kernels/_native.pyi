from array import array
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float32]
_Ids: TypeAlias = NDArray[np.int32]
_Bytes: TypeAlias = NDArray[np.uint8]
_CodePoints: TypeAlias = NDArray[np.uint32]
_Runs: TypeAlias = list[tuple[int, str]]

LANES: int
RUNS_INT8: bool
"""Whether this CPU can run `Int8Matrix` and the functions after it."""

class Linear:
    def __init__(self, weights: _Floats, bias: _Floats, /) -> None: ...

class Lstm:
    def __init__(self, from_input: Linear, from_state: Linear, /) -> None: ...

class Recurrent:
    def __init__(self, cells: Sequence[Lstm], /) -> None: ...

class NgramTable:
    def __init__(self, keys: NDArray[np.uint64], values: _Ids, /) -> None: ...
    def __call__(self, keys: NDArray[np.uint64], /) -> _Ids: ...

class Tagger:
    def __init__(
        self,
        chars: _Floats,
        ngrams: _Floats,
        context: Sequence[Linear],
        recurrent: Recurrent,
        output: Linear,
        /,
    ) -> None: ...
    def __call__(self, chars: _Ids, ngrams: _Ids, lengths: _Ids, /) -> _Floats: ...

class WordTagger:
    def __init__(
        self,
        fact_ids: NgramTable,
        class_attributes: _Ids,
        bigrams: int,
        facts: _Floats,
        recurrent: Recurrent,
        output: Linear,
        own: Linear,
        /,
    ) -> None: ...
    def __call__(self, chars: _Ids, ngrams: _Ids, ends: Sequence[Sequence[int]], /) -> _Floats: ...

class Int16Linear:
    def __init__(self, pairs: _Ids, bias: _Ids, scales: _Floats, /) -> None: ...

class ReaderDirection:
    def __init__(self, chars: _Floats, evidence: Int16Linear, state: Int16Linear, /) -> None: ...

class Reader:
    STATE_UNIT: int
    def __init__(self, directions: Sequence[ReaderDirection], /) -> None: ...
    def __call__(
        self, chars: _Ids, evidence: NDArray[np.int8], lengths: _Ids, state: _Floats, /
    ) -> _Floats: ...

class EntityTagger:
    def __init__(
        self,
        chars: _Floats,
        bigrams: _Floats,
        from_bigrams: Linear,
        attributes: _Floats,
        recurrent: Recurrent,
        output: Linear,
        /,
    ) -> None: ...
    def __call__(self, chars: _Ids, bigrams: _Ids, words: _Bytes, lengths: _Ids, /) -> _Floats: ...

class Layout:
    def __init__(self, folding: _CodePoints, kinds: _Bytes, /) -> None: ...
    def __call__(self, texts: Sequence[str], /) -> tuple[_Ids, _CodePoints, _Bytes, _Runs]: ...

class Cutter:
    def __init__(
        self,
        layout: Layout,
        judge: Callable[[memoryview, _Runs], None],
        char_ids: NDArray[np.uint16],
        table: NgramTable,
        tagger: Tagger,
        /,
    ) -> None: ...
    def __call__(
        self, texts: Sequence[str], words: WordTagger | None, person: int, /
    ) -> list[array[int] | tuple[list[int], list[int], str, bytes]]: ...

def count_marked(text: str, marked: NDArray[np.bool_], /) -> int: ...
def packed_entries(path: Sequence[int], arrays: list[array[int]], /) -> bytes: ...
def reader_features(
    windows: Sequence[str],
    folding: _CodePoints,
    char_ids: NDArray[np.uint16],
    rows: NgramTable,
    evidence: NDArray[np.int8],
    /,
) -> tuple[_Ids, NDArray[np.int8]]: ...
def row_ends(ends_word: NDArray[np.bool_], lengths: _Ids, /) -> list[list[int]]: ...
def tagger_features(
    folded: _CodePoints, char_ids: NDArray[np.uint16], table: NgramTable, /
) -> tuple[_Ids, _Ids]: ...
def best_entities(
    scores: _Floats, lengths: _Ids, max_risks: _Floats, /
) -> list[tuple[int, int, int, int, float]]: ...
def best_word_ends(scores: _Floats, gaps: _Bytes, /, *hints: object) -> NDArray[np.bool_]: ...

class Int8Matrix:
    def __init__(self, weights: NDArray[np.int8], scales: _Floats, bias: _Floats, /) -> None: ...
    def __call__(self, inputs: _Floats, /, spare: int = 0) -> _Floats: ...

def lstm_step(from_state: Int8Matrix, projected: _Floats, memory: _Floats, /) -> _Floats: ...
def lstm_read(
    from_state: Int8Matrix, projected: _Floats, lengths: Sequence[int], backward: bool, /
) -> _Floats: ...
def attend(
    queries: _Floats,
    keys: Sequence[_Floats],
    values: Sequence[_Floats],
    counts: Sequence[int],
    heads: int,
    /,
) -> tuple[_Floats, _Floats]: ...
def layer_norm(gain: _Floats, bias: _Floats, inputs: _Floats, /) -> _Floats: ...
def log_softmax(scores: _Floats, /) -> None: ...
