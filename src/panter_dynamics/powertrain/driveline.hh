// What turns one wheel and holds it: its motor, traction control, its brake and friction.
#pragma once

#include "panter_dynamics/powertrain/battery.hh"
#include "panter_dynamics/powertrain/motor.hh"
#include "panter_dynamics/powertrain/shaft_friction.hh"

namespace panter {

struct Driveline : Law {
  Driveline(const Values& given, double spin_inertia) : Law(given), inertia(spin_inertia) {}

  double inertia;
  Motor motor{values};
  ShaftFriction friction{inertia, values.Number("driveline.viscous_friction")};
  double coulomb_friction = values.Number("driveline.coulomb_friction");
  double brake_torque = values.Number("brakes.*");

  struct State {
    Motor::State motor;
    ShaftFriction::State friction{};
    /// What the motor gave the wheel in the last step, and what the brake did.
    double torque = 0, braking = 0;
    /// A failed motor turns freely, and a failed brake holds nothing.
    bool motor_works = true, brake_works = true;
  };

  /// The torque on the shaft. The ground, and not the chassis, takes the reaction of `rolling`.
  struct Torques {
    double shaft, rolling;
  };

  /// What a motor would give if the battery let it, at the wheel's likely mean speed in the step.
  struct Wish {
    double torque, speed, power;
  };

  /// What the motor drew in the last step (W). Only now is the wheel's mean speed in it known.
  double Work(State& state, double speed, double dt) const {
    return motor.Work(state.motor, state.torque, (state.friction.speed + speed) / 2, dt);
  }

  /// What the ground and friction take. From the shaft's own motion, so it holds on an obstacle
  /// too.
  double Resisting(const State& state, double speed, double dt) const {
    return state.torque - inertia * (speed - state.friction.speed) / dt;
  }

  Wish Ask(State& state, double request, TorqueRange allowed, double speed, double dt) const {
    const double torque =
        state.motor_works ? motor.Step(state.motor, request, speed, dt, allowed) : 0;
    const double mean = speed + (speed - state.friction.speed) / 2;
    return {torque, mean, motor.ElectricalPower(torque, mean)};
  }

  /// What the motor and the brake (0 to 1) give.
  Torques Step(State& state, const Wish& wish, Battery::Shares shares, bool is_cut_off,
               double brake, double speed, double rolling_torque, double dt) const {
    state.torque = Powered(wish, shares, is_cut_off, speed, dt);
    // The brake stands in for the slowing that the battery does not allow.
    const double stand_in = wish.torque * speed < 0 ? std::abs(wish.torque - state.torque) : 0;
    const double braking =
        state.brake_works ? std::min(brake_torque, brake * brake_torque + stand_in) : 0;

    // One element holds for all three.
    const double limit = braking + coulomb_friction + rolling_torque;
    const auto [viscous, dry] = friction.Step(state.friction, speed, limit, dt);
    const double used = limit > 0 ? dry / limit : 0, rolling = used * rolling_torque;
    state.braking = used * braking;
    return {state.torque + viscous + dry - rolling, rolling};
  }

  /// What the battery lets the motor give.
  double Powered(const Wish& wish, Battery::Shares shares, bool is_cut_off, double speed,
                 double dt) const {
    // A wheel that barely turns regenerates nothing, so a full battery can still hold it.
    const bool regenerates = wish.power < 0 && std::abs(speed) > kLeastRegeneratingSpeed;
    const double share = wish.power > 0 ? shares.drawing : regenerates ? shares.regenerating : 1;
    const double torque =
        share < 1 ? motor.Within(share * wish.power, wish.torque, wish.speed) : wish.torque;
    if (!is_cut_off) return torque;
    // With no current of its own a motor can slow its wheel, but never turn it the other way.
    const double most = torque * speed < 0 ? 0.5 * inertia * std::abs(speed) / dt : 0;
    return std::clamp(torque, -most, most);
  }

  static constexpr double kLeastRegeneratingSpeed = 0.5;  // rad/s
};

}  // namespace panter
