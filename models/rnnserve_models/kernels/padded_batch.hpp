// Texts as rows of one array, with the rules that need no pattern: padded_batch.py and rules.py.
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
inline py::list judge_runs(std::u32string& text, const uint8_t* kinds, uint8_t* gaps) {
  const auto is_han = [](char32_t c) { return c >= 0x4E00 && c <= 0x9FFF; };
  const auto ends_run = [&](char32_t c) {
    return is_han(c) || kinds[c] == SPACE || c == U'。' || c == U'、';
  };
  const auto is_digit = [](char32_t c) { return c - U'0' < 10; };
  const auto is_plain = [&](char32_t c) { return is_digit(c) || (c | 0x20) - U'a' < 26; };
  // The text begins with a line break, so this never looks before it.
  const auto ends_quantity = [&](size_t at) {
    return is_han(text[at]) &&
           (is_digit(text[at - 1]) || (is_han(text[at - 1]) && is_digit(text[at - 2])));
  };
  py::list others;
  for (size_t start = 1; start < text.size(); ++start) {
    if (ends_run(text[start]) || kinds[text[start]] == STOP) continue;
    const size_t end = std::find_if(&text[start], &text.back(), ends_run) - text.data();
    if (std::all_of(&text[start], &text[end], is_plain)) {
      std::fill(gaps + start, gaps + end - 1, JOIN);
      const bool has_digit = std::any_of(&text[start], &text[end], is_digit);
      if (has_digit && !is_digit(text[start])) gaps[start - 1] = gaps[end - 1] = CUT;  // as V12
    } else {
      if (text[start] == U'-' && ends_quantity(start - 1)) text[start] = U'~';
      PyObject* run =
          PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, &text[start - 1], end - start + 2);
      others.append(py::make_tuple(start - 1, py::reinterpret_steal<py::str>(run)));
    }
    start = end;
  }
  return others;
}

class Layout {
 public:
  Layout(const Array<uint32_t>& folding, const Array<uint8_t>& kinds)
      : folding_(shaped(folding, {CODE_POINTS})), kinds_(shaped(kinds, {CODE_POINTS})) {}

  // Returns the rows' lengths, their folded characters, the gaps, and the runs that need a pattern.
  py::tuple operator()(const std::vector<py::str>& texts) const {
    Array<int32_t> lengths(texts.size());
    int32_t width = 1;
    for (size_t row = 0; row < texts.size(); ++row) {
      width = std::max(width, 1 + (lengths.mutable_at(row) = py::len(texts[row])));
    }
    std::vector<int> starts{0};
    while (starts.size() <= texts.size()) starts.push_back(starts.back() + width);
    Array<uint32_t> folded(starts.back());
    Array<uint8_t> gaps(folded.size() + 1);
    const py::list runs = fill(texts, starts, folded.mutable_data(), gaps.mutable_data());
    return py::make_tuple(lengths, folded, gaps, runs);
  }

  // Writes each text at its start, and returns the runs that need a pattern. Rows are longer than
  // their texts, and `starts` ends with the end of the last.
  py::list fill(const std::vector<py::str>& texts, const std::vector<int>& starts, uint32_t* chars,
                uint8_t* gaps) const {
    const uint32_t* const fold = folding_.data();
    const uint8_t* const kind = kinds_.data();
    const size_t count = starts.back();
    std::fill_n(chars, count, '\n');
    std::fill_n(gaps, count + 1, JOIN);
    std::u32string visible(1 + count, '\n');  // what the patterns see, after one line break
    for (size_t row = 0; row < texts.size(); ++row) {
      const size_t first = starts[row], last = first + py::len(texts[row]);
      if (!PyUnicode_AsUCS4(texts[row].ptr(), chars + first, starts[row + 1] - first - 1, 0)) {
        throw py::error_already_set();
      }
      uint32_t before = '\n';
      uint8_t left = SPACE;
      for (size_t at = first; at < last; ++at) {
        const uint32_t original = chars[at];
        chars[at] = below(fold[original], CODE_POINTS);
        gaps[at] = verdict(left, kind[chars[at]]);
        visible[1 + at] = before < 0x80 && kind[original] == WIDE_STOP ? U'。' : chars[at];
        before = original, left = kind[chars[at]];
      }
      gaps[first] = gaps[last] = CUT;
    }
    gaps[count] = CUT;
    return judge_runs(visible, kind, gaps);
  }

 private:
  static constexpr py::ssize_t CODE_POINTS = 0x110000;
  const Array<uint32_t> folding_;
  const Array<uint8_t> kinds_;
};

// Counts the characters whose code points are marked: folding.py's CharSet.
inline int64_t count_marked(const py::str& text, const Array<bool>& marked) {
  const py::ssize_t length = py::len(text), code_points = marked.size();
  int64_t count = 0;
  for (py::ssize_t at = 0; at < length; ++at) {
    count += marked.data()[below(PyUnicode_READ_CHAR(text.ptr(), at), code_points)];
  }
  return count;
}

// A row's words, by where they end.
using Ends = std::vector<int>;

inline Ends marked_ends(const bool* ends_word, int length) {
  Ends ends(length);
  int words = 0;
  for (int at = 0; at < length; ++at) {
    ends[words] = at + 1;
    words += ends_word[at];
  }
  ends.resize(words);
  return ends;
}

// ends_word: (batch, time)
inline std::vector<Ends> row_ends(const Array<bool>& ends_word, const Array<int32_t>& lengths) {
  const py::ssize_t time = shaped(ends_word, {lengths.size(), ANY}).shape(1);
  std::vector<Ends> rows;
  for (py::ssize_t row = 0; row < lengths.size(); ++row) {
    rows.push_back(marked_ends(ends_word.data() + row * time, below(lengths.at(row), time + 1)));
  }
  return rows;
}
