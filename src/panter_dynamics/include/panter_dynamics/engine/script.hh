// Plays commands that are all known beforehand, with no call to Python between them.
#pragma once

#include "panter_dynamics/engine/stepper.hh"

namespace panter {

enum CommandKind { kVelocityCommand, kTorqueCommand, kTraceCommand, kWheelSpeedCommand };

// clang-format off
/// The command for one control period. Each kind uses only some of the fields.
///
/// If the right steering angle is NaN, the left one is the centre angle. If both are NaN, the
/// command has no steering.
#define PANTER_SCRIPT_LINE_FIELDS(X)               \
  X(CommandKind, kind)                             \
  X(double, speed)             /* m/s */           \
  X(double, yaw_rate)          /* rad/s */         \
  X(double, acceleration)      /* m/s² */          \
  X(PerWheel<double>, torques) /* Nm */            \
  X(PerWheel<double>, wheels)  /* rad/s */         \
  X(PerSide, steering)         /* rad */           \
  X(PerWheel<double>, brakes)  /* From 0 to 1 */   \
  X(double, slope)             /* Of the road, rad */
PANTER_STRUCT(ScriptLine, PANTER_SCRIPT_LINE_FIELDS);

#define PANTER_SCRIPT_RECORD_FIELDS(X)                             \
  PANTER_STATE_RECORD_FIELDS(X)                                    \
  X(Demand, demand)        /* The demand that led to the state */  \
  X(EnergyBalance, energy) /* Since the script's first line */
PANTER_STRUCT(ScriptRecord, PANTER_SCRIPT_RECORD_FIELDS);
// clang-format on

template <typename Engine>
Fault ApplyCommand(Stepper<Engine>& stepper, const ScriptLine& line, EnergyBalance* energy) {
  stepper.state.road_slope.angle = line.slope;
  const bool is_centre_angle = std::isnan(line.steering[1]);
  if (line.kind == kVelocityCommand) {
    return stepper.Drive(VelocityCommand{line.speed, line.yaw_rate}, 1, energy);
  }
  if (line.kind == kTorqueCommand) {
    const TorqueCommand command{line.torques, line.steering, is_centre_angle, line.brakes};
    return stepper.Drive(command, 1, energy);
  }
  if (line.kind == kWheelSpeedCommand) {
    return stepper.Drive(WheelSpeedCommand{line.wheels, line.steering, is_centre_angle}, 1, energy);
  }
  TraceCommand command{line.speed, line.acceleration, line.slope, !std::isnan(line.steering[0])};
  if (command.has_steering) {
    command.steering = stepper.driver().SteeringAngles(line.steering, is_centre_angle);
  }
  return stepper.Drive(command, 1, energy);
}

/// Returns a record after every `every` lines, after the last line, and at a fault. The energy
/// balance costs time, so it is computed only `with_energy`.
template <typename Engine>
std::vector<ScriptRecord> PlayScript(Stepper<Engine>& stepper, const ScriptLine* lines,
                                     std::size_t count, std::size_t every, bool with_energy) {
  EnergyBalance energy;
  std::vector<ScriptRecord> records;
  records.reserve(count / every + 1);
  for (std::size_t done = 1; done <= count; ++done) {
    const Fault fault = ApplyCommand(stepper, lines[done - 1], with_energy ? &energy : nullptr);
    if (done % every && done < count && !fault) continue;
    records.push_back({stepper.Read(), fault, stepper.state.demand, energy});
    if (fault) break;
  }
  return records;
}

}  // namespace panter
