// The classifier's recurrent layer and its pooling: sentiment/training/network.py.
#pragma once

#include "lstm.hpp"

BEGIN_INLINED

class Reader {
 public:
  // The input layers are folded into the gates. For each direction, `chars` has what a character
  // adds to them, and the cell's input is the evidence.
  Reader(const std::vector<Array<float>>& chars, const Recurrent& recurrent)
      : recurrent_(recurrent), width_(recurrent.width) {
    for (size_t way = 0; way < recurrent.cells.size(); ++way) {
      chars_.emplace_back(shaped(chars.at(way), {ANY, 4 * width_}));
    }
  }

  // Takes the inputs of the classifier's graph, and returns its next state.
  Array<float> operator()(const Array<int32_t>& chars, const Array<int8_t>& evidence,
                          const Array<int32_t>& lengths, const Array<float>& state) const {
    const py::ssize_t time = shaped(chars, {ANY, ANY}).shape(0), batch = chars.shape(1);
    const py::ssize_t ways = recurrent_.cells.size(), size = COUNT * width_ + 1;
    shaped(evidence, {time, batch, recurrent_.inputs});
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
    const Lstm& cell = recurrent_.cells[way];
    Floats inputs(rows * cell.inputs), gates(rows * 4 * width_);
    Floats hidden(rows * width_), sums(rows * width_);
    const float* from_chars[ABREAST] = {};
    for (int row = 0; row < rows; ++row) {
      std::copy_n(part(texts[row], HIDDEN), width_, hidden.data() + row * width_);
    }
    for (int step = 0; step < texts[0].length; ++step) {
      for (int row = 0; row < rows; ++row) {
        if (step >= texts[row].length) continue;
        const py::ssize_t at = texts[row].first + step * texts[row].stride;
        std::copy_n(evidence + at * cell.inputs, cell.inputs, inputs.data() + row * cell.inputs);
        from_chars[row] = chars_[way][chars[at]];
        chars_[way].prefetch(chars[at]);
      }
      cell.project<N>(inputs.data(), gates.data(), rows);
      cell.recall<N>(hidden.data(), gates.data(), rows);
      for (int row = 0; row < rows; ++row) {
        if (step >= texts[row].length) continue;
        float *const own = hidden.data() + row * width_, *const peaks = part(texts[row], PEAK);
        float* const own_gates = gates.data() + row * 4 * width_;
        add_row<N>(own_gates, from_chars[row], 4 * width_);
        cell.update<N>(own_gates, part(texts[row], CELL), own);
        add_row<N>(sums.data() + row * width_, own, width_);
        for (int unit = 0; unit < width_; unit += LANES) {
          lanes(peaks + unit) = larger(lanes(peaks + unit), lanes(own + unit) + 1.0f);
        }
      }
    }
    for (int row = 0; row < rows; ++row) {
      finish(texts[row], hidden.data() + row * width_, sums.data() + row * width_);
    }
  }

  void finish(const Text& text, const float* hidden, const float* sums) const {
    std::copy_n(hidden, width_, part(text, HIDDEN));
    std::copy_n(hidden, width_, part(text, LAST));
    const float count = *part(text, COUNT) += text.length;
    float* const means = part(text, MEAN);
    for (int unit = 0; unit < width_; ++unit) {
      means[unit] += (sums[unit] - means[unit] * text.length) / count;
    }
  }

  std::vector<Table<float>> chars_;
  const Recurrent recurrent_;
  const int width_;
};

END_INLINED
