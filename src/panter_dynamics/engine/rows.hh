// A state as one row of numbers: its fields end to end, and then the fault.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

namespace panter {

inline std::size_t Count(double) { return 1; }
template <std::size_t size>
std::size_t Count(const std::array<double, size>&) {
  return size;
}

inline void Put(double*& next, double value) { *next++ = value; }
template <std::size_t size>
void Put(double*& next, const std::array<double, size>& values) {
  next = std::copy(values.begin(), values.end(), next);
}

template <typename Stepper>
std::size_t RowWidth(const Stepper& stepper) {
  return std::apply([](const auto&... fields) { return (Count(fields) + ... + 1); },
                    stepper.Read());
}

template <typename Stepper>
void PutRow(double*& next, const Stepper& stepper) {
  std::apply([&](const auto&... fields) { (Put(next, fields), ...); }, stepper.Read());
  Put(next, stepper.memory.fault);
}

}  // namespace panter
