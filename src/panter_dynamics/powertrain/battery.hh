// The battery: a store of energy with no losses of its own.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/values.hh"

namespace panter {

struct Battery : Law {
  using Law::Law;

  double capacity = values.Number("battery.capacity");
  double initial = capacity * values.Number("battery.state_of_charge");

  struct State {
    /// Once it has run out, it drives nothing until regeneration has put some charge back.
    bool is_cut_off = false;
    double drawn = 0, power = 0;
  };

  State Start() const { return {initial < kLastEnergy}; }
  bool IsFull(const State& state) const { return state.drawn <= initial - capacity; }
  double StateOfCharge(const State& state) const { return (initial - state.drawn) / capacity; }
  /// The most (W) that one of four motors may draw, so that together they never overdraw it.
  double MostPower(const State& state, double dt) const {
    return (initial - state.drawn) / (16 * dt);
  }

  void Draw(State& state, double power, double dt) const {
    const double before = state.drawn;
    state.drawn = std::clamp(before + power * dt, initial - capacity, initial);
    if (!state.is_cut_off && initial - state.drawn < kLastEnergy) {
      state.drawn = initial;
      state.is_cut_off = true;
    }
    state.is_cut_off &= StateOfCharge(state) < kRestartCharge;
    state.power = (state.drawn - before) / dt;
  }

  static constexpr double kLastEnergy = 1;  // J
  static constexpr double kRestartCharge = 0.001;
};

}  // namespace panter
