// Two 16-bit integers in each lane, of which a CPU multiplies twice as many as it does floats.
#pragma once

#include "simd.hpp"

// The first of the two is the lower half.
using Pair = int32_t;
template <int N>
using Pairs = typename Simd<N, Pair>::Vector;

// Each adds to a lane's sum the dot product of `x` and the lane's weights.
#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx512f,avx512vnni"))) inline void add_product(Pairs<16>& sums, Pair x,
                                                                      const Pair* weights) {
  sums = Pairs<16>(
      _mm512_dpwssd_epi32(__m512i(sums), _mm512_set1_epi32(x), _mm512_loadu_si512(weights)));
}

__attribute__((target("avx2"))) inline void add_product(Pairs<8>& sums, Pair x,
                                                        const Pair* weights) {
  const __m256i own = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(weights));
  sums += Pairs<8>(_mm256_madd_epi16(_mm256_set1_epi32(x), own));
}

inline void add_product(Pairs<4>& sums, Pair x, const Pair* weights) {
  sums += Pairs<4>(_mm_madd_epi16(_mm_set1_epi32(x), __m128i(Simd<4, Pair>::load(weights))));
}
#else
inline void add_product(Pairs<4>& sums, Pair x, const Pair* weights) {
  const Pairs<4> own = Simd<4, Pair>::load(weights);
  sums += int16_t(x) * (Pairs<4>(Simd<4>::Bits(own) << 16) >> 16) + (x >> 16) * (own >> 16);
}
#endif
