"""How a long text moves through its windows, whatever the network makes of each."""

from hypothesis import given
from hypothesis import strategies as st

from rnnserve.types import SegmentFlags
from rnnserve_models.segmenter.job import WINDOW_CHARS, Options, SegmentJob

OPTIONS = Options((), SegmentFlags(), "")


def windows_read(job, cut):
    count = 0
    while job.tokens:
        job.advance(cut(job.window()))
        count += 1
    return count


@given(st.sampled_from("哈，"), st.sets(st.integers(1, WINDOW_CHARS), max_size=4))
def test_no_cuts_make_it_read_a_text_more_than_a_few_times(char, places):
    job = SegmentJob(char * 10 * WINDOW_CHARS, OPTIONS)
    count = windows_read(
        job, lambda text: sorted({min(at, len(text)) for at in places | {len(text)}})
    )
    assert count <= 40
    assert list(job.ends) == sorted(set(job.ends))
    assert job.ends[-1] == len(job.text)


def test_a_token_that_fits_a_window_is_kept_whole():
    def at_commas(text):
        edges = {at + side for at, char in enumerate(text) if char == "，" for side in (0, 1)}
        return sorted(edges - {0} | {len(text)})

    job = SegmentJob(("好，" * 100 + "a" * 3900 + "，") * 3, OPTIONS)
    windows_read(job, at_commas)
    assert list(job.ends) == at_commas(job.text)
