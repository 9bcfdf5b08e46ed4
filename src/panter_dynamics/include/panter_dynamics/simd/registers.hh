// The little that depends on the processor's instruction set. lanes.hh builds the rest on it.
//
// With AVX2, one register holds four numbers. The scalar version runs on any processor, and its
// register is a plain double. Both give `Lanes` the same layout in memory.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#ifdef PANTER_AVX2
#include <xsimd/xsimd.hpp>
// This inlines all that a function calls, so that its values can stay in registers.
#define PANTER_FLATTEN [[gnu::flatten]]
#else
// The scalar code is four times as long, and would take too long to compile as one function.
#define PANTER_FLATTEN
#endif

namespace panter::simd {

#ifdef PANTER_AVX2

using Register = xsimd::batch<double, xsimd::fma3<xsimd::avx2>>;
namespace math = xsimd;

using xsimd::any;
using xsimd::select;

// Like the standard library's functions, these return `a` if either argument is NaN.
inline Register min(Register a, Register b) { return _mm256_min_pd(b, a); }
inline Register max(Register a, Register b) { return _mm256_max_pd(b, a); }

inline std::array<Register, 1> ToRegisters(double a, double b, double c, double d) {
  return {Register(a, b, c, d)};
}

inline double Sum(const std::array<Register, 1>& lanes) { return xsimd::reduce_add(lanes[0]); }

/// Returns the four numbers at `data + index`, and then the four that follow those in memory.
/// Loading them as pairs is faster than the processor's own gather instruction.
inline std::array<Register, 2> GatherPairs(const double* data, Register index) {
  std::array<int, 4> at;
  _mm_storeu_si128(reinterpret_cast<__m128i*>(at.data()), _mm256_cvttpd_epi32(index));
  const __m256d even = _mm256_loadu2_m128d(data + at[2], data + at[0]);
  const __m256d odd = _mm256_loadu2_m128d(data + at[3], data + at[1]);
  return {_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
}

#else

using Register = double;
namespace math = std;

using std::max;
using std::min;

inline bool any(bool holds) { return holds; }
inline double select(bool condition, double a, double b) { return condition ? a : b; }

inline std::array<Register, 4> ToRegisters(double a, double b, double c, double d) {
  return {a, b, c, d};
}

inline double Sum(const std::array<Register, 4>& lanes) {
  return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

inline std::array<Register, 2> GatherPairs(const double* data, Register index) {
  return {data[static_cast<int>(index)], data[static_cast<int>(index) + 1]};
}

#endif

/// This many registers hold the four wheels' numbers.
constexpr int kRegisters = 4 * sizeof(double) / sizeof(Register);

}  // namespace panter::simd
