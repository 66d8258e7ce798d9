// Eight floats at a time, on whatever vector unit the CPU has.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

constexpr int LANES = 8;
// Loosely aligned, so that it may lie anywhere in an array of floats.
typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int32_t IntLanes __attribute__((vector_size(sizeof(Lanes))));

inline Lanes& lanes(float* values) { return *reinterpret_cast<Lanes*>(values); }
inline const Lanes& lanes(const float* values) { return *reinterpret_cast<const Lanes*>(values); }

inline Lanes larger(const Lanes& a, const Lanes& b) { return a > b ? a : b; }

inline int round_up(int size, int unit) { return (size + unit - 1) / unit * unit; }

// Zeros that start on a cache line, so that no load of Lanes lies across two.
class Floats {
 public:
  // An aligned allocation would cost several times as much as one with room to spare.
  explicit Floats(size_t size) : size_(size), memory_(size + LINE / sizeof(float)) {}
  Floats(const Floats& other) : Floats(other.size_) { std::copy_n(other.data(), size_, data()); }
  float* data() { return memory_.data() + skipped(); }
  const float* data() const { return memory_.data() + skipped(); }

 private:
  static constexpr size_t LINE = 64;
  size_t skipped() const { return -uintptr_t(memory_.data()) % LINE / sizeof(float); }

  const size_t size_;
  std::vector<float> memory_;
};

// Floats of one sign are ordered as their bits are, and for integers the compiler has a quick min.
inline Lanes clamp(const Lanes& x, float limit) {
  const IntLanes size = IntLanes(x) & INT32_MAX, most = IntLanes(Lanes{} + limit);
  return Lanes((size < most ? size : most) | (IntLanes(x) & INT32_MIN));
}

// A minimax rational fit, within 5e-7 of tanh everywhere.
inline Lanes tanh(const Lanes& input) {
  const Lanes x = clamp(input, 7.9f);
  const Lanes x2 = x * x, x4 = x2 * x2;
  const Lanes above =
      (0.999999426f + 0.129226852f * x2) + x4 * (2.94851128e-3f + 1.14146749e-5f * x2);
  const Lanes below =
      (1.0f + 0.462558057f * x2) + x4 * (0.0238035106f + 2.38395367e-4f * x2 + 2.4572397e-7f * x4);
  return x * above / below;
}

inline Lanes sigmoid(const Lanes& x) { return 0.5f + 0.5f * tanh(0.5f * x); }

// Runs `work` with AVX2 if the CPU has it, so that one build suits every x86-64.
#ifdef __x86_64__
inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

template <class Work>
__attribute__((target("avx2,fma"), flatten)) void with_avx2(const Work& work) {
  work();
}

template <class Work>
void vectorized(const Work& work) {
  has_avx2() ? with_avx2(work) : work();
}
#else
template <class Work>
void vectorized(const Work& work) {
  work();
}
#endif
