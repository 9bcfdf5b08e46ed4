// All that drives and holds each wheel: its motor, its brake, and friction.
#pragma once

#include "panter_dynamics/powertrain/battery.hh"
#include "panter_dynamics/powertrain/motor.hh"
#include "panter_dynamics/powertrain/shaft_friction.hh"

namespace panter {

struct Driveline {
  Driveline(const DrivelineSettings& settings, const Lanes& spin_inertia, double step);

  Lanes inertia;  // Of the wheel and the rotor, kg m²
  Motor motor;
  ShaftFriction friction;
  Lanes max_brake_torque;   // Nm
  double coulomb_friction;  // Nm

  struct State {
    Motor::State motor;
    ShaftFriction::State friction{};
    /// The torques that the motor and the brake gave the wheel in the last step (Nm).
    Lanes torque = 0, brake_torque = 0;
    /// The part of `brake_torque` that replaced regenerative braking (Nm).
    Lanes substitute_torque = 0;
    /// These are 1, or 0 after a failure. A failed motor turns freely, and so does a failed brake.
    Lanes motor_works = 1, brake_works = 1;
  };

  /// The torques on the wheel. The chassis takes the reaction of `shaft`, and the ground takes that
  /// of `rolling`.
  struct Torques {
    Lanes shaft, rolling;
  };

  /// The torque that a motor would give if the battery allowed it. `speed` is the wheel's expected
  /// mean speed in the step, and `power` is the electrical power at that speed.
  struct TorqueDemand {
    Lanes torque, speed, power;
  };

  /// Returns the power (W) that the motor drew in the last step. It is computed one step late,
  /// because only then is the wheel's mean speed known.
  Lanes DrawPowerOfLastStep(State& state, const Lanes& speed, double dt) const {
    return motor.DrawPower(state.motor, state.torque, (state.friction.speed + speed) / 2, dt);
  }

  /// Returns the torque that the ground and friction took in the last step. It follows from the
  /// shaft's own acceleration, so it is also right on an obstacle. Braking that replaces the
  /// motor's counts as the motor's. Otherwise traction control would limit it on a full battery.
  Lanes ResistingTorque(const State& state, const Lanes& speed, double dt) const {
    return state.torque + state.substitute_torque - inertia * (speed - state.friction.speed) / dt;
  }

  TorqueDemand Demand(State& state, const Lanes& request, const TorqueRange& allowed,
                      const Lanes& speed, double voltage, double dt) const {
    const double factor = motor.VoltageFactor(voltage);
    const Lanes torque =
        state.motor_works * motor.Step(state.motor, request, speed, dt, allowed, factor);
    const Lanes mean_speed = speed + (speed - state.friction.speed) / 2;
    return {torque, mean_speed, motor.ElectricalPower(torque, mean_speed)};
  }

  /// Returns the torques of the next `dt` seconds. `brake` is from 0 to 1.
  Torques Step(State& state, const TorqueDemand& demand, Battery::PowerFractions fractions,
               bool is_cut_off, const Lanes& brake, const Lanes& speed, const Lanes& rolling_torque,
               double dt) const {
    state.torque = BatteryLimitedTorque(demand, fractions, is_cut_off, speed, dt);
    // The friction brake replaces the regenerative braking that the battery does not accept. It
    // does not replace a torque that needs power, so a vehicle with an empty battery rolls back.
    const Lanes refused = Select(demand.power < 0, abs(demand.torque - state.torque), 0);
    const Lanes braking =
        state.brake_works * min(max_brake_torque, brake * max_brake_torque + refused);

    // The brake, the Coulomb friction and the rolling resistance form one dry friction element.
    const Lanes limit = braking + coulomb_friction + rolling_torque;
    const auto [viscous, dry] = friction.Step(state.friction, speed, limit, dt);
    const Lanes used = Select(limit > 0, dry / limit, 0), rolling = used * rolling_torque;
    state.brake_torque = used * braking;
    state.substitute_torque = used * min(refused, braking);
    return {state.torque + viscous + dry - rolling, rolling};
  }

  Lanes BatteryLimitedTorque(const TorqueDemand& demand, Battery::PowerFractions fractions,
                             bool is_cut_off, const Lanes& speed, double dt) const {
    // A wheel that hardly turns regenerates nothing, so its motor can hold it on a full battery.
    const Mask regenerates = demand.power < 0 && abs(speed) > kMinRegeneratingSpeed;
    const Lanes fraction =
        Select(demand.power > 0, fractions.drawing, Select(regenerates, fractions.regenerating, 1));
    Lanes torque = demand.torque;
    if (Any(fraction < 1)) {
      const Lanes limited = motor.TorqueWithinPower(fraction * demand.power, torque, demand.speed);
      torque = Select(fraction < 1, limited, torque);
    }
    if (!is_cut_off) return torque;
    // With no supply a motor can slow its wheel, but it can never turn it the other way.
    const Lanes limit = Select(torque * speed < 0, 0.5 * inertia * abs(speed) / dt, 0);
    return clamp(torque, -limit, limit);
  }

  static constexpr double kMinRegeneratingSpeed = 0.5;  // rad/s
};

}  // namespace panter
