// Where the battery's energy goes.
//
// Each item is the work of its own force, and none is computed as a remainder. So their sum is a
// check on the model.
#pragma once

#include "panter_dynamics/vehicle/step.hh"

namespace panter {

// clang-format off
/// All are in joules.
#define PANTER_ENERGY_FIELDS(X)                                     \
  X(double, auxiliary)                                              \
  X(double, motors)    /* With their controllers and gears */       \
  X(double, driveline) /* Viscous and Coulomb friction */           \
  X(double, brakes)                                                 \
  X(double, rolling)   /* Rolling resistance */                     \
  X(double, tyres)     /* Slip, and the compaction of soil */       \
  X(double, dampers)                                                \
  X(double, air)
PANTER_STRUCT(EnergyBalance, PANTER_ENERGY_FIELDS);
// clang-format on

/// Adds the work of one step. Call it after `Step`, with that call's arguments and result.
[[gnu::noinline]] inline void AddWork(EnergyBalance& energy, const VehicleModel& model,
                                      const Kinematics& now, const VehicleState& state,
                                      const Forces& forces, double dt) {
  const auto work = [dt](const Wrench& load, const Motion& motion) {
    return dt * (load.force.dot(motion.velocity) + load.torque.dot(motion.angular_velocity));
  };
  const Battery& battery = model.battery;
  energy.auxiliary += dt * std::min(battery.auxiliary_power, battery.MaxPower(state.battery, dt));
  const double reaction_work = dt * forces.tyre_reaction.dot(now.chassis.angular_velocity);
  energy.air -= work(forces.chassis, now.chassis) - reaction_work;
  energy.tyres -= reaction_work;
  for (int i = 0; i < 4; ++i) {
    const Driveline::State& shaft = state.drivelines[i];
    const Motion& hub = state.wheels[i].hub;
    const double speed = now.wheels[i].speed;
    const auto loss = model.corners[i].driveline->motor.losses.At(shaft.torque, speed);
    const double rolling_work =
        dt * forces.rolling[i] * hub.angular_velocity.dot(hub.rotation.col(1));
    const double jacking_work = dt * forces.jacking[i] * now.struts[i].speed;
    energy.motors += dt * (loss.winding + loss.gears);
    energy.driveline -= dt * speed * (forces.axles[i] - shaft.torque - shaft.brake_torque);
    energy.brakes -= dt * speed * shaft.brake_torque;
    energy.rolling -= rolling_work;
    energy.tyres -= work(forces.wheels[i], hub) + jacking_work - rolling_work;
    energy.dampers -= dt * forces.struts[i] * now.struts[i].speed - jacking_work;
  }
}

}  // namespace panter
