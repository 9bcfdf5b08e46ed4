// What the motors' controllers measure, for their speed loops.
#pragma once

#include "panter_dynamics/control/commands.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

inline MeasuredWheels MeasureWheels(const Kinematics& now, const VehicleState& state) {
  MeasuredWheels wheels;
  wheels.speeds = now.wheels.speed.ToArray();
  // Where the battery takes no charge, the friction brake gives the motor's torque.
  wheels.torques = (state.driveline.torque + state.driveline.substitute_torque).ToArray();
  return wheels;
}

}  // namespace panter
