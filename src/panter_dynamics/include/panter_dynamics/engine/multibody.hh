// The vehicle's bodies and joints, as the fast engine moves them.
#pragma once

#include "panter_dynamics/engine/rigid_bodies.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

struct Multibody {
  Multibody(const VehicleSettings& vehicle, const MassSettings& masses, bool is_on_stand);

  RigidBodies bodies;
  /// On a stand the chassis is fixed.
  bool is_on_stand;
  /// The servo's greatest torque (Nm). It is infinite at the rear wheels, which cannot steer.
  Lanes max_steering_torque;
  /// A strut (m) and a steering joint (rad) can move this far in each direction.
  Lanes max_travel, max_steering_angle;

  struct State {
    Kinematics now{};
    Eigen::Quaterniond attitude = Eigen::Quaterniond::Identity();
  };
};

/// Advances the bodies by `dt` seconds. It is in src/integrate.cc.
void Integrate(const Multibody& multibody, Multibody::State& state, const Forces& forces,
               const Eigen::Vector3d& gravity, double dt);

}  // namespace panter
