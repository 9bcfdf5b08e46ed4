// One number for each of the four wheels, which the processor can compute with at once (SIMD).
//
// A force law is written as if for one wheel, with `Lanes` in the place of `double`. The wheels
// cannot take different branches, so `Select` takes the place of `if`. It computes both values, and
// the one that it does not choose may be NaN or infinite. `Any` skips work that no wheel needs.
#pragma once

#include "panter_dynamics/parameters/fields.hh"
#include "panter_dynamics/simd/registers.hh"

namespace panter {

/// Returns `function` of the arguments' registers, which it takes one at a time.
template <typename Result, typename Function, typename... Arguments>
Result MapRegisters(Function function, const Arguments&... arguments) {
  Result result;
  for (int i = 0; i < simd::kRegisters; ++i) {
    result.registers[i] = function(arguments.registers[i]...);
  }
  return result;
}

// These define an operator or a function that acts on each lane by itself.
#define PANTER_LANE_OPERATOR(Result, Type, symbol)                                \
  friend Result operator symbol(const Type& a, const Type& b) {                   \
    return MapRegisters<Result>([](auto x, auto y) { return x symbol y; }, a, b); \
  }
#define PANTER_LANE_FUNCTION(name)                                             \
  friend Lanes name(const Lanes& a) {                                          \
    return MapRegisters<Lanes>([](auto x) { return simd::math::name(x); }, a); \
  }
#define PANTER_LANE_FUNCTION_OF_TWO(space, name)                                        \
  friend Lanes name(const Lanes& a, const Lanes& b) {                                   \
    return MapRegisters<Lanes>([](auto x, auto y) { return space::name(x, y); }, a, b); \
  }

/// One truth value for each wheel. Its layout depends on the instruction set, so a model or a state
/// never holds one.
struct Mask {
  std::array<decltype(simd::Register() < simd::Register()), simd::kRegisters> registers;

  PANTER_LANE_OPERATOR(Mask, Mask, &&)
  PANTER_LANE_OPERATOR(Mask, Mask, ||)
  PANTER_LANE_OPERATOR(Mask, Mask, !=)
  Mask operator!() const {
    return MapRegisters<Mask>([](auto x) { return !x; }, *this);
  }
};

/// The lanes are in the order of `PerWheel`: front left, front right, rear left, rear right.
struct alignas(32) Lanes {
  std::array<simd::Register, simd::kRegisters> registers;

  Lanes() = default;
  Lanes(double a, double b, double c, double d) : registers(simd::ToRegisters(a, b, c, d)) {}
  Lanes(double all) : Lanes(all, all, all, all) {}
  Lanes(const PerWheel<double>& each) : Lanes(each[0], each[1], each[2], each[3]) {}

  /// Returns `function(wheel)` for each wheel.
  template <typename Function>
  static Lanes Of(Function function) {
    return Lanes(function(0), function(1), function(2), function(3));
  }

  /// Returns one field of four structs.
  template <typename Struct>
  static Lanes Of(const PerWheel<Struct>& structs, double Struct::* field) {
    return Of([&](int wheel) { return structs[wheel].*field; });
  }

  double& operator[](int wheel) { return reinterpret_cast<double*>(this)[wheel]; }
  double operator[](int wheel) const { return reinterpret_cast<const double*>(this)[wheel]; }
  PerWheel<double> ToArray() const { return {(*this)[0], (*this)[1], (*this)[2], (*this)[3]}; }

  PANTER_LANE_OPERATOR(Lanes, Lanes, +)
  PANTER_LANE_OPERATOR(Lanes, Lanes, -)
  PANTER_LANE_OPERATOR(Lanes, Lanes, *)
  PANTER_LANE_OPERATOR(Lanes, Lanes, /)
  PANTER_LANE_OPERATOR(Mask, Lanes, <)
  PANTER_LANE_OPERATOR(Mask, Lanes, <=)
  PANTER_LANE_OPERATOR(Mask, Lanes, >)
  PANTER_LANE_OPERATOR(Mask, Lanes, >=)
  PANTER_LANE_OPERATOR(Mask, Lanes, ==)
  PANTER_LANE_OPERATOR(Mask, Lanes, !=)
  Lanes operator-() const {
    return MapRegisters<Lanes>([](auto x) { return -x; }, *this);
  }
  /// A product is several times faster than a division.
  friend Lanes operator/(const Lanes& a, double b) { return a * (1 / b); }
  Lanes& operator+=(const Lanes& other) { return *this = *this + other; }
  Lanes& operator-=(const Lanes& other) { return *this = *this - other; }
  Lanes& operator*=(const Lanes& other) { return *this = *this * other; }
  Lanes& operator/=(const Lanes& other) { return *this = *this / other; }

  // These have the names and the meanings of the standard library's functions.
  PANTER_LANE_FUNCTION(abs)
  PANTER_LANE_FUNCTION(floor)
  PANTER_LANE_FUNCTION(sqrt)
  PANTER_LANE_FUNCTION(exp)
  PANTER_LANE_FUNCTION(expm1)
  PANTER_LANE_FUNCTION(log)
  PANTER_LANE_FUNCTION(sin)
  PANTER_LANE_FUNCTION(cos)
  PANTER_LANE_FUNCTION(asin)
  PANTER_LANE_FUNCTION(atan)
  PANTER_LANE_FUNCTION_OF_TWO(simd::math, copysign)
  PANTER_LANE_FUNCTION_OF_TWO(simd, min)
  PANTER_LANE_FUNCTION_OF_TWO(simd, max)
  friend Lanes clamp(const Lanes& value, const Lanes& low, const Lanes& high) {
    return min(max(value, low), high);
  }
};

#undef PANTER_LANE_OPERATOR
#undef PANTER_LANE_FUNCTION
#undef PANTER_LANE_FUNCTION_OF_TWO

/// Returns `condition ? a : b` for each wheel.
inline Lanes Select(const Mask& condition, const Lanes& a, const Lanes& b) {
  const auto select = [](auto holds, auto x, auto y) { return simd::select(holds, x, y); };
  return MapRegisters<Lanes>(select, condition, a, b);
}

inline bool Any(const Mask& mask) {
  bool any = false;
  for (const auto& part : mask.registers) any |= simd::any(part);
  return any;
}

inline double Sum(const Lanes& lanes) { return simd::Sum(lanes.registers); }

/// Returns `base` to a power. The base must not be negative, and the power must be positive.
inline Lanes Power(const Lanes& base, const Lanes& power) { return exp(power * log(base)); }

/// Gives each wheel the value of the other wheel on its axle.
inline Lanes SwapSides(const Lanes& lanes) { return {lanes[1], lanes[0], lanes[3], lanes[2]}; }

/// Gives each wheel the value of the other wheel on its side.
inline Lanes SwapAxles(const Lanes& lanes) { return {lanes[2], lanes[3], lanes[0], lanes[1]}; }

/// Returns `data[index]` and `data[index + 1]`. Each index must be a whole number.
inline std::array<Lanes, 2> GatherPairs(const double* data, const Lanes& index) {
  std::array<Lanes, 2> pairs;
  for (int i = 0; i < simd::kRegisters; ++i) {
    const auto [first, second] = simd::GatherPairs(data, index.registers[i]);
    pairs[0].registers[i] = first;
    pairs[1].registers[i] = second;
  }
  return pairs;
}

}  // namespace panter
