// A layer of weights. A row's sums are made in one order, whichever rows lie beside it.
#pragma once

#include <algorithm>

#include "arrays.hpp"
#include "pairs.hpp"

BEGIN_INLINED

// Of floats, or of Pairs, whose sums are 32-bit integers.
template <class T>
class Matrix {
 public:
  // weights: (inputs, outputs)
  Matrix(const Array<T>& weights, const Array<T>& bias)
      : inputs(shaped(weights, {ANY, ANY}).shape(0)),
        outputs(shaped(bias, {weights.shape(1)}).size()),
        padded(round_up(outputs, LANES)),
        weights_(size_t(inputs) * padded),
        bias_(padded) {
    std::fill_n(weights_.data, size_t(inputs) * padded, 0);
    std::fill_n(bias_.data, padded, 0);
    for (int input = 0; input < inputs; ++input) {
      std::copy_n(weights.data(input), outputs, weights_.data + input * padded);
    }
    std::copy_n(bias.data(), outputs, bias_.data);
  }

  // y = xW + b. Rows of x are `inputs` apart, and those of y `padded`.
  template <int N>
  void apply(const T* x, T* y, int rows) const {
    multiply<N>(x, bias_.data, 0, y, rows);
  }

  // y += xW
  template <int N>
  void add(const T* x, T* y, int rows) const {
    multiply<N>(x, y, padded, y, rows);
  }

  const int inputs, outputs, padded;

 private:
  // y = xW + base. A weight is fetched once for as many rows as leave their sums in registers.
  template <int N>
  void multiply(const T* x, const T* base, int base_stride, T* y, int rows) const {
    const auto bands = [&](auto tall) {
      for (; rows >= tall; rows -= tall) {
        band<N, tall>(x, base, base_stride, y);
        x += tall * inputs, base += tall * base_stride, y += tall * padded;
      }
    };
    bands(Constant<6>());
    bands(Constant<3>());
    bands(Constant<1>());
  }

  template <int N, int ROWS>
  void band(const T* x, const T* base, int base_stride, T* y) const {
    int column = 0;
    const auto tiles = [&](auto lanes, auto wide) {
      for (; column + wide * lanes <= padded; column += wide * lanes) {
        tile<lanes, ROWS, wide>(x, column, base, base_stride, y);
      }
    };
    // Many sums side by side keep the multipliers busy while each waits for its last result.
    if constexpr (ROWS == 1) tiles(Constant<N>(), Constant<8>());
    // A tile's sums share the registers with a row of its weights, an input and a product.
    constexpr int REGISTERS = N > LANES ? 32 : 16, WIDEST = (REGISTERS - 2) / (ROWS + 1);
    if constexpr (WIDEST >= 4) tiles(Constant<N>(), Constant<4>());
    tiles(Constant<N>(), Constant<std::min(WIDEST, 3)>());
    tiles(Constant<std::min(N, LANES)>(), Constant<1>());
  }

  template <int N, int ROWS, int WIDE>
  void tile(const T* x, int column, const T* base, int base_stride, T* y) const {
    constexpr Simd<N, T> simd;
    typename Simd<N, T>::Vector sums[ROWS][WIDE];
    const auto each = [&](const auto& work) {
#pragma GCC unroll 32  // Otherwise the sums are kept in memory.
      for (int n = 0; n < ROWS * WIDE; ++n) {
        work(sums[n / WIDE][n % WIDE], n / WIDE, column + n % WIDE * N);
      }
    };
    each([&](auto& sum, int row, int at) { sum = simd.load(base + row * base_stride + at); });
    const T* weights = weights_.data;
    for (int input = 0; input < inputs; ++input, weights += padded) {
      each([&](auto& sum, int row, int at) {
        if constexpr (std::is_same_v<T, Pair>) {
          add_product(sum, x[row * inputs + input], weights + at);
        } else {
          sum += x[row * inputs + input] * simd.load(weights + at);
        }
      });
    }
    each([&](auto& sum, int row, int at) { simd.store(y + row * padded + at, sum); });
  }

  const Aligned<T> weights_, bias_;
};

using Linear = Matrix<float>;

// Weights that are rounded to 16 bits, each output's by a scale of its own.
class Int16Linear : public Matrix<Pair> {
 public:
  // weights: (inputs / 2, outputs)
  Int16Linear(const Array<Pair>& weights, const Array<Pair>& bias, const Array<float>& scales)
      : Matrix(weights, bias), scales_(shaped(scales, {padded})) {}

  // Returns the worth of a row's sums from `at` on.
  template <int N>
  auto scaled(const Pair* sums, int at) const {
    const auto own =
        __builtin_convertvector(Simd<N, Pair>::load(sums + at), typename Simd<N>::Vector);
    return own * Simd<N>::load(scales_.data() + at);
  }

 private:
  const Array<float> scales_;
};

END_INLINED
