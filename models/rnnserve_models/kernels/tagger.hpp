// The segmenter's features and network: segmenter/encoding.py and training/network.py.
#pragma once

#include <utility>

#include "lstm.hpp"
#include "ngrams.hpp"
#include "viterbi.hpp"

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
      : chars_(shaped(chars, {ANY, recurrent.inputs})),
        ngrams_(ngrams),
        context_(context),
        recurrent_(recurrent),
        output_(output) {
    bool fits = context.size() == SLOTS && recurrent.inputs % LANES == 0 &&
                output.inputs == recurrent.outputs && output.outputs == TAGS;
    for (const Linear& slot : context) {
      fits &= slot.inputs == ngrams_.columns && slot.padded == (1 + REACH) * recurrent.inputs;
    }
    if (!fits) throw std::invalid_argument("the tagger's layers do not fit each other");
  }

  // Returns (batch, time, TAGS) scores, which are 0 in the padding.
  Array<float> operator()(const Array<int32_t>& chars, const Array<int32_t>& ngrams,
                          const Array<int32_t>& lengths) const {
    const py::ssize_t batch = lengths.size(), time = shaped(chars, {batch, ANY}).shape(1);
    shaped(ngrams, {batch, time, SLOTS});
    Array<float> scores({batch, time, py::ssize_t(TAGS)});
    float* const out = scores.mutable_data();
    std::fill_n(out, scores.size(), 0.0f);
    const Unlocked unlocked(batch * time);
    std::vector<Row> rows;
    for (py::ssize_t row = 0, at = 0; row < batch; ++row, at += time) {
      const int length = below(lengths.data()[row], time + 1);
      rows.push_back({length, chars.data() + at, ngrams.data() + at * SLOTS, out + at * TAGS});
    }
    tag(rows);
    return scores;
  }

  struct Row {
    int length;
    const int32_t *chars, *ngrams;
    float* scores;
  };

  void tag(std::vector<Row> rows) const {
    in_groups(rows, [&](auto lanes, const Row* first, int count) {
      const int following = rows.data() + rows.size() - first - count;
      tag<lanes>(first, count, std::min(following, ABREAST));
    });
  }

 private:
  // Memory is idle during the recurrence, so it fetches the vectors of the `following` rows.
  template <int N>
  void tag(const Row* rows, int count, int following) const {
    const Packed order(rows, count);
    const int size = recurrent_.inputs;
    Scratch own((order.steps + REACH) * size), inputs(order.size() * size);
    Scratch states(order.size() * recurrent_.outputs), scores(order.size() * output_.padded);
    for (int n = 0; n < count; ++n) {
      embed<N>(rows[n], own.data());
      for (int at = 0; at < rows[n].length; ++at) {
        copy_row<N>(inputs.data() + (order.start(at) + n) * size, own.data() + at * size, size);
      }
    }
    recurrent_.read<N>(inputs.data(), order, states.data(), [&](int step) {
      for (const Row* next = rows + count; next < rows + count + following; ++next) {
        if (step < next->length) prefetch(*next, step);
      }
    });
    output_.apply<N>(states.data(), scores.data(), order.size());
    for (int n = 0; n < count; ++n) {
      for (int at = 0; at < rows[n].length; ++at) {
        const float* const found = scores.data() + (order.start(at) + n) * output_.padded;
        Simd<TAGS>::store(rows[n].scores + at * TAGS, Simd<TAGS>::load(found));
      }
    }
  }

  void prefetch(const Row& row, int at) const {
    chars_.prefetch(row.chars[at]);
    for (int slot = 0; slot < SLOTS; ++slot) ngrams_.prefetch(row.ngrams[at * SLOTS + slot]);
  }

  // Most places start no word, so the convolution is computed only from those that do.
  template <int N>
  void embed(const Row& row, float* inputs) const {
    const auto [length, chars, ngrams, _] = row;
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

  const Table<float> chars_, ngrams_;
  const std::vector<Linear> context_;
  const Recurrent recurrent_;
  const Linear output_;
};

END_INLINED
