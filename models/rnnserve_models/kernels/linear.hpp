// A layer of weights. A row's sums are made in one order, whichever rows lie beside it.
#pragma once

#include <algorithm>

#include "arrays.hpp"
#include "simd.hpp"

BEGIN_INLINED

class Linear {
 public:
  // weights: (inputs, outputs)
  Linear(const Array<float>& weights, const Array<float>& bias)
      : inputs(shaped(weights, {ANY, ANY}).shape(0)),
        outputs(shaped(bias, {weights.shape(1)}).size()),
        padded(round_up(outputs, LANES)),
        weights_(size_t(inputs) * padded),
        bias_(padded) {
    for (int input = 0; input < inputs; ++input) {
      std::copy_n(weights.data(input), outputs, weights_.data() + input * padded);
    }
    std::copy_n(bias.data(), outputs, bias_.data());
  }

  // y = xW + b. Rows of x are `inputs` apart, and those of y `padded`.
  template <int N>
  void apply(const float* x, float* y, int rows) const {
    multiply<N>(x, bias_.data(), 0, y, rows);
  }

  // y += xW
  template <int N>
  void add(const float* x, float* y, int rows) const {
    multiply<N>(x, y, padded, y, rows);
  }

  const int inputs, outputs, padded;

 private:
  // y = xW + base. A weight is fetched once for as many rows as leave their sums in registers.
  template <int N>
  void multiply(const float* x, const float* base, int base_stride, float* y, int rows) const {
    const auto bands = [&](auto tall) {
      for (; rows >= tall; rows -= tall) {
        band<N, tall>(x, base, base_stride, y);
        x += tall * inputs, base += tall * base_stride, y += tall * padded;
      }
    };
    if constexpr (N > LANES) bands(Constant<6>());
    bands(Constant<3>());
    bands(Constant<1>());
  }

  template <int N, int ROWS>
  void band(const float* x, const float* base, int base_stride, float* y) const {
    int column = 0;
    const auto tiles = [&](auto lanes, auto wide) {
      for (; column + wide * lanes <= padded; column += wide * lanes) {
        tile<lanes, ROWS, wide>(x, column, base, base_stride, y);
      }
    };
    // Many sums side by side keep the multipliers busy while each waits for its last result.
    if constexpr (ROWS == 1) tiles(Constant<N>(), Constant<8>());
    tiles(Constant<N>(), Constant<4>());
    tiles(Constant<N>(), Constant<3>());
    tiles(Constant<LANES>(), Constant<1>());
  }

  template <int N, int ROWS, int WIDE>
  void tile(const float* x, int column, const float* base, int base_stride, float* y) const {
    constexpr Simd<N> simd;
    typename Simd<N>::Vector sums[ROWS][WIDE];
    const auto each = [&](const auto& work) {
#pragma GCC unroll 32  // Otherwise the sums are kept in memory.
      for (int n = 0; n < ROWS * WIDE; ++n) {
        work(sums[n % ROWS][n / ROWS], n % ROWS, column + n / ROWS * N);
      }
    };
    each([&](auto& sum, int row, int at) { sum = simd.load(base + row * base_stride + at); });
    const float* weights = weights_.data();
    for (int input = 0; input < inputs; ++input, weights += padded) {
      each([&](auto& sum, int row, int at) {
        sum += x[row * inputs + input] * simd.load(weights + at);
      });
    }
    each([&](auto& sum, int row, int at) { simd.store(y + row * padded + at, sum); });
  }

  Floats weights_, bias_;
};

END_INLINED
