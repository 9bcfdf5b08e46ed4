// Computes the work of each force in one step.
#include "panter_dynamics/vehicle/energy_balance.hh"

namespace panter {

void AddWork(EnergyBalance& energy, const VehicleModel& model, const Kinematics& now,
             const VehicleState& state, const Forces& forces, double dt) {
  const auto work = [dt](const auto& load, const auto& motion) {
    return dt * (load.force.dot(motion.velocity) + load.torque.dot(motion.angular_velocity));
  };
  const Battery& battery = model.battery;
  energy.auxiliary += dt * std::min(battery.auxiliary_power, battery.MaxPower(state.battery, dt));
  const double reaction_work = dt * forces.tyre_reaction.dot(now.chassis.angular_velocity);
  energy.air -= work(forces.chassis, now.chassis) - reaction_work;
  energy.tyres -= reaction_work;

  const Driveline::State& shaft = state.driveline;
  const Motions& hub = state.wheels.hub;
  const Lanes speed = now.wheels.speed;
  const auto loss = model.driveline.motor.losses.At(shaft.torque, speed);
  const Lanes rolling_work = dt * forces.rolling * hub.angular_velocity.dot(hub.rotation.col(1));
  const Lanes jacking_work = dt * forces.jacking * now.struts.speed;
  energy.motors += dt * Sum(loss.winding + loss.gears);
  energy.driveline -= dt * Sum(speed * (forces.axles - shaft.torque - shaft.brake_torque));
  energy.brakes -= dt * Sum(speed * shaft.brake_torque);
  energy.rolling -= Sum(rolling_work);
  energy.tyres -= Sum(work(forces.wheels, hub) + jacking_work - rolling_work);
  energy.dampers -= Sum(dt * forces.struts * now.struts.speed - jacking_work);
}

}  // namespace panter
