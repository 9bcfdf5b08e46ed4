// What a run reports to Python.
#pragma once

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

/// Why a run cannot go on.
enum Fault { kNoFault, kDiverged, kLeftTerrain };

// clang-format off
/// The fields of panter.State, by the same names. doc/python.md explains each one.
#define PANTER_OUTPUT_FIELDS(X)           \
  X(double, time)                         \
  X(Triple, position)                     \
  X(double, roll)                         \
  X(double, pitch)                        \
  X(double, yaw)                          \
  X(double, speed)                        \
  X(double, yaw_rate)                     \
  X(PerSide, steering)                    \
  X(PerWheel<double>, wheel_speeds)       \
  X(PerWheel<double>, wheel_torques)      \
  X(PerWheel<double>, wheel_loads)        \
  X(PerWheel<double>, suspension_travel)  \
  X(double, energy)                       \
  X(double, power)                        \
  X(double, state_of_charge)              \
  X(Triple, velocity)                     \
  X(double, distance)                     \
  X(PerWheel<double>, wheel_slips)        \
  X(PerWheel<double>, rolling_radii)      \
  X(double, chassis_contact)              \
  X(Triple, specific_force)               \
  X(Triple, angular_velocity)             \
  X(Triple, angular_acceleration)         \
  X(PerWheel<double>, grip_used)          \
  X(bool, battery_empty)                  \
  X(double, brake)                        \
  X(PerWheel<double>, motor_temperatures) \
  X(double, voltage)                      \
  X(double, current)                      \
  X(PerWheel<double>, sinkage)            \
  X(PerWheel<double>, cambers)
PANTER_STRUCT(Outputs, PANTER_OUTPUT_FIELDS);

/// One row of a NumPy array of states.
#define PANTER_STATE_RECORD_FIELDS(X) \
  X(Outputs, state)                   \
  X(Fault, fault)
PANTER_STRUCT(StateRecord, PANTER_STATE_RECORD_FIELDS);
// clang-format on

}  // namespace panter
