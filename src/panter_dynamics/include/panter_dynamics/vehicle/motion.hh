// The motion of a rigid body, and a load on one. Vectors are in the world's axes.
#pragma once

#include "panter_dynamics/simd/vectors.hh"

namespace panter {

template <typename Real>
struct BasicMotion {
  using Vector = Eigen::Matrix<Real, 3, 1>;
  using Matrix = Eigen::Matrix<Real, 3, 3>;

  Vector position = Vector::Zero(), velocity = Vector::Zero(), angular_velocity = Vector::Zero();
  Matrix rotation = Matrix::Identity();

  /// Returns the velocity of the point that is at `lever` from the body's origin.
  Vector VelocityAt(const Vector& lever) const { return velocity + angular_velocity.cross(lever); }

  /// Returns the motion of a point that is given in the body's own axes.
  BasicMotion At(const Vector& point) const {
    const Vector lever = rotation * point;
    return {position + lever, VelocityAt(lever), angular_velocity, rotation};
  }
};

/// A force (N), and a torque (Nm) about the body's origin.
template <typename Real>
struct BasicWrench {
  using Vector = Eigen::Matrix<Real, 3, 1>;

  Vector force = Vector::Zero(), torque = Vector::Zero();

  /// Adds a force that acts at `lever` from the body's origin.
  void Add(const Vector& added_force, const Vector& lever) {
    force += added_force;
    torque += lever.cross(added_force);
  }
};

// A name in the singular is for one body, and a name in the plural has one for each wheel.
using Motion = BasicMotion<double>;
using Motions = BasicMotion<Lanes>;
using Wrench = BasicWrench<double>;
using Wrenches = BasicWrench<Lanes>;

inline Motion Lane(const Motions& each, int wheel) {
  return {Lane(each.position, wheel), Lane(each.velocity, wheel),
          Lane(each.angular_velocity, wheel), Lane(each.rotation, wheel)};
}

inline Wrench Lane(const Wrenches& each, int wheel) {
  return {Lane(each.force, wheel), Lane(each.torque, wheel)};
}

/// Returns the same motion in every lane.
inline Motions Broadcast(const Motion& motion) {
  return {motion.position.cast<Lanes>(), motion.velocity.cast<Lanes>(),
          motion.angular_velocity.cast<Lanes>(), motion.rotation.cast<Lanes>()};
}

/// One joint for each wheel.
struct Joints {
  Lanes position = 0, speed = 0;
};

/// The centre of mass and the inertia about it are in the body's own axes.
struct MassProperties {
  double mass;
  Eigen::Vector3d centre;
  Eigen::Matrix3d inertia;
};

}  // namespace panter
