// The whole vehicle: its constant model, and its state, which changes at each step.
#pragma once

#include <memory>

#include "panter_dynamics/ground/chassis_contact.hh"
#include "panter_dynamics/powertrain/traction_control.hh"
#include "panter_dynamics/suspension/strut.hh"
#include "panter_dynamics/vehicle/wheels.hh"

namespace panter {

/// Keeps alive the parts that vehicles share. Parts with equal settings are one object, so a batch
/// of similar vehicles fits better in the processor's cache.
using SharedParts = std::vector<std::shared_ptr<const void>>;

struct Suspension {
  Suspension(const SuspensionSettings& settings, double track);

  Struts struts;
  Wishbones wishbones;
  /// From base_footprint, at ride height (m).
  Vector3L kingpin;
};

/// The force models of one vehicle. Nothing in it changes after it is made.
struct VehicleModel {
  /// The masses come from the engine, so that the force models and the engine cannot disagree.
  VehicleModel(const VehicleSettings& settings, const MassProperties& chassis,
               const PerWheel<MassProperties>& wheel_bodies);

  SharedParts shared_parts;
  const Wheels& wheels;
  const Driveline& driveline;
  const Suspension& suspension;
  MassProperties chassis;
  ChassisContact chassis_contact;
  Battery battery;
  TractionControl traction_control;
  double drag_factor;        // N s²/m²
  double mass;               // kg
  double max_steering_rate;  // rad/s
  /// The whole vehicle is within this distance (m) of base_footprint.
  double bounding_radius;
};

/// The state of the force models. It has no pointers, so a copy is a snapshot.
struct VehicleState {
  explicit VehicleState(const VehicleModel& model);

  /// Call this when speeds are set from outside, so that the jump does not count as acceleration.
  void ForgetLastSpeeds() {
    wheels.rotor = {};
    traction_control = {};
  }

  Wheels::State wheels;
  Driveline::State driveline;
  TractionControl::State traction_control;
  ChassisContact::State chassis_contact;
  Battery::State battery;
  bool steering_is_stuck = false;
  Obstacles::BroadPhaseCache broad_phase;
  Ruts ruts;
};

}  // namespace panter
