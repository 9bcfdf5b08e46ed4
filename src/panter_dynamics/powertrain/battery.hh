// The battery: a voltage that falls with its charge, behind a resistance and two current limits.
#pragma once

#include <algorithm>
#include <cmath>

#include "panter_dynamics/values.hh"

namespace panter {

struct Battery : Law {
  using Law::Law;

  double capacity = values.Number("battery.capacity");
  double initial = capacity * values.Number("battery.state_of_charge");
  double nominal_voltage = values.Number("battery.voltage");
  double swing = nominal_voltage * values.Number("battery.voltage_swing");
  double resistance = values.Number("battery.resistance");
  double ampere_hours = capacity / nominal_voltage / 3600;
  double most_current = ampere_hours * values.Number("battery.max_c_rate");
  double most_charging = ampere_hours * values.Number("battery.max_charge_c_rate");
  double auxiliary_power = values.Number("battery.auxiliary_power");
  /// Past this current a volt, more current gives less power.
  double matched = 0.5 / std::max(resistance, 1e-12);

  struct State {
    /// Once it has run out, it drives nothing until regeneration has put some charge back.
    bool is_cut_off = false;
    /// At the terminals.
    double voltage = 0, current = 0, power = 0, drawn = 0;
    /// What has left the cells (J), which is `drawn` and the battery's own heat.
    double used = 0;
  };

  /// Of what the motors that draw ask for, and of what those that regenerate offer.
  struct Shares {
    double drawing = 1, regenerating = 1;
  };

  State Start() const { return {initial < kLastEnergy, OpenVoltage({})}; }
  /// Returns the state of a battery at rest, with this fraction of its capacity left.
  State StartAt(double state_of_charge) const {
    State state{state_of_charge * capacity < kLastEnergy};
    state.used = initial - state_of_charge * capacity;
    state.voltage = OpenVoltage(state);
    return state;
  }
  double StateOfCharge(const State& state) const { return (initial - state.used) / capacity; }
  double Auxiliary(const State& state) const { return state.is_cut_off ? 0 : auxiliary_power; }

  /// A lithium cell's: a steady fall, and a knee near empty. Its mean is the nominal voltage.
  double OpenVoltage(const State& state) const {
    const double spent = 1 - StateOfCharge(state), square = spent * spent, fourth = square * square;
    return nominal_voltage + swing * (0.6 * (0.5 - spent) - 0.4 * (fourth * fourth - 1.0 / 9));
  }

  /// The most that its terminals give (W). A step takes only a part of the last of its energy.
  double MostPower(const State& state, double dt) const {
    if (state.is_cut_off) return 0;
    const double open = OpenVoltage(state), current = std::min(most_current, matched * open);
    return std::min(current * (open - resistance * current), (initial - state.used) / (4 * dt));
  }

  /// The most that they take.
  double MostCharging(const State& state, double dt) const {
    return std::min(most_charging * (OpenVoltage(state) + resistance * most_charging),
                    (capacity - initial + state.used) / (4 * dt));
  }

  /// Both are positive (W). The auxiliary load comes first, and one motor can feed another.
  Shares Share(const State& state, double asked, double offered, double dt) const {
    const double spare = MostPower(state, dt) - Auxiliary(state) + offered;
    if (asked > 0 && asked > spare) return {std::max(0.0, spare / asked), 1};
    if (offered == 0) return {};
    return {1,
            std::clamp((MostCharging(state, dt) + Auxiliary(state) + asked) / offered, 0.0, 1.0)};
  }

  void Draw(State& state, double by_motors, double dt) const {
    const double open = OpenVoltage(state), before = state.used;
    double power = by_motors;
    if (auxiliary_power > 0) power += std::min(auxiliary_power, MostPower(state, dt));
    state.voltage = (open + std::sqrt(std::max(0.0, open * open - 4 * resistance * power))) / 2;
    state.current = power / state.voltage;
    const double wanted = before + open * state.current * dt;
    state.used = std::clamp(wanted, initial - capacity, initial);
    if (state.used != wanted) {
      state.current = (state.used - before) / (open * dt);
      state.voltage = open - resistance * state.current;
    }
    state.power = state.voltage * state.current;
    state.drawn += state.power * dt;
    if (!state.is_cut_off && initial - state.used < kLastEnergy) {
      state.used = initial;
      state.is_cut_off = true;
    }
    state.is_cut_off &= StateOfCharge(state) < kRestartCharge;
  }

  static constexpr double kLastEnergy = 1;  // J
  static constexpr double kRestartCharge = 0.001;
};

}  // namespace panter
