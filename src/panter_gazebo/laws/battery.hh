// The battery: a store of energy with no losses of its own.
#pragma once

#include <algorithm>
#include <cmath>

#include "laws/figures.hh"

namespace panter {

class Battery {
 public:
  explicit Battery(const Figures& figures)
      : capacity_(figures.Number("battery_capacity")),
        initial_(capacity_ * figures.Number("battery_state_of_charge")) {}

  /// Whether a motor may give this torque: an empty battery drives nothing, and a full one takes
  /// no regeneration. A wheel that barely turns regenerates nothing, and needs current to be held.
  bool Allows(double torque, double speed) const {
    const bool regenerates = torque * speed < 0 && std::abs(speed) > kLeastRegeneratingSpeed;
    return regenerates ? drawn_ > initial_ - capacity_ : drawn_ < initial_;
  }

  void Draw(double power, double dt) {
    const double before = drawn_;
    drawn_ = std::clamp(drawn_ + power * dt, initial_ - capacity_, initial_);
    power_ = (drawn_ - before) / dt;
  }

  double Drawn() const { return drawn_; }
  double Power() const { return power_; }
  double StateOfCharge() const { return (initial_ - drawn_) / capacity_; }

 private:
  static constexpr double kLeastRegeneratingSpeed = 0.5;  // rad/s

  double capacity_, initial_;
  double drawn_ = 0, power_ = 0;
};

}  // namespace panter
