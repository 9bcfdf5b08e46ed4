// Eigen's vectors and matrices, with one for each wheel. Eigen's suffix d means double, and our
// suffix L means Lanes.
#pragma once

#include <Eigen/Geometry>

#include "panter_dynamics/simd/lanes.hh"

template <>
struct Eigen::NumTraits<panter::Lanes> : Eigen::GenericNumTraits<panter::Lanes> {
  enum { IsSigned = 1, RequireInitialization = 0 };
};

namespace panter {

using Array2L = Eigen::Array<Lanes, 2, 1>;
using Vector2L = Eigen::Matrix<Lanes, 2, 1>;
using Vector3L = Eigen::Matrix<Lanes, 3, 1>;
using Matrix3L = Eigen::Matrix<Lanes, 3, 3>;

/// Returns `condition ? a : b` for each wheel's vector.
template <typename A, typename B>
typename A::PlainObject Select(const Mask& condition, const Eigen::DenseBase<A>& a,
                               const Eigen::DenseBase<B>& b) {
  const auto select = [&](const Lanes& x, const Lanes& y) { return Select(condition, x, y); };
  return a.derived().binaryExpr(b.derived(), select);
}

/// Returns the sum of the four wheels' vectors or matrices.
template <typename Derived>
auto Sum(const Eigen::MatrixBase<Derived>& each) {
  return each.eval().unaryExpr([](const Lanes& lanes) { return Sum(lanes); }).eval();
}

/// Returns one wheel's vector or matrix.
template <typename Derived>
auto Lane(const Eigen::DenseBase<Derived>& each, int wheel) {
  return each.eval().unaryExpr([wheel](const Lanes& lanes) { return lanes[wheel]; }).eval();
}

inline void SetLane(Vector3L& each, int wheel, const Eigen::Vector3d& vector) {
  for (int axis = 0; axis < 3; ++axis) each[axis][wheel] = vector[axis];
}

/// Returns the Eigen::Vector3d that `function(wheel)` gives, for each wheel.
template <typename Function>
Vector3L VectorsOf(Function function) {
  Vector3L each;
  for (int wheel = 0; wheel < 4; ++wheel) SetLane(each, wheel, function(wheel));
  return each;
}

/// Returns the unit vectors in the same directions. A zero vector gives NaN.
template <typename Derived>
typename Derived::PlainObject Normalized(const Eigen::MatrixBase<Derived>& vector) {
  const typename Derived::PlainObject value = vector;
  return value * (1 / value.norm());
}

}  // namespace panter
