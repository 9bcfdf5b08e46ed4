// Sets up the powertrain's models from their settings.
#include "panter_dynamics/powertrain/driveline.hh"

namespace panter {
namespace {

/// Under this fraction of its nominal torque, a motor's iron loss fades out. The drag of a motor
/// with no current is part of the driveline's friction.
constexpr double kIronLossFadeFraction = 0.01;

/// Returns the greatest heat (W) in the winding along the nominal torque and power limits, driving
/// or braking, from rest to `max_speed`.
double ContinuousHeat(const Losses& losses, double max_speed) {
  constexpr int kIntervals = 32;
  const double power = losses.nominal_torque * losses.nominal_speed;
  double heat = 0;
  for (int i = 0; i <= kIntervals; ++i) {
    const double slow = losses.nominal_speed * i / kIntervals;
    const double fast = losses.nominal_speed + (max_speed - losses.nominal_speed) * i / kIntervals;
    for (const double sign : {-1, 1}) {
      heat = std::max({heat, losses.At(sign * losses.nominal_torque, slow).winding[0],
                       losses.At(sign * power / fast, fast).winding[0]});
    }
  }
  return heat;
}

}  // namespace

EfficiencyMap::EfficiencyMap(const EfficiencyMapSettings& settings, double ratio)
    : gear_ratio(ratio),
      speeds(settings.speeds),
      torques(settings.torques),
      copper(settings.copper / (ratio * ratio)) {
  for (const std::vector<double>& row : settings.efficiencies) {
    efficiencies.insert(efficiencies.end(), row.begin(), row.end());
  }
}

Losses::Losses(const DrivelineSettings& settings) {
  const MotorSettings& motor = settings.motor;
  nominal_torque = motor.nominal_torque * motor.gear_ratio;
  nominal_speed = std::min(motor.nominal_power / nominal_torque, settings.max_speed);
  const double power = nominal_torque * nominal_speed, loss = power * (1 / motor.efficiency - 1);
  const double iron = loss * motor.losses.iron;
  copper = loss * motor.losses.copper / (nominal_torque * nominal_torque);
  hysteresis = iron / 2 / nominal_speed;
  eddy = hysteresis / nominal_speed;
  gear_friction = (loss - copper * nominal_torque * nominal_torque - iron) / power;
  per_fade_torque = 1 / (kIronLossFadeFraction * nominal_torque);
  if (settings.efficiency_map) map = EfficiencyMap(*settings.efficiency_map, motor.gear_ratio);
}

Winding::Winding(const DrivelineSettings& settings, const Losses& losses) {
  const ThermalSettings& thermal = settings.motor.thermal;
  ambient = thermal.ambient;
  cut_off = thermal.cut_off;
  derating_slope = 1 / (thermal.cut_off - thermal.derate_from);
  // In air at the rated temperature, the nominal rating settles just where derating begins.
  const double heat = ContinuousHeat(losses, settings.max_speed);
  thermal_resistance = heat > 0 ? (thermal.derate_from - thermal.rated_ambient) / heat : 0;
  cooling_rate = 1 / thermal.time_constant;
}

Motor::Motor(const DrivelineSettings& settings, double given_step)
    : max_torque(settings.max_torques),
      max_power(settings.max_power),
      max_speed(settings.max_speed),
      per_rated_voltage(1 / settings.motor.rated_voltage),
      lag(settings.motor.lag),
      step(given_step),
      step_response(LagResponse(given_step)),
      losses(settings),
      winding(settings, losses) {}

Driveline::Driveline(const DrivelineSettings& settings, const Lanes& spin_inertia, double step)
    : inertia(spin_inertia),
      motor(settings, step),
      friction{spin_inertia, settings.friction.viscous_friction},
      max_brake_torque(settings.brake_torques),
      coulomb_friction(settings.friction.coulomb_friction) {}

Battery::Battery(const BatterySettings& settings) {
  capacity = settings.capacity;
  initial_energy = capacity * settings.state_of_charge;
  nominal_voltage = settings.voltage;
  voltage_swing = settings.voltage * settings.voltage_swing;
  resistance = settings.resistance;
  ampere_hours = capacity / nominal_voltage / 3600;
  max_current = settings.max_current;
  max_charging_current = settings.max_charging_current;
  auxiliary_power = settings.auxiliary_power;
  filter_rate = 1 / settings.filter_time;
  matched_conductance = 0.5 / std::max(resistance, 1e-12);
}

}  // namespace panter
