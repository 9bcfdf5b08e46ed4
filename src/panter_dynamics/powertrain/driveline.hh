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
  Battery battery{values};
  ShaftFriction friction{inertia, values.Number("driveline.viscous_friction")};
  double coulomb_friction = values.Number("driveline.coulomb_friction");
  double brake_torque = values.Number("brakes.*");

  struct State {
    ShaftFriction::State friction;
    /// The motor's torque at the end of the last step, and what the wheel got during it.
    double lagged_torque = 0, torque = 0;
    /// A failed motor turns freely, and a failed brake holds nothing.
    bool motor_works = true, brake_works = true;
  };

  /// The torque on the shaft. The ground, and not the chassis, takes the reaction of `rolling`.
  struct Torques {
    double shaft, rolling;
  };

  /// What the motor drew in the last step (W). Only now is the wheel's mean speed in it known.
  double Power(const State& state, double speed) const {
    return motor.ElectricalPower(state.torque, (state.friction.speed + speed) / 2);
  }

  /// What the ground and friction take. From the shaft's own motion, so it holds on an obstacle
  /// too.
  double Resisting(const State& state, double speed, double dt) const {
    return state.torque - inertia * (speed - state.friction.speed) / dt;
  }

  /// What the motor and the brake (0 to 1) give of a request.
  Torques Step(State& state, const Battery::State& charge, double request, double brake,
               TorqueRange allowed, double speed, double rolling_torque, double dt) const {
    const double asked =
        state.motor_works ? motor.Step(state.lagged_torque, request, speed, dt, allowed) : 0;
    state.torque = Powered(charge, asked, speed, dt);
    // The brake stands in for the slowing that a full battery will not take.
    const double stand_in = battery.IsFull(charge) ? std::abs(asked - state.torque) : 0;
    const double braking =
        state.brake_works ? std::min(brake_torque, brake * brake_torque + stand_in) : 0;

    // One element holds for all three.
    const double limit = braking + coulomb_friction + rolling_torque;
    const auto [viscous, dry] = friction.Step(state.friction, speed, limit, dt);
    const double rolling = limit > 0 ? dry * rolling_torque / limit : 0;
    return {state.torque + viscous + dry - rolling, rolling};
  }

  /// What the battery lets the motor give of a torque.
  double Powered(const Battery::State& charge, double torque, double speed, double dt) const {
    if (torque * speed >= 0) {
      const double power = motor.ElectricalPower(torque, speed);
      const double most = battery.MostPower(charge, dt);
      return charge.is_cut_off ? 0 : power > most ? torque * most / power : torque;
    }
    // A wheel that barely turns regenerates nothing, so a full battery can still hold it.
    if (battery.IsFull(charge) && std::abs(speed) > kLeastRegeneratingSpeed) return 0;
    // With no current of its own a motor can slow its wheel, but never turn it the other way.
    const double most = charge.is_cut_off ? 0.5 * inertia * std::abs(speed) / dt : HUGE_VAL;
    return std::clamp(torque, -most, most);
  }

  static constexpr double kLeastRegeneratingSpeed = 0.5;  // rad/s
};

}  // namespace panter
