// Commands that are all known beforehand, played with no call to Python between them.
#pragma once

#include "panter_dynamics/engine/rows.hh"
#include "panter_dynamics/engine/stepper.hh"

namespace panter {

/// One control period. panter/script.py has the same layout.
struct Line {
  static constexpr double kVelocity = 0, kTorque = 1, kTrace = 2;

  double kind, speed, yaw_rate, acceleration;
  PerWheel<double> torques;
  /// With NaN on the right, the left is the centre angle. With NaN in both there is no steering.
  PerSide steering;
  PerWheel<double> brakes;
  double slope;
};

/// After a state's row come the demand that led to it, and the ledger since the first line.
constexpr std::size_t kAfterState = 10 + 8;

template <typename Engine>
Fault Obey(Stepper<Engine>& stepper, const Line& line, Ledger* ledger) {
  stepper.memory.hill.slope = line.slope;
  const bool is_centre_angle = std::isnan(line.steering[1]);
  if (line.kind == Line::kVelocity) {
    return stepper.Drive(VelocityCommand{line.speed, line.yaw_rate}, 1, ledger);
  }
  if (line.kind == Line::kTorque) {
    const TorqueCommand command{line.torques, line.steering, is_centre_angle, line.brakes};
    return stepper.Drive(command, 1, ledger);
  }
  TraceCommand command{line.speed, line.acceleration, line.slope, {}};
  if (!std::isnan(line.steering[0])) {
    command.steering = stepper.driver().Angles(line.steering, is_centre_angle);
  }
  return stepper.Drive(command, 1, ledger);
}

/// Writes a row after every `every` lines, after the last, and at a fault. Returns how many.
template <typename Engine>
std::size_t Play(Stepper<Engine>& stepper, const Line* lines, std::size_t count, std::size_t every,
                 bool keeps_ledger, double* rows) {
  Ledger ledger;
  std::size_t written = 0;
  for (std::size_t done = 1; done <= count; ++done) {
    const Fault fault = Obey(stepper, lines[done - 1], keeps_ledger ? &ledger : nullptr);
    if (done % every && done < count && !fault) continue;
    const Demand& demand = stepper.memory.demand;
    PutRow(rows, stepper);
    Put(rows, demand.torques);
    Put(rows, demand.steering);
    Put(rows, demand.brakes);
    Put(rows, ledger.Items());
    ++written;
    if (fault) break;
  }
  return written;
}

}  // namespace panter
