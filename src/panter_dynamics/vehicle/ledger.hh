// Where the battery's energy goes (J). Each item is the work of its own force, and none is what the
// others leave over, so their sum is a check on the model.
#pragma once

#include "panter_dynamics/vehicle/step.hh"

namespace panter {

struct Ledger {
  double auxiliary = 0, motors = 0, driveline = 0, brakes = 0, rolling = 0, tyres = 0, dampers = 0,
         air = 0;

  /// After `Step`, with what it was given and what it gave.
  [[gnu::noinline]] void Add(const Parameters& parameters, const Kinematics& now,
                             const State& state, const Forces& forces, double dt) {
    const auto work = [dt](const Wrench& load, const Motion& motion) {
      return dt * (load.force.dot(motion.velocity) + load.torque.dot(motion.angular_velocity));
    };
    auxiliary += dt * std::min(parameters.battery.auxiliary_power,
                               parameters.battery.MostPower(state.battery, dt));
    const double reaction_work = dt * forces.tyre_reaction.dot(now.chassis.angular_velocity);
    air -= work(forces.chassis, now.chassis) - reaction_work;
    tyres -= reaction_work;
    for (int i = 0; i < 4; ++i) {
      const Driveline::State& shaft = state.drivelines[i];
      const Motion& hub = state.wheels[i].hub;
      const double speed = now.wheels[i].speed;
      const auto loss = parameters.corners[i].driveline->motor.losses.At(shaft.torque, speed);
      const double rolled = dt * forces.rolling[i] * hub.angular_velocity.dot(hub.rotation.col(1));
      motors += dt * (loss.winding + loss.gears);
      driveline -= dt * speed * (forces.axles[i] - shaft.torque - shaft.braking);
      brakes -= dt * speed * shaft.braking;
      rolling -= rolled;
      const double jacked = dt * forces.jacking[i] * now.struts[i].speed;
      tyres -= work(forces.wheels[i], hub) + jacked - rolled;
      dampers -= dt * forces.struts[i] * now.struts[i].speed - jacked;
    }
  }

  std::array<double, 8> Items() const {
    return {auxiliary, motors, driveline, brakes, rolling, tyres, dampers, air};
  }
};

}  // namespace panter
