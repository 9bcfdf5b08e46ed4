// A route followed with no call to Python between the commands.
#pragma once

#include "panter_dynamics/control/pursuit.hh"
#include "panter_dynamics/engine/rows.hh"
#include "panter_dynamics/engine/stepper.hh"

namespace panter {

/// After a state's row come the speed that was asked for, the progress and the error.
constexpr std::size_t kAfterTripState = 3;

/// Writes up to `count` rows, one for each `every` periods, and ends at the goal or at a fault.
/// Returns how many.
template <typename Engine>
std::size_t Follow(Stepper<Engine>& stepper, const Pursuit& pursuit, Pursuit::State& state,
                   std::size_t count, std::size_t every, double* rows) {
  std::size_t written = 0;
  for (Fault fault = kNone; written < count && !fault && !state.finished; ++written) {
    double asked = 0;
    for (std::size_t period = 0; period < every && !fault && !state.finished; ++period) {
      const Motion& body = stepper.engine.Now().chassis;
      const Eigen::Vector3d ahead = body.rotation.col(0);
      const auto [speed, yaw_rate] =
          pursuit.Command(state, {body.position.x(), body.position.y()},
                          std::atan2(ahead.y(), ahead.x()), body.velocity.dot(ahead));
      fault = stepper.Drive(VelocityCommand{asked = speed, yaw_rate}, 1);
    }
    PutRow(rows, stepper);
    Put(rows, std::array{asked, state.progress, state.error});
  }
  return written;
}

}  // namespace panter
