// Follows a route, with no call to Python between the commands.
#pragma once

#include "panter_dynamics/control/pure_pursuit.hh"
#include "panter_dynamics/engine/stepper.hh"

namespace panter {

// clang-format off
#define PANTER_ROUTE_RECORD_FIELDS(X)                      \
  PANTER_STATE_RECORD_FIELDS(X)                            \
  X(double, commanded_speed) /* m/s */                     \
  X(double, progress)        /* As in PursuitState, m */   \
  X(double, error)           /* As in PursuitState, m */
PANTER_STRUCT(RouteRecord, PANTER_ROUTE_RECORD_FIELDS);
// clang-format on

/// Returns up to `count` records, one after every `every` periods. It ends early at the goal, or at
/// a fault.
///
/// The follower steers by the true position plus an error, which changes linearly from the first of
/// `position_errors` to the second during the `count` records.
template <typename Engine>
std::vector<RouteRecord> FollowRoute(Stepper<Engine>& stepper, const PurePursuit& pursuit,
                                     PursuitState& state, std::size_t count, std::size_t every,
                                     const std::array<MapPoint, 2>& position_errors) {
  std::vector<RouteRecord> records;
  records.reserve(count);
  MapPoint error = position_errors[0];
  const MapPoint drift = (position_errors[1] - error) / static_cast<double>(count * every);
  for (Fault fault = kNoFault; records.size() < count && !fault && !state.finished;) {
    double commanded_speed = 0;
    for (std::size_t period = 0; period < every && !fault && !state.finished; ++period) {
      const Motion& body = stepper.engine.Now().chassis;
      const Eigen::Vector3d forward = body.rotation.col(0);
      const auto [speed, yaw_rate] =
          pursuit.Command(state, MapPoint(body.position.x(), body.position.y()) + error,
                          std::atan2(forward.y(), forward.x()), body.velocity.dot(forward));
      commanded_speed = speed;
      error += drift;
      fault = stepper.Drive(VelocityCommand{speed, yaw_rate}, 1);
    }
    records.push_back({stepper.Read(), fault, commanded_speed, state.progress, state.error});
  }
  return records;
}

}  // namespace panter
