// Four, eight or sixteen numbers at a time, on whatever vector unit the CPU has.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

// What `vectorized` work calls gets AVX2 only if it is inlined. For GCC, `flatten` sees to that at
// every depth. For clang it goes one call deep, so the rest stands between these two marks.
#ifdef __clang__
#define BEGIN_INLINED \
  _Pragma("clang attribute push(__attribute__((always_inline)), apply_to = function)")
#define END_INLINED _Pragma("clang attribute pop")
#else
#define BEGIN_INLINED
#define END_INLINED
#endif

BEGIN_INLINED

constexpr int LANES = 8;
// Loosely aligned, so that it may lie anywhere in an array of floats.
typedef float Lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int32_t IntLanes __attribute__((vector_size(sizeof(Lanes))));

// clang forgets the loose alignment of a reference that a function takes or returns, and then
// faults on it. So `lanes` is a macro, and functions take Lanes by value.
inline Lanes* as_lanes(float* values) { return reinterpret_cast<Lanes*>(values); }
inline const Lanes* as_lanes(const float* values) { return reinterpret_cast<const Lanes*>(values); }
#define lanes(values) (*as_lanes(values))

// The same with as many lanes as the CPU has.
template <int N, class T = float>
struct Simd {
  typedef T Vector __attribute__((vector_size(N * sizeof(T))));
  typedef int32_t Ints __attribute__((vector_size(N * sizeof(T))));
  typedef uint32_t Bits __attribute__((vector_size(N * sizeof(T))));
  typedef int16_t Halves __attribute__((vector_size(N * sizeof(int16_t))));

  static Vector load(const T* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static void store(T* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }
};

// Calls work(simd, at) for each vector of a row that fills whole Lanes.
template <int N, class Work>
void each_vector(int size, const Work& work) {
  int at = 0;
  for (; at + N <= size; at += N) work(Simd<N>(), at);
  if (N > LANES && at < size) work(Simd<LANES>(), at);
}

template <int N>
void copy_row(float* to, const float* row, int size) {
  each_vector<N>(size, [&](auto simd, int at) {
    simd.store(to + at, simd.load(row + at));
    asm volatile("");  // Otherwise the loop becomes a call of memcpy, which costs more than it.
  });
}

template <int N>
void add_row(float* sums, const float* row, int size) {
  each_vector<N>(size, [&](auto simd, int at) {
    simd.store(sums + at, simd.load(sums + at) + simd.load(row + at));
  });
}

inline Lanes larger(Lanes a, Lanes b) { return a > b ? a : b; }

inline int round_up(int size, int unit) { return (size + unit - 1) / unit * unit; }

// Floats that start on a cache line, so that no load of Lanes lies across two.
class Scratch {
 public:
  // An aligned allocation would cost several times as much as one with room to spare.
  explicit Scratch(size_t size) : memory_(new float[size + LINE / sizeof(float)]) {}
  float* data() const { return memory_.get() + -uintptr_t(memory_.get()) % LINE / sizeof(float); }

 private:
  static constexpr size_t LINE = 64;
  std::unique_ptr<float[]> memory_;
};

// The same, as zeros at first.
class Floats : public Scratch {
 public:
  explicit Floats(size_t size) : Scratch(size), size_(size) { std::fill_n(data(), size, 0.0f); }
  Floats(const Floats& other) : Floats(other.size_) { std::copy_n(other.data(), size_, data()); }

 private:
  const size_t size_;
};

// Floats of one sign are ordered as their bits are, and for integers the compiler has a quick min.
template <class Vector>
Vector clamp(Vector x, float limit) {
  using Ints = typename Simd<sizeof(Vector) / sizeof(float)>::Ints;
  using Bits = typename Simd<sizeof(Vector) / sizeof(float)>::Bits;
  const Ints most = Ints(Vector{} + limit);
  const Bits capped = Bits(Ints(x) < most ? Ints(x) : most), least = Bits(Vector{} - limit);
  return Vector(capped < least ? capped : least);
}

// tanh(x / K) / K, by a minimax rational fit that is within 3e-6 of tanh and never reaches 1.
template <int K, class Vector>
Vector stretched_tanh(Vector input) {
  constexpr float K2 = K * K, K4 = K2 * K2, K6 = K2 * K4;
  const Vector x = clamp(input, 7.0f * K), x2 = x * x;
  const Vector above = ((x2 + 579.395331f * K2) * x2 + 31304.0042f * K4) * x2 + 254458.399f * K6;
  const Vector below = ((36.2218578f * K2 * x2 + 5361.98773f * K4) * x2 + 116120.057f * K6) * x2 +
                       254459.497f * K2 * K6;
  return x * above / below;
}

template <class Vector>
Vector tanh(Vector x) {
  return stretched_tanh<1>(x);
}

template <class Vector>
Vector sigmoid(Vector x) {
  return 0.5f + stretched_tanh<2>(x);
}

END_INLINED

template <int N>
using Constant = std::integral_constant<int, N>;

// `vectorized` runs work(lanes) on the CPU's widest unit, so that one build suits every x86-64.
#ifdef __x86_64__
inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

template <class Work, class... Arguments>
__attribute__((target("avx2,fma"), flatten)) void with_avx2(const Work& work, Arguments... given) {
  work(given...);
}

template <class Work>
__attribute__((target("avx512f,avx512vl,avx512bw,avx512vnni,fma"), flatten)) void with_avx512(
    const Work& work) {
  work(Constant<2 * LANES>());
}

template <class Work>
void vectorized(const Work& work) {
  if (__builtin_cpu_supports("avx512vnni")) return with_avx512(work);
  has_avx2() ? with_avx2(work, Constant<LANES>()) : work(Constant<LANES / 2>());
}
#else
template <class Work>
void vectorized(const Work& work) {
  work(Constant<LANES / 2>());
}
#endif
