// What the motors' controllers measure, for their speed loops.
#pragma once

#include "panter_dynamics/control/commands.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

inline MeasuredWheels MeasureWheels(const Kinematics& now, const VehicleState& state) {
  MeasuredWheels wheels;
  for (int i = 0; i < 4; ++i) {
    wheels.speeds[i] = now.wheels[i].speed;
    // Where the battery takes no charge, the friction brake gives the motor's torque.
    wheels.torques[i] = state.drivelines[i].torque + state.drivelines[i].substitute_torque;
  }
  return wheels;
}

}  // namespace panter
