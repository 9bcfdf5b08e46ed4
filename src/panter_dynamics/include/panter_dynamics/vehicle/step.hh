// All the forces on the vehicle in one time step.
// An engine reads its Kinematics, calls Step, applies the Forces, and integrates.
#pragma once

#include "panter_dynamics/vehicle/model.hh"

namespace panter {

struct Kinematics {
  Motion chassis;
  /// The rear wheels do not steer, so their lanes of `steering` are always zero.
  Joints struts, wheels, steering;
  /// The load of each knuckle on its wheel in the last step. It is in the axes that the wheel had
  /// before that step. Of the force models, only `contact` tyres use it.
  Wrenches wheel_loads;
};

/// What the actuators are asked to do.
struct Request {
  PerWheel<double> torques{};           // Nm
  PerSide steering_rates{};             // rad/s
  PerWheel<double> brakes{1, 1, 1, 1};  // From 0 to 1
  bool traction_control = false;
  /// This is false if another system turns the wheels and the steering.
  bool drives = true;
  /// This is true while the vehicle settles at the start. The tyres then slide sideways freely, as
  /// on the plates of an alignment rig, and soil recovers. So it comes to its static equilibrium.
  bool is_settling = false;
};

struct Forces {
  Wrenches wheels;
  /// The force along each strut, positive in compression, and the torque about each axle.
  Lanes struts = 0, axles = 0;
  /// The part of each wheel's torque that is rolling resistance, and the part of each strut's force
  /// that is jacking force.
  Lanes rolling = 0, jacking = 0;
  /// The steering servos move at these rates (rad/s).
  Lanes steering_rates = 0;
  Wrench chassis;
  /// The magnitude of the ground's force on the chassis (N).
  double chassis_contact = 0;
  /// The part of the torque in `chassis` that is the sum of the wheels' `reaction` (Nm).
  Eigen::Vector3d tyre_reaction{0, 0, 0};
};

/// Returns the forces for the next `dt` seconds, and advances `state`. It is in src/step.cc.
Forces Step(const VehicleModel& model, const Ground& ground, const Kinematics& now,
            const Request& request, VehicleState& state, double dt);

Motions KnuckleMotions(const VehicleModel& model, const Kinematics& now);

/// Returns whether the chassis and all four wheels are within the terrain's edge.
inline bool IsOnTerrain(const Ground& ground, const Motion& chassis, const VehicleState& state) {
  for (int wheel = 0; wheel < 4; ++wheel) {
    if (!ground.Contains(Lane(state.wheels.hub.position, wheel))) return false;
  }
  return ground.Contains(chassis.position);
}

}  // namespace panter
