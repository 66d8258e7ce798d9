// The segmenter's features and network: segmenter/encoding.py and training/network.py.
#pragma once

#include <utility>

#include "lstm.hpp"
#include "ngrams.hpp"

BEGIN_INLINED

constexpr int SLOTS = 4;  // the bigram, and the words of 2, 3 and 4 characters
constexpr int REACH = 3;
constexpr int BREAK = 1;

// folded: (count,) -> ids: (count,), found: (count, SLOTS)
inline void find_features(const uint32_t* folded, py::ssize_t count,
                          const Array<uint16_t>& char_ids, const NgramTable& table, int32_t* ids,
                          int32_t* found) {
  const py::ssize_t code_points = char_ids.size();
  for (py::ssize_t at = 0; at < count; ++at)
    ids[at] = char_ids.data()[below(folded[at], code_points)];
  std::vector<uint64_t> keys(count * REACH);
  for (py::ssize_t at = 0; at < count; ++at) {
    uint64_t key = ids[at];
    for (int more = 1; more <= REACH; ++more) {
      key = key << 16 | (at + more < count ? ids[at + more] : BREAK);
      keys[at * REACH + more - 1] = key;
    }
  }
  std::fill_n(found, count * SLOTS, 0);
  table.look_up(keys.data(), keys.size(), [&](size_t n, const int32_t* values) {
    const size_t at = n / REACH, more = n % REACH;
    found[at * SLOTS + more] |= values[0];  // Only a bigram has one.
    found[at * SLOTS + more + 1] = values[1];
  });
}

// folded: (batch, time) -> chars: (batch, time), ngrams: (batch, time, SLOTS)
inline std::pair<Array<int32_t>, Array<int32_t>> tagger_features(const Array<uint32_t>& folded,
                                                                 const Array<uint16_t>& char_ids,
                                                                 const NgramTable& table) {
  const py::ssize_t batch = shaped(folded, {ANY, ANY}).shape(0), time = folded.shape(1);
  Array<int32_t> chars({batch, time}), ngrams({batch, time, py::ssize_t(SLOTS)});
  find_features(folded.data(), batch * time, char_ids, table, chars.mutable_data(),
                ngrams.mutable_data());
  return {chars, ngrams};
}

class Tagger {
 public:
  // `context` has, for each slot, what an n-gram adds to the inputs from its first character on.
  Tagger(const Array<float>& chars, const Array<float>& ngrams, const std::vector<Linear>& context,
         const Recurrent& recurrent, const Linear& output)
      : tags(output.outputs),
        chars_(shaped(chars, {ANY, recurrent.inputs})),
        ngrams_(ngrams),
        context_(context),
        recurrent_(recurrent),
        output_(output) {
    bool fits = context.size() == SLOTS && recurrent.inputs % LANES == 0 &&
                output.inputs == recurrent.outputs;
    for (const Linear& slot : context) {
      fits &= slot.inputs == ngrams_.columns && slot.padded == (1 + REACH) * recurrent.inputs;
    }
    if (!fits) throw std::invalid_argument("the tagger's layers do not fit each other");
  }

  // Returns (batch, time, tags) scores, which are 0 in the padding.
  Array<float> operator()(const Array<int32_t>& chars, const Array<int32_t>& ngrams,
                          const Array<int32_t>& lengths) const {
    const py::ssize_t batch = lengths.size(), time = shaped(chars, {batch, ANY}).shape(1);
    shaped(ngrams, {batch, time, SLOTS});
    Array<float> scores({batch, time, py::ssize_t(tags)});
    float* const out = scores.mutable_data();
    std::fill_n(out, scores.size(), 0.0f);
    const Unlocked unlocked(batch * time);
    for (py::ssize_t row = 0, at = 0; row < batch; ++row, at += time) {
      const int length = below(lengths.data()[row], time + 1);
      tag(chars.data() + at, ngrams.data() + at * SLOTS, length, out + at * tags);
    }
    return scores;
  }

  // Scores one row. Memory is idle during the recurrence, so it fetches the vectors of the next,
  // whose `ahead` places follow this row's line break.
  void tag(const int32_t* chars, const int32_t* ngrams, int length, float* scores,
           int ahead = 0) const {
    Scratch inputs((length + REACH) * recurrent_.inputs), states(length * recurrent_.outputs);
    vectorized([&](auto lanes) {
      embed<lanes>(chars, ngrams, length, inputs.data());
      recurrent_.read<lanes>(inputs.data(), Alone{length}, states.data(), [&](int step) {
        if (step >= ahead) return;
        const int at = length + 1 + step;
        chars_.prefetch(chars[at]);
        for (int slot = 0; slot < SLOTS; ++slot) ngrams_.prefetch(ngrams[at * SLOTS + slot]);
      });
      score<lanes>(states.data(), length, scores);
    });
  }

  const int tags;

 private:
  // Most places start no word, so the convolution is computed only from those that do.
  template <int N>
  void embed(const int32_t* chars, const int32_t* ngrams, int length, float* inputs) const {
    const int size = chars_.columns;
    for (int n = 0; n < length * SLOTS; ++n) ngrams_.prefetch(ngrams[n]);
    for (int at = 0; at < length; ++at) copy_row<N>(inputs + at * size, chars_[chars[at]], size);
    std::fill_n(inputs + length * size, REACH * size, 0.0f);
    std::vector<int> starts(length);
    for (int slot = 0; slot < SLOTS; ++slot) {
      int count = 0;
      for (int at = 0; at < length; ++at) {
        starts[count] = at;
        count += bool(ngrams[at * SLOTS + slot]);  // A branch would be mispredicted half the time.
      }
      for (int n = 0; n < count; ++n) {
        const float* const vector = ngrams_[ngrams[starts[n] * SLOTS + slot]];
        context_[slot].add<N>(vector, inputs + starts[n] * size, 1);
      }
    }
  }

  template <int N>
  void score(const float* states, int length, float* scores) const {
    Scratch padded(length * output_.padded);
    output_.apply<N>(states, padded.data(), length);
    for (int at = 0; at < length; ++at) {
      const float* const row = padded.data() + at * output_.padded;
      // A constant count makes the segmenter's copy one instruction, where it would be a call.
      tags == 4 ? std::copy_n(row, 4, scores + at * 4) : std::copy_n(row, tags, scores + at * tags);
    }
  }

  const Table<float> chars_, ngrams_;
  const std::vector<Linear> context_;
  const Recurrent recurrent_;
  const Linear output_;
};

END_INLINED
