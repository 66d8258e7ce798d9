// The classifier's features, its recurrent layer and its pooling: sentiment/encoding.py and
// sentiment/training/network.py.
#pragma once

#include <utility>

#include "lstm.hpp"
#include "ngrams.hpp"
#include "rows.hpp"

BEGIN_INLINED

// Returns chars: (time, batch), evidence: (time, batch, features). The padding's mean nothing.
inline std::pair<Array<int32_t>, Array<int8_t>> reader_features(const std::vector<py::str>& windows,
                                                                const Array<uint32_t>& folding,
                                                                const Array<uint16_t>& char_ids,
                                                                const NgramTable& rows,
                                                                const Array<int8_t>& evidence) {
  constexpr int NGRAMS = 4, CONTEXT = NGRAMS - 1;
  const py::ssize_t batch = windows.size(), code_points = folding.size();
  const py::ssize_t known = shaped(evidence, {ANY, ANY}).shape(0), size = evidence.shape(1);
  shaped(char_ids, {code_points});
  py::ssize_t time = 0;
  for (const py::str& window : windows)
    time = std::max<py::ssize_t>(time, py::len(window) - CONTEXT);
  Array<int32_t> chars({time, batch});
  Array<int8_t> found({time, batch, NGRAMS * size});
  std::fill_n(chars.mutable_data(), chars.size(), 0);

  std::vector<uint64_t> keys(chars.size() * NGRAMS);
  for (py::ssize_t row = 0; row < batch; ++row) {
    uint64_t key = 0;
    for (py::ssize_t at = 0, length = py::len(windows[row]); at < length; ++at) {
      const size_t original = below(PyUnicode_READ_CHAR(windows[row].ptr(), at), code_points);
      key = key << 16 | char_ids.data()[below(folding.data()[original], code_points)];
      if (at < CONTEXT) continue;
      const py::ssize_t place = (at - CONTEXT) * batch + row;
      chars.mutable_data()[place] = uint16_t(key);
      for (int n = 0; n < NGRAMS; ++n) keys[place * NGRAMS + n] = key & ~0ull >> 16 * (CONTEXT - n);
    }
  }
  std::vector<const int8_t*> sources(keys.size(), evidence.data());
  rows.look_up(keys.data(), keys.size(), [&](size_t n, const int32_t* row) {
    __builtin_prefetch(sources[n] += below(*row, known) * size);
  });
  int8_t* out = found.mutable_data();
  for (const int8_t* source : sources) out = std::copy_n(source, size, out);
  return {chars, found};
}

class Reader {
 public:
  static constexpr int STATE_UNIT = 1 << 13;  // what a state of 1 is as an integer

  // The gates are the sum of what these three make.
  struct Direction {
    Direction(const Array<float>& chars, const Int16Linear& evidence, const Int16Linear& state)
        : from_chars(chars), from_evidence(evidence), from_state(state) {}
    Table<float> from_chars;
    Int16Linear from_evidence, from_state;
  };

  // The forward direction, and perhaps the backward one.
  explicit Reader(const std::vector<Direction>& directions)
      : directions_(directions),
        width_(whole_lanes(2 * directions.at(0).from_state.inputs)),
        features_(2 * directions[0].from_evidence.inputs) {
    bool fits = directions.size() <= 2;
    for (const auto& [chars, evidence, state] : directions) {
      fits &= 2 * evidence.inputs == features_ && 2 * state.inputs == width_;
      for (int gates : {chars.columns, evidence.outputs, state.outputs})
        fits &= gates == 4 * width_;
    }
    if (!fits) throw std::invalid_argument("the reader's layers do not fit each other");
  }

  // Takes the inputs of the classifier's graph, and returns its next state.
  Array<float> operator()(const Array<int32_t>& chars, const Array<int8_t>& evidence,
                          const Array<int32_t>& lengths, const Array<float>& state) const {
    const py::ssize_t time = shaped(chars, {ANY, ANY}).shape(0), batch = chars.shape(1);
    const py::ssize_t ways = directions_.size(), size = COUNT * width_ + 1;
    shaped(evidence, {time, batch, features_});
    shaped(lengths, {batch, 2});
    Array<float> next({batch, ways, size}, shaped(state, {batch, ways, size}).data());
    float* const states = next.mutable_data();
    const Unlocked unlocked(batch * time);
    for (int way = 0; way < ways; ++way) {
      std::vector<Text> texts;
      for (py::ssize_t row = 0; row < batch; ++row) {
        if (const int length = below(lengths.data()[2 * row + way], time + 1)) {
          const py::ssize_t first = (way ? length - 1 : 0) * batch + row;
          texts.push_back(
              {first, way ? -batch : batch, length, states + (row * ways + way) * size});
        }
      }
      in_groups(texts, [&](auto lanes, const Text* first, int rows) {
        read<lanes>(directions_[way], first, rows, chars.data(), evidence.data());
      });
    }
    return next;
  }

 private:
  // The parts of a direction's state. Peaks are kept 1 higher, so that zeros are a blank state.
  enum Part { HIDDEN, CELL, MEAN, PEAK, LAST, COUNT };

  struct Text {
    py::ssize_t first, stride;
    int length;
    float* state;
  };

  float* part(const Text& text, Part part) const { return text.state + part * width_; }

  template <int N>
  void read(const Direction& layers, const Text* texts, int rows, const int32_t* chars,
            const int8_t* evidence) const {
    const int size = 4 * width_;
    Floats gates(size), totals(rows * width_);
    std::vector<Pair> features(rows * features_ / 2), states(rows * width_ / 2);
    std::vector<Pair> projected(rows * size), recalled(rows * size);
    const float* from_chars[ABREAST] = {};
    for (int step = 0, left = rows; step < texts[0].length; ++step) {
      while (texts[left - 1].length <= step) --left;
      for (int row = 0; row < left; ++row) {
        const py::ssize_t at = texts[row].first + step * texts[row].stride;
        from_chars[row] = layers.from_chars[chars[at]];
        layers.from_chars.prefetch(chars[at]);
        widen(evidence + at * features_, features_, features.data() + row * features_ / 2);
        round_state<N>(part(texts[row], HIDDEN), states.data() + row * width_ / 2);
      }
      layers.from_evidence.apply<N>(features.data(), projected.data(), left);
      layers.from_state.apply<N>(states.data(), recalled.data(), left);
      for (int row = 0; row < left; ++row) {
        for (int at = 0; at < size; at += N) {
          Simd<N>::store(gates.data() + at,
                         Simd<N>::load(from_chars[row] + at) +
                             layers.from_evidence.scaled<N>(&projected[row * size], at) +
                             layers.from_state.scaled<N>(&recalled[row * size], at));
        }
        advance<N>(texts[row], gates.data(), totals.data() + row * width_);
      }
    }
    for (int row = 0; row < rows; ++row) finish(texts[row], totals.data() + row * width_);
  }

  static void widen(const int8_t* __restrict values, int count, Pair* __restrict pairs) {
    typedef int16_t Half __attribute__((may_alias));
    for (int n = 0; n < count; ++n) reinterpret_cast<Half*>(pairs)[n] = values[n];
  }

  template <int N>
  void round_state(const float* hidden, Pair* pairs) const {
    each_vector<N>(width_, [&](auto simd, int unit) {
      using Own = decltype(simd);
      // Adding ROUNDER leaves the integer in a float's lowest bits.
      const auto bits = typename Own::Bits(simd.load(hidden + unit) * float(STATE_UNIT) + ROUNDER);
      const auto rounded = __builtin_convertvector(bits, typename Own::Halves);
      std::memcpy(pairs + unit / 2, &rounded, sizeof rounded);
    });
  }

  template <int N>
  void advance(const Text& text, const float* gates, float* totals) const {
    float *const hidden = part(text, HIDDEN), *const peaks = part(text, PEAK);
    lstm_update<N>(gates, part(text, CELL), hidden, width_);
    add_row<N>(totals, hidden, width_);
    each_vector<N>(width_, [&](auto simd, int unit) {
      const auto peak = simd.load(peaks + unit), raised = simd.load(hidden + unit) + 1.f;
      simd.store(peaks + unit, peak > raised ? peak : raised);
    });
  }

  void finish(const Text& text, const float* totals) const {
    std::copy_n(part(text, HIDDEN), width_, part(text, LAST));
    const float count = *part(text, COUNT) += text.length;
    float* const means = part(text, MEAN);
    for (int unit = 0; unit < width_; ++unit) {
      means[unit] += (totals[unit] - means[unit] * text.length) / count;
    }
  }

  const std::vector<Direction> directions_;
  const int width_, features_;
};

END_INLINED
