// Texts as rows of one array, with the rules that need no pattern: segmenter/sheet.py and rules.py.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "arrays.hpp"

enum Gap : uint8_t { FREE, CUT, JOIN };
enum Kind : uint8_t { OTHER, SPACE, STOP, WIDE_STOP };

inline Gap verdict(uint8_t left, uint8_t right) {
  return (left | right) == OTHER ? FREE : left == SPACE && right == SPACE ? JOIN : CUT;
}

// Judges the runs of foreign characters that are plain ASCII words. It returns the others, each
// with the character on either side, after the place of its first.
inline py::list judge_runs(const std::u32string& text, const uint8_t* kinds, uint8_t* gaps) {
  const auto ends_run = [&](char32_t c) {
    return (c >= 0x4E00 && c <= 0x9FFF) || kinds[c] == SPACE || c == U'。' || c == U'、';
  };
  const auto is_plain = [](char32_t c) { return c - U'0' < 10 || (c | 0x20) - U'a' < 26; };
  py::list others;
  for (size_t start = 1; start < text.size(); ++start) {
    if (ends_run(text[start]) || kinds[text[start]] == STOP) continue;
    const size_t end = std::find_if(&text[start], &text.back(), ends_run) - text.data();
    if (std::all_of(&text[start], &text[end], is_plain)) {
      std::fill(gaps + start, gaps + end - 1, JOIN);
    } else {
      PyObject* run =
          PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, &text[start - 1], end - start + 2);
      others.append(py::make_tuple(start - 1, py::reinterpret_steal<py::str>(run)));
    }
    start = end;
  }
  return others;
}

// Returns the rows' lengths, their folded characters, the gaps, and the runs that need a pattern.
inline py::tuple lay_out(const std::vector<py::str>& texts, const Array<uint32_t>& folding,
                         const Array<uint8_t>& kinds) {
  constexpr py::ssize_t CODE_POINTS = 0x110000;
  const uint32_t* const fold = shaped(folding, {CODE_POINTS}).data();
  const uint8_t* const kind = shaped(kinds, {CODE_POINTS}).data();
  Array<int32_t> lengths(texts.size());
  int32_t width = 1;
  for (size_t row = 0; row < texts.size(); ++row) {
    width = std::max(width, 1 + (lengths.mutable_at(row) = py::len(texts[row])));
  }

  const py::ssize_t count = texts.size() * width;
  Array<uint32_t> folded(count);
  Array<uint8_t> gaps(count + 1);
  uint32_t* const chars = folded.mutable_data();
  uint8_t* const verdicts = gaps.mutable_data();
  std::fill_n(chars, count, '\n');
  std::fill_n(verdicts, count + 1, JOIN);
  std::u32string visible(1 + count, '\n');  // what the patterns see, after one line break
  for (size_t row = 0; row < texts.size(); ++row) {
    const size_t first = row * width, last = first + lengths.at(row);
    if (!PyUnicode_AsUCS4(texts[row].ptr(), chars + first, width, 0)) throw py::error_already_set();
    uint32_t before = '\n';
    uint8_t left = SPACE;
    for (size_t at = first; at < last; ++at) {
      const uint32_t original = chars[at];
      chars[at] = below(fold[original], CODE_POINTS);
      verdicts[at] = verdict(left, kind[chars[at]]);
      visible[1 + at] = before < 0x80 && kind[original] == WIDE_STOP ? U'。' : chars[at];
      before = original, left = kind[chars[at]];
    }
    verdicts[first] = verdicts[last] = CUT;
  }
  verdicts[count] = CUT;
  return py::make_tuple(lengths, folded, gaps, judge_runs(visible, kind, verdicts));
}

// Returns, for each row of (batch, time) marks, where its words end.
inline py::list row_ends(const Array<bool>& ends_word, const Array<int32_t>& lengths) {
  const py::ssize_t time = shaped(ends_word, {lengths.size(), ANY}).shape(1);
  py::list rows(lengths.size());
  std::vector<int> ends(time + 1);
  for (py::ssize_t row = 0; row < lengths.size(); ++row) {
    const bool* const marks = ends_word.data() + row * time;
    int words = 0;
    for (int at = 0, length = below(lengths.data()[row], time + 1); at < length; ++at) {
      ends[words] = at + 1;
      words += marks[at];
    }
    py::list own(words);
    for (int word = 0; word < words; ++word) own[word] = ends[word];
    rows[row] = own;
  }
  return rows;
}
