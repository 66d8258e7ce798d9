// Parts of speech: segmenter/tags/encoding.py and segmenter/tags/network.py.
#pragma once

#include "tagger.hpp"

// A row's words, by where they end.
using Ends = std::vector<int>;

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

  // Returns the number of each word's likeliest tag.
  std::vector<std::vector<int>> operator()(const Array<int32_t>& chars,
                                           const Array<int32_t>& ngrams,
                                           const std::vector<Ends>& rows) const {
    const py::ssize_t batch = rows.size(), time = shaped(chars, {batch, ANY}).shape(1);
    shaped(ngrams, {batch, time, SLOTS});
    std::vector<std::vector<int>> tags(batch);
    const Unlocked unlocked(batch * time);
    vectorized([&] {
      for (py::ssize_t row = 0; row < batch; ++row) {
        const Ends& ends = rows[row];
        std::vector<uint64_t> facts;
        for (size_t word = 0, start = 0; word < ends.size(); start = ends[word++]) {
          const int size = 1 + below(ends[word] - 1 - start, time - start);
          const py::ssize_t at = row * time + start;
          describe(chars.data() + at, ngrams.data() + at * SLOTS, size, facts);
        }
        const Floats words = embed(facts, ends.size());
        tags[row] = likeliest(words.data(), ends.size());
      }
    });
    return tags;
  }

 private:
  static constexpr int LONGEST = 8;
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
  Floats embed(const std::vector<uint64_t>& facts, size_t count) const {
    std::vector<const float*> vectors(facts.size(), facts_[0]);
    fact_ids_.look_up(facts.data(), facts.size(), [&](size_t n, const int32_t* id) {
      __builtin_prefetch(vectors[n] = facts_[*id]);
    });
    const int size = facts_.columns;
    Floats words(count * size);
    for (size_t word = 0, n = 0; word < count; ++word) {
      float* const sum = words.data() + word * size;
      for (const size_t last = n + facts.size() / count; n < last; ++n) {
        for (int at = 0; at < size; at += LANES) lanes(sum + at) += lanes(vectors[n] + at);
      }
    }
    return words;
  }

  std::vector<int> likeliest(const float* words, int count) const {
    Floats states(count * recurrent_.outputs), padded(output_.padded);
    recurrent_.read(words, count, states.data());
    std::vector<int> tags(count);
    float* const scores = padded.data();
    for (int word = 0; word < count; ++word) {
      output_.apply(states.data() + word * recurrent_.outputs, scores);
      own_.add(words + word * recurrent_.inputs, scores);
      tags[word] = std::max_element(scores, scores + output_.outputs) - scores;
    }
    return tags;
  }

  const NgramTable fact_ids_;
  const Table<int32_t> class_attributes_;
  const int bigrams_;
  const Table<float> facts_;
  const Recurrent recurrent_;
  const Linear output_, own_;
};
