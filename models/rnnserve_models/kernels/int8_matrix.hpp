// A matrix of int8 weights, multiplied in integers: twice the products that floats get in a cycle.
//
// Each row of inputs is rounded to 16 bits by a scale of its own, and sums of integers are exact.
// So a result is close to that of floats, and the same to the bit in any batch.
#pragma once

#include <immintrin.h>

#include <cstring>
#include <vector>

#include "rows.hpp"

class Int8Matrix {
 public:
  // weights: (outputs, inputs), with a scale for each output
  Int8Matrix(const Array<int8_t>& weights, const Array<float>& scales, const Array<float>& bias)
      : inputs(whole_lanes(shaped(weights, {ANY, ANY}).shape(1))),
        outputs(weights.shape(0)),
        weights_(size_t(round_up(outputs, PANEL)) * inputs),
        scales_(round_up(outputs, PANEL)),
        bias_(round_up(outputs, PANEL)) {
    std::copy_n(shaped(scales, {outputs}).data(), outputs, scales_.data());
    std::copy_n(shaped(bias, {outputs}).data(), outputs, bias_.data());
    for (int output = 0; output < outputs; ++output) {
      int8_t* column = &weights_[size_t(output / PANEL * PANEL) * inputs + output % PANEL * 2];
      const int8_t* own = weights.data(output);
      for (int input = 0; input < inputs; input += 2)
        std::memcpy(column + input * PANEL, own + input, 2);
    }
  }

  // xWᵀ + b. After each row come `spare` columns, for the caller to fill.
  Array<float> operator()(const Array<float>& x, uint16_t spare) const {
    const int rows = shaped(x, {ANY, inputs}).shape(0), stride = outputs + spare;
    Array<float> y({rows, stride});
    float* found = y.mutable_data();
    const Unlocked unlocked = unlock_for(rows);
    apply(x.data(), inputs, rows, found, stride);
    return y;
  }

  __attribute__((target("avx2,fma"), flatten, noinline)) void apply(const float* x, size_t x_stride,
                                                                    int rows, float* y,
                                                                    size_t y_stride) const {
    std::vector<int16_t> rounded(std::min(rows, CACHED_ROWS) * inputs);
    float units[CACHED_ROWS];
    for (int first = 0; first < rows; first += CACHED_ROWS) {
      const int count = std::min(rows - first, CACHED_ROWS);
      for (int row = 0; row < count; ++row) {
        units[row] = round_row(x + (first + row) * x_stride, &rounded[row * inputs]);
      }
      for (int column = 0; column < outputs; column += PANEL) {
        multiply<TILE_ROWS>(rounded.data(), units, count, column, y + first * y_stride, y_stride);
      }
    }
  }

  Unlocked unlock_for(py::ssize_t rows) const { return Unlocked(rows * inputs * outputs >> 14); }

  const int inputs, outputs;

 private:
  static constexpr int PANEL = 2 * LANES;  // the outputs that are summed together
  static constexpr int TILE_ROWS = 5;      // as many as leave their sums in registers
  static constexpr int CACHED_ROWS = 8 * TILE_ROWS;

  // Returns what one step of the integers is worth.
  float round_row(const float* x, int16_t* rounded) const {
    Lanes peaks = Lanes{} + 1e-20f;
    for (int at = 0; at < inputs; at += LANES) {
      peaks = larger(larger(lanes(x + at), -lanes(x + at)), peaks);
    }
    const int steps = std::min(INT16_MAX, INT32_MAX / 128 / inputs);  // so that no sum overflows
    const float scale = steps / largest(peaks);
    for (int at = 0; at < inputs; ++at) rounded[at] = int((x[at] * scale + ROUNDER) - ROUNDER);
    return 1 / scale;
  }

  // One panel of outputs, ROWS rows at a time, and then the rows that are left.
  template <int ROWS>
  __attribute__((target("avx2,fma"))) void multiply(const int16_t* x, const float* units, int rows,
                                                    int column, float* y, size_t stride) const {
    for (; rows >= ROWS; rows -= ROWS, x += ROWS * inputs, units += ROWS, y += ROWS * stride) {
      IntLanes sums[ROWS][2] = {};
      auto* weights = reinterpret_cast<const __m128i*>(&weights_[size_t(column) * inputs]);
      for (size_t input = 0, width = inputs; input < width; input += 2) {
        const __m256i left = _mm256_cvtepi8_epi16(_mm_loadu_si128(weights++));
        const __m256i right = _mm256_cvtepi8_epi16(_mm_loadu_si128(weights++));
        for (int row = 0; row < ROWS; ++row) {
          const __m256i pair = _mm256_broadcastd_epi32(_mm_loadu_si32(x + row * width + input));
          sums[row][0] += IntLanes(_mm256_madd_epi16(pair, left));
          sums[row][1] += IntLanes(_mm256_madd_epi16(pair, right));
        }
      }
#pragma GCC unroll 8  // Otherwise the sums are kept in memory.
      for (int row = 0; row < ROWS; ++row) {
        store(sums[row][0], units[row], column, y + row * stride);
        store(sums[row][1], units[row], column + LANES, y + row * stride);
      }
    }
    if constexpr (ROWS > 1) multiply<ROWS - 1>(x, units, rows, column, y, stride);
  }

  void store(const IntLanes& sums, float unit, int column, float* y) const {
    const Lanes scale = unit * lanes(scales_.data() + column);
    const Lanes found = __builtin_convertvector(sums, Lanes) * scale + lanes(bias_.data() + column);
    if (column + LANES <= outputs) {
      lanes(y + column) = found;
    } else {
      for (int lane = 0; lane < LANES; ++lane) {
        if (column + lane < outputs) y[column + lane] = found[lane];
      }
    }
  }

  std::vector<int8_t> weights_;  // (panels, inputs / 2, PANEL, 2)
  Floats scales_, bias_;
};
