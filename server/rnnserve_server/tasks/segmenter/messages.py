"""The segmenter's messages to jobs, and jobs to messages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from rnnserve import Error, InvalidInputError
from rnnserve.types import METHODS, MODES, Ranking, SegmentFlags, to_message
from rnnserve.v1 import common_pb2
from rnnserve.v1.segmenter_pb2 import (
    ExtractKeywordsResponse,
    SegmentOptions,
    SegmentResponse,
    SegmentStreamResponse,
)
from rnnserve_models.runtime.batching import Plan, blocks
from rnnserve_models.segmenter import Dictionary
from rnnserve_models.segmenter.dictionaries.dictionary import MAX_USER_WORDS_CHARS
from rnnserve_models.segmenter.engine import Engine
from rnnserve_models.segmenter.job import Options, SegmentJob
from rnnserve_models.segmenter.keywords import Ranker
from rnnserve_server.repository.registry import ServedModel
from rnnserve_server.rpc.checks import too_long
from rnnserve_server.rpc.results import INPUTS_BETWEEN_PAUSES
from rnnserve_server.settings import Limits
from rnnserve_server.task import Resource
from rnnserve_server.tasks.segmenter.dictionaries import DICTIONARY, SYNONYMS
from rnnserve_server.tasks.segmenter.replies import Fill, fill_ends, fill_keywords, fill_words

Reply = TypeVar("Reply", SegmentResponse, SegmentStreamResponse, ExtractKeywordsResponse)

MAX_DOCUMENT_CHARS = 1_000_000
"""For tokens and keywords, which are worked out over a whole text while other requests wait."""

_BLOCK_TEXTS = 512  # Their jobs are made and sorted in one go.
_MAX_SHORT_BYTES, _MAX_PLAIN_BYTES, _MAX_PLAIN_SETUPS = 1 << 14, 20, 256
_MAX_REPLY_MEMORY = 256 << 20
_MEMORY_BETWEEN_PAUSES = 4 << 20
_OFFSET_UNITS = frozenset(common_pb2.OffsetUnit.values())
_MODES = {0: "words"} | {number: name for name, number in MODES.items()}
_METHODS = {0: "tfidf"} | {number: name for name, number in METHODS.items()}
_flags = cache(SegmentFlags)


class SegmentCall(NamedTuple):
    request: Any
    size: int
    own_dictionaries: list[Dictionary]
    limits: Limits


class _Setup(NamedTuple):
    """How the texts of a request are answered."""

    options: Options
    fill: Fill
    most_chars: int
    ends_unit: int | None = None
    """The unit of the offsets, if the words' ends are all that is wanted."""


# Working one out costs more than a sentence does, and most requests ask for one of a few.
_plain_setups: WeakKeyDictionary[Engine, dict[bytes, _Setup]] = WeakKeyDictionary()


def plan_words(
    reply_type: type[Reply], model: ServedModel[Engine], call: SegmentCall
) -> Plan[SegmentJob, Reply]:
    return (yield from _answer(reply_type(), model, call, _words_setup(model, call)))


def _words_setup(model: ServedModel[Engine], call: SegmentCall) -> _Setup:
    if call.size > _MAX_SHORT_BYTES:
        return _set_up_words(model, call)
    asked: SegmentOptions = call.request.options
    key, known = asked.SerializeToString(), _plain_setups.setdefault(model.pipeline, {})
    if not (setup := known.get(key)):
        setup = _set_up_words(model, call)
        # What a name stands for may change at a reload.
        has_names = asked.dictionaries or asked.own_dictionaries or asked.synonyms
        if len(key) <= _MAX_PLAIN_BYTES and len(known) < _MAX_PLAIN_SETUPS and not has_names:
            known[key] = setup
    return setup


def _set_up_words(model: ServedModel[Engine], call: SegmentCall) -> _Setup:
    asked: SegmentOptions = call.request.options
    if asked.offset_unit not in _OFFSET_UNITS:
        raise InvalidInputError(f"offset_unit {asked.offset_unit} is not an OffsetUnit")
    mode = _choice("mode", asked.mode, _MODES)
    extras = asked.builtin_stop_words, asked.pinyin, asked.initials
    flags = _flags(asked.probabilities, asked.tags, asked.join_names, mode, None, *extras)
    if pinned := asked.fingerprint:
        flags = replace(flags, fingerprint=pinned)
    most = call.limits.max_text_chars if mode == "words" else MAX_DOCUMENT_CHARS

    synonyms = _resources(model, SYNONYMS, asked.synonyms)
    analyser = model.pipeline.analyser(flags, synonyms, _strings(asked, "stop_words"))
    fill = partial(fill_words, analyser, asked.omit_words, asked.offset_unit)
    ends_unit = asked.offset_unit if asked.omit_words and not flags.wants_details else None
    return _Setup(_options(model, call, flags), fill, most, ends_unit)


def plan_keywords(
    model: ServedModel[Engine], call: SegmentCall
) -> Plan[SegmentJob, ExtractKeywordsResponse]:
    request, engine = call.request, model.pipeline
    method = _choice("method", request.method, _METHODS)
    top = request.top if request.HasField("top") else Ranking.top
    lists = _strings(request, "allowed_tags"), _strings(request, "stop_words")
    ranking = Ranking(method, top, *lists)
    ranker = Ranker(ranking, engine.folding)
    flags = SegmentFlags(
        join_names=request.options.join_names, fingerprint=request.options.fingerprint
    )
    options = _options(model, call, engine.for_keywords(flags, ranking))
    setup = _Setup(options, partial(fill_keywords, ranker), MAX_DOCUMENT_CHARS)
    return (yield from _answer(ExtractKeywordsResponse(), model, call, setup))


def _options(model: ServedModel[Engine], call: SegmentCall, flags: SegmentFlags) -> Options:
    asked: SegmentOptions = call.request.options
    dictionaries = call.own_dictionaries + _resources(model, DICTIONARY, asked.dictionaries)
    return model.pipeline.options(_strings(asked, "user_words"), dictionaries, flags)


def _answer(
    reply: Reply, model: ServedModel[Engine], call: SegmentCall, setup: _Setup
) -> Plan[SegmentJob, Reply]:
    engine, (options, fill, most_chars, ends_unit) = model.pipeline, setup
    reply.model_version, reply.fingerprint = engine.version, options.fingerprint
    limit = min(most_chars, call.limits.max_text_chars)
    memory, next_pause = 0, _MEMORY_BETWEEN_PAUSES
    for texts in blocks(call.request.texts, _BLOCK_TEXTS):
        jobs = [SegmentJob(text, options) for text in texts if len(text) <= limit]
        yield jobs
        model.metrics.record_texts([job.text for job in jobs], engine)
        is_whole = len(jobs) == len(texts)
        if ends_unit is not None and is_whole and (added := fill_ends(reply, jobs, ends_unit)):
            _check_reply(memory := memory + added)
            continue
        finished = iter(jobs)
        for number, text in enumerate(texts, start=1):
            if not number % INPUTS_BETWEEN_PAUSES:
                yield ()
            result = reply.results.add()
            if len(text) <= limit:
                value = result.value
                value.SetInParent()  # An empty text has a value too.
                for added in fill(value, next(finished)):
                    if (memory := memory + added) > next_pause:
                        _check_reply(memory)
                        next_pause += _MEMORY_BETWEEN_PAUSES
                        yield ()  # Others may pass, and if the caller has gone this ends.
            else:
                result.error.CopyFrom(to_message(_refusal(text, call.limits)))
                model.metrics.refused_inputs.inc()
    return reply


def _resources(model: ServedModel[Engine], kind: Resource, names: Sequence[str]) -> list[Any]:
    return list({name: model.resource(kind, name) for name in names}.values()) if names else []


def _strings(message: Any, field: str) -> list[str]:
    """Counted first, since a short string takes twenty times the bytes that it was sent in."""
    if len(strings := getattr(message, field)) > MAX_USER_WORDS_CHARS:
        raise InvalidInputError(
            f"{field} has {len(strings):,} entries, and the limit is {MAX_USER_WORDS_CHARS:,}"
        )
    return list(strings) if strings else []


def _check_reply(memory: int) -> None:
    if memory > _MAX_REPLY_MEMORY:
        raise InvalidInputError(
            f"the reply would take more than {_MAX_REPLY_MEMORY >> 20} MiB of memory; send less "
            "text in each request, or ask for less, as with omit_words"
        )


def _refusal(text: str, limits: Limits) -> Error:
    if len(text) > limits.max_text_chars:
        return too_long(text, limits)
    return InvalidInputError(
        f"the text has {len(text):,} characters, and the limit for tokens and keywords is "
        f"{MAX_DOCUMENT_CHARS:,}; split it"
    )


def _choice(field: str, number: int, names: Mapping[Any, str]) -> Any:
    if number not in names:
        raise InvalidInputError(f"{field} {number} is unknown; upgrade the server")
    return names[number]
