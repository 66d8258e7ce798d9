// The classifier's features, its recurrent layer and its pooling: sentiment/encoding.py and
// sentiment/training/network.py.
#pragma once

#include <utility>

#include "lstm.hpp"
#include "ngrams.hpp"
#include "rows.hpp"

BEGIN_INLINED

// Returns chars: (time, batch), evidence: (time, batch, features). Both are 0 in the padding.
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
  std::fill_n(found.mutable_data(), found.size(), 0);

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
  // What a step of evidence, and a state of 1, are as 16-bit integers.
  static constexpr int EVIDENCE_UNIT = 64, STATE_UNIT = 128 * EVIDENCE_UNIT;

  // For each direction, the gates are a row of `chars`, plus `scales` times the `products` of the
  // evidence and the state.
  Reader(const std::vector<Array<float>>& chars, const Array<float>& scales,
         const std::vector<Matrix<Pair>>& products)
      : scales_(shaped(scales, {py::ssize_t(products.size()), products.at(0).outputs})),
        products_(products),
        width_(whole_lanes(scales_.columns / 4)),
        features_(below(2 * products[0].inputs - width_, INT32_MAX)) {
    for (size_t way = 0; way < products.size(); ++way) {
      chars_.emplace_back(shaped(chars.at(way), {ANY, 4 * width_}));
      const Matrix<Pair>& own = products[way];
      if (way > 1 || own.inputs != products[0].inputs || own.outputs != 4 * width_) {
        throw std::invalid_argument("the directions differ in shape");
      }
    }
  }

  // Takes the inputs of the classifier's graph, and returns its next state.
  Array<float> operator()(const Array<int32_t>& chars, const Array<int8_t>& evidence,
                          const Array<int32_t>& lengths, const Array<float>& state) const {
    const py::ssize_t time = shaped(chars, {ANY, ANY}).shape(0), batch = chars.shape(1);
    const py::ssize_t ways = products_.size(), size = COUNT * width_ + 1;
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
        read<lanes>(way, first, rows, chars.data(), evidence.data());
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
  void read(int way, const Text* texts, int rows, const int32_t* chars,
            const int8_t* evidence) const {
    const int gate_count = 4 * width_, size = features_ + width_;
    Floats gates(rows * gate_count), totals(rows * width_);
    const std::unique_ptr<Pair[]> inputs(new Pair[rows * size / 2]),
        sums(new Pair[rows * gate_count]);
    const float* from_chars[ABREAST] = {};
    for (int step = 0, left = rows; step < texts[0].length; ++step) {
      while (texts[left - 1].length <= step) --left;
      for (int row = 0; row < left; ++row) {
        const py::ssize_t at = texts[row].first + step * texts[row].stride;
        from_chars[row] = chars_[way][chars[at]];
        chars_[way].prefetch(chars[at]);
        round_inputs<N>(evidence + at * features_, part(texts[row], HIDDEN),
                        inputs.get() + row * size / 2);
      }
      products_[way].apply<N>(inputs.get(), sums.get(), left);
      for (int row = 0; row < left; ++row) {
        const Pair* const own_sums = sums.get() + row * gate_count;
        float* const own_gates = gates.data() + row * gate_count;
        const float *const scales = scales_[way], *const from_char = from_chars[row];
        for (int at = 0; at < gate_count; at += N) {
          const auto sum = Simd<N, Pair>::load(own_sums + at);
          const auto product = __builtin_convertvector(sum, typename Simd<N>::Vector);
          Simd<N>::store(own_gates + at,
                         product * Simd<N>::load(scales + at) + Simd<N>::load(from_char + at));
        }
        float *const hidden = part(texts[row], HIDDEN), *const peaks = part(texts[row], PEAK);
        lstm_update<N>(own_gates, part(texts[row], CELL), hidden, width_);
        add_row<N>(totals.data() + row * width_, hidden, width_);
        each_vector<N>(width_, [&](auto simd, int unit) {
          const auto peak = simd.load(peaks + unit), raised = simd.load(hidden + unit) + 1.f;
          simd.store(peaks + unit, peak > raised ? peak : raised);
        });
      }
    }
    for (int row = 0; row < rows; ++row) finish(texts[row], totals.data() + row * width_);
  }

  template <int N>
  void round_inputs(const int8_t* __restrict evidence, const float* hidden, Pair* pairs) const {
    typedef int16_t Half __attribute__((may_alias));
    Half* const __restrict halves = reinterpret_cast<Half*>(pairs);
    const int features = features_;
    for (int n = 0; n < features; ++n) halves[n] = evidence[n] * EVIDENCE_UNIT;
    each_vector<N>(width_, [&](auto simd, int unit) {
      using Own = decltype(simd);
      // Adding ROUNDER leaves the integer in a float's lowest bits.
      const auto bits = typename Own::Bits(simd.load(hidden + unit) * float(STATE_UNIT) + ROUNDER);
      const auto rounded = __builtin_convertvector(bits, typename Own::Halves);
      std::memcpy(halves + features + unit, &rounded, sizeof rounded);
    });
  }

  void finish(const Text& text, const float* sums) const {
    std::copy_n(part(text, HIDDEN), width_, part(text, LAST));
    const float count = *part(text, COUNT) += text.length;
    float* const means = part(text, MEAN);
    for (int unit = 0; unit < width_; ++unit) {
      means[unit] += (sums[unit] - means[unit] * text.length) / count;
    }
  }

  std::vector<Table<float>> chars_;
  const Table<float> scales_;
  const std::vector<Matrix<Pair>> products_;
  const int width_, features_;
};

END_INLINED
