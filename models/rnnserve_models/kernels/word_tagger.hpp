// Parts of speech: segmenter/tags/encoding.py and segmenter/tags/network.py.
#pragma once

#include "padded_batch.hpp"
#include "tagger.hpp"

BEGIN_INLINED

class WordTagger {
 public:
  WordTagger(const NgramTable& fact_ids, const Array<int32_t>& class_attributes, int bigrams,
             const Array<float>& facts, const Recurrent& recurrent, const Linear& output,
             const Linear& own)
      : fact_ids_(fact_ids),
        class_attributes_(class_attributes),
        bigrams_(bigrams),
        facts_(shaped(facts, {ANY, recurrent.inputs})),
        recurrent_(recurrent),
        output_(output),
        own_(own) {
    if (output.inputs != recurrent.outputs || own.inputs != recurrent.inputs ||
        own.outputs != output.outputs || recurrent.inputs % LANES) {
      throw std::invalid_argument("the word tagger's layers do not fit each other");
    }
  }

  // Returns (words, tags) scores, for the words of all rows in turn.
  Array<float> operator()(const Array<int32_t>& chars, const Array<int32_t>& ngrams,
                          const std::vector<Ends>& rows) const {
    const py::ssize_t batch = rows.size(), time = shaped(chars, {batch, ANY}).shape(1);
    shaped(ngrams, {batch, time, SLOTS});
    py::ssize_t words = 0;
    for (const Ends& ends : rows) words += ends.size();
    Array<float> scores({words, py::ssize_t(output_.outputs)});
    float* out = scores.mutable_data();
    const Unlocked unlocked(batch * time);
    for (py::ssize_t row = 0, at = 0; row < batch; ++row, at += time) {
      tag(chars.data() + at, ngrams.data() + at * SLOTS, time, rows[row],
          [&](const float* first, const float* last) { out = std::copy(first, last, out); });
    }
    return scores;
  }

  // Calls scored(first, last) with the scores of each word in one row.
  template <class Scored>
  void tag(const int32_t* chars, const int32_t* ngrams, size_t length, const Ends& ends,
           const Scored& scored) const {
    const int count = ends.size();
    const struct {
      int length;
    } row{count};
    std::vector<uint64_t> facts;
    facts.reserve(count * (OWN_FACTS + class_attributes_.columns));
    for (size_t word = 0, start = 0; word < ends.size(); start = ends[word++]) {
      const int size = 1 + below(ends[word] - 1 - start, length - start);
      describe(chars + start, ngrams + start * SLOTS, size, facts);
    }
    Scratch states(count * recurrent_.outputs), scores(count * output_.padded);
    vectorized([&](auto lanes) {
      const Floats words = embed<lanes>(facts, count);
      recurrent_.read<lanes>(words.data(), Packed(&row, 1), states.data());
      output_.apply<lanes>(states.data(), scores.data(), count);
      own_.add<lanes>(words.data(), scores.data(), count);
      for (int word = 0; word < count; ++word) {
        const float* const first = scores.data() + word * output_.padded;
        scored(first, first + output_.outputs);
      }
    });
  }

 private:
  static constexpr int LONGEST = 8, OWN_FACTS = 6;
  static constexpr uint64_t KINDS = uint64_t(0xFF00) << 48;

  // Adds what is known of one word to `facts`. A fact that is absent is 0.
  void describe(const int32_t* chars, const int32_t* ngrams, int size,
                std::vector<uint64_t>& facts) const {
    const auto at = [&](int place, int least) -> uint64_t {
      return size >= least ? chars[place] : 0;
    };
    const uint64_t first = at(0, 1), second = at(1, 3), last = at(size - 1, 2);
    const uint64_t suffix = size >= 3 ? at(size - 2, 3) << 16 | last : 0;
    facts.push_back(first << 48 | second << 32 | at(size - 2, 4) << 16 | last);

    uint64_t kind = KINDS;
    const auto add_part = [&](uint64_t part) {
      facts.push_back(part ? kind | part : 0);
      kind += uint64_t(1) << 48;
    };
    for (const uint64_t part : {first, second, last, suffix, uint64_t(std::min(size, LONGEST))}) {
      add_part(part);
    }
    const int found = size >= 2 && size <= 1 + REACH ? ngrams[size - 1] : 0;
    const int32_t* attributes = class_attributes_[std::max(found - bigrams_, 0)];
    std::for_each_n(attributes, class_attributes_.columns, add_part);
  }

  // Each word's vector is the sum of its facts'.
  template <int N>
  Floats embed(const std::vector<uint64_t>& facts, size_t count) const {
    std::vector<const float*> vectors(facts.size(), facts_[0]);
    fact_ids_.look_up(facts.data(), facts.size(), [&](size_t n, const int32_t* id) {
      vectors[n] = facts_[*id];
      facts_.prefetch(*id);
    });
    const int size = facts_.columns;
    Floats words(count * size);
    for (size_t word = 0, n = 0; word < count; ++word) {
      float* const sum = words.data() + word * size;
      for (const size_t last = n + facts.size() / count; n < last; ++n) {
        add_row<N>(sum, vectors[n], size);
      }
    }
    return words;
  }

  const NgramTable fact_ids_;
  const Table<int32_t> class_attributes_;
  const int bigrams_;
  const Table<float> facts_;
  const Recurrent recurrent_;
  const Linear output_, own_;
};

END_INLINED
