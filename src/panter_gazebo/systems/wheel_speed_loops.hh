// Runs the motors' speed loops inside Gazebo, as real drives run theirs on board. Through ROS, the
// delay of each message would make such fast loops oscillate.
//
// The drive node sends the command as one line of text. It has 1 or 0 for `uses_brake`, and then
// two numbers for each wheel: 1 or 0 for `is_free`, and the speed (rad/s). An empty line ends it.
#pragma once

#include <mutex>
#include <optional>
#include <sstream>

#include "gazebo.hh"
#include "panter_dynamics/control/wheel_speed.hh"
#include "panter_dynamics/engine/measured_wheels.hh"

namespace panter {

class WheelSpeedLoops {
 public:
  explicit WheelSpeedLoops(const DriverSettings& settings) : control_(settings) {}

  /// This may be called from another thread.
  void OnCommand(const msgs::StringMsg& message) {
    std::istringstream words(message.data());
    words.imbue(std::locale::classic());
    WheelSpeedCommand command{};
    words >> command.uses_brake;
    for (int i = 0; i < 4; ++i) words >> command.is_free[i] >> command.speeds[i];
    const std::lock_guard lock(mutex_);
    command_ = words ? std::optional(command) : std::nullopt;
  }

  /// Returns the loops' demand, or nothing if no wheel speeds are commanded. `time` is the step's
  /// start. The loops run once in each control period, and hold their demand in between.
  const std::optional<Demand>& Update(std::chrono::nanoseconds time, const Kinematics& now,
                                      const VehicleState& vehicle) {
    const std::lock_guard lock(mutex_);
    if (!command_) {
      Restart();
    } else if (time % kPeriod == time.zero()) {
      const double dt = std::chrono::duration<double>(kPeriod).count();
      demand_ = control_.Update(state_, *command_, MeasureWheels(now, vehicle), dt);
    }
    return demand_;
  }

  /// Forgets the loads that the loops have estimated.
  void Restart() {
    state_ = {};
    demand_.reset();
  }

 private:
  static constexpr std::chrono::milliseconds kPeriod{10};

  const WheelSpeedControl control_;
  WheelSpeedControl::State state_;
  std::optional<Demand> demand_;
  std::mutex mutex_;
  std::optional<WheelSpeedCommand> command_;
};

}  // namespace panter
