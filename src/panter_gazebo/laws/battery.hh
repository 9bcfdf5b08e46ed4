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
        initial_(capacity_ * figures.Number("battery_state_of_charge")),
        is_cut_off_(initial_ < kLastEnergy) {}

  /// Once it has run out, it drives nothing until regeneration has put some charge back.
  bool IsCutOff() const { return is_cut_off_; }
  bool IsFull() const { return drawn_ <= initial_ - capacity_; }
  /// The most (W) that one of four motors may draw, so that together they never overdraw it.
  double MostPower(double dt) const { return (initial_ - drawn_) / (16 * dt); }

  void Draw(double power, double dt) {
    const double before = drawn_;
    drawn_ = std::clamp(drawn_ + power * dt, initial_ - capacity_, initial_);
    if (!is_cut_off_ && initial_ - drawn_ < kLastEnergy) {
      drawn_ = initial_;
      is_cut_off_ = true;
    }
    is_cut_off_ &= StateOfCharge() < kRestartCharge;
    power_ = (drawn_ - before) / dt;
  }

  double Drawn() const { return drawn_; }
  double Power() const { return power_; }
  double StateOfCharge() const { return (initial_ - drawn_) / capacity_; }

 private:
  static constexpr double kLastEnergy = 1;  // J
  static constexpr double kRestartCharge = 0.001;

  double capacity_, initial_;
  bool is_cut_off_;
  double drawn_ = 0, power_ = 0;
};

}  // namespace panter
