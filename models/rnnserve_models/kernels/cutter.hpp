// The segmenter's stages in one call, for texts of which only the words are wanted. Over a
// sentence, passing arrays through Python between them would cost more than the stages do.
#pragma once

#include <pybind11/stl.h>

#include <memory>

#include "viterbi.hpp"
#include "word_tagger.hpp"

class Cutter {
 public:
  // `judge` is given the gaps, and the runs that need a pattern.
  Cutter(const Layout& layout, const py::function& judge, const Array<uint16_t>& char_ids,
         const NgramTable& table, const Tagger& tagger)
      : layout_(layout), judge_(judge), char_ids_(char_ids), table_(table), tagger_(tagger) {}

  // Returns where each text's words end. With `words`, a text in which that finds the tag `person`
  // has what it takes to join names: its ends, its words' tags, its folded text and its gaps.
  py::list operator()(const std::vector<py::str>& texts, const WordTagger* words,
                      int person) const {
    // The rows lie end to end, each with a line break after it.
    std::vector<int> starts{0};
    for (const py::str& text : texts) starts.push_back(starts.back() + py::len(text) + 1);
    const int count = starts.back();
    std::vector<uint32_t> folded(count);
    std::vector<uint8_t> gaps(count + 1);
    const py::list runs = layout_.fill(texts, starts, folded.data(), gaps.data());
    if (!runs.empty()) judge(py::memoryview::from_memory(gaps.data(), gaps.size()), runs);

    std::vector<Row> rows(texts.size());
    {
      const Unlocked unlocked(count);
      std::vector<int32_t> chars(count), ngrams(count * SLOTS);
      find_features(folded.data(), count, char_ids_, table_, chars.data(), ngrams.data());
      const Scratch scores(count * TAGS);
      std::vector<Tagger::Row> tagged;
      for (size_t n = 0; n < rows.size(); ++n) {
        const int at = starts[n], length = starts[n + 1] - at - 1;
        tagged.push_back({length, &chars[at], &ngrams[at * SLOTS], scores.data() + at * TAGS});
      }
      tagger_.tag(tagged);
      for (size_t n = 0; n < rows.size(); ++n) rows[n] = cut(tagged[n], &gaps[starts[n]], words);
    }
    py::list found(rows.size());
    for (size_t n = 0; n < rows.size(); ++n) {
      const auto& [ends, tags] = rows[n];
      if (std::find(tags.begin(), tags.end(), person) == tags.end()) {
        const auto* const raw = reinterpret_cast<const char*>(ends.data());
        found[n] = array_(type_code_, py::bytes(raw, ends.size() * sizeof(int)));
      } else {
        const int at = starts[n], length = starts[n + 1] - at - 1;
        const py::bytes own_gaps(reinterpret_cast<char*>(&gaps[at]), length + 1);
        found[n] = py::make_tuple(ends, tags, to_str(&folded[at], length), own_gaps);
      }
    }
    return found;
  }

 private:
  struct Row {
    Ends ends;
    std::vector<int> tags;
  };

  static py::str to_str(const uint32_t* chars, size_t count) {
    return py::reinterpret_steal<py::str>(
        PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, chars, count));
  }

  void judge(const py::memoryview& gaps, const py::list& runs) const {
    const auto result = py::reinterpret_steal<py::object>(awaiting_gil(
        [&] { return PyObject_CallFunctionObjArgs(judge_.ptr(), gaps.ptr(), runs.ptr(), NULL); }));
    if (!result) throw py::error_already_set();
  }

  static Row cut(const Tagger::Row& tagged, const uint8_t* gaps, const WordTagger* words) {
    const auto [length, chars, ngrams, scores] = tagged;
    const auto ends_word = std::make_unique<bool[]>(length);
    mark_best_ends(scores, gaps, length, {}, ends_word.get());
    Row row{marked_ends(ends_word.get(), length), {}};
    if (words) {
      words->tag(chars, ngrams, length, row.ends, [&](auto* first, auto* last) {
        row.tags.push_back(std::max_element(first, last) - first);
      });
    }
    return row;
  }

  // An array is one object, where a list would scatter its numbers over the heap.
  const py::object array_ = py::module_::import("array").attr("array"), type_code_ = py::str("I");
  const Layout layout_;
  const py::function judge_;
  const Array<uint16_t> char_ids_;
  const NgramTable& table_;
  const Tagger& tagger_;
};
