// Computes all the forces on the vehicle in one time step.
#include "panter_dynamics/vehicle/step.hh"

namespace panter {
namespace {

/// Returns the forces of the suspension, the tyres, the air, and the ground on the chassis.
Forces PassiveForces(const VehicleModel& model, const Ground& ground, const Kinematics& now,
                     bool is_settling, VehicleState& state, double dt) {
  const Obstacles* obstacles = ground.obstacles();
  if (obstacles &&
      !obstacles->AreNear(state.broad_phase, now.chassis.position, model.bounding_radius)) {
    obstacles = nullptr;
  }
  const auto& [struts, wishbones, kingpin] = model.suspension;
  const Wheels::Load load = model.wheels.WheelLoad(
      state.wheels, {ground, obstacles, state.ruts, is_settling}, KnuckleMotions(model, now),
      wishbones.At(now.struts.position, now.chassis.rotation.cast<Lanes>()),
      is_settling ? 0 : now.struts.speed, now.wheels, now.wheel_loads, dt);
  Forces forces;
  forces.wheels = load.wrench;
  forces.tyre_reaction = Sum(load.reaction);
  forces.axles = load.axle_torque;
  forces.jacking = load.jacking_force;
  forces.struts = load.jacking_force - struts.Force(now.struts.position, now.struts.speed);

  // With `contact` tyres, Gazebo computes the chassis' contacts too.
  if (!model.wheels.uses_gazebo_contact) {
    forces.chassis =
        model.chassis_contact.Step(state.chassis_contact, ground, obstacles, now.chassis, dt);
  }
  forces.chassis_contact = forces.chassis.force.norm();
  forces.chassis.torque += forces.tyre_reaction;
  const Eigen::Vector3d centre = now.chassis.rotation * model.chassis.centre;
  const Eigen::Vector3d velocity = now.chassis.VelocityAt(centre);
  forces.chassis.Add(-model.drag_factor * velocity.norm() * velocity, centre);
  // Both engines integrate the velocity in the chassis' rotating axes, which makes it slightly
  // longer. This force cancels that error. Without it, a tumbling vehicle would gain energy.
  const Eigen::Vector3d& spin = now.chassis.angular_velocity;
  forces.chassis.Add(model.mass * dt / 2 * spin.cross(spin.cross(velocity)), centre);
  return forces;
}

/// Returns the chassis' speed at each wheel, in the direction in which the wheel is steered. The
/// IMU, the GNSS receiver and the steering's own sensor can measure this.
Lanes ChassisSpeedAtWheels(const VehicleModel& model, const Motions& chassis, const Motions& hub) {
  const Vector3L place = model.suspension.kingpin + model.wheels.hub_offset;
  // The point is at the level of the ground, so that pitching does not look like slip.
  const Vector3L lever = place.x() * chassis.rotation.col(0) + place.y() * chassis.rotation.col(1);
  return chassis.VelocityAt(lever).dot(hub.rotation.col(0));
}

/// Adds the torques of the motors, the brakes and rolling resistance, and updates the battery.
void AddDriveForces(const VehicleModel& model, const Kinematics& now, const Request& request,
                    VehicleState& state, Forces& forces, double dt) {
  const Driveline& driveline = model.driveline;
  Driveline::State& shaft = state.driveline;
  const Lanes speed = now.wheels.speed, drawn = driveline.DrawPowerOfLastStep(shaft, speed, dt);
  TorqueRange allowed;
  if (request.traction_control) {
    const Lanes chassis_speed =
        ChassisSpeedAtWheels(model, Broadcast(now.chassis), state.wheels.hub);
    allowed = model.traction_control.AllowedTorques(state.traction_control, chassis_speed,
                                                    driveline, shaft, speed, dt);
  } else {
    state.traction_control = {};
  }
  const Driveline::TorqueDemand demand =
      driveline.Demand(shaft, request.torques, allowed, speed, state.battery.filtered_voltage, dt);

  model.battery.Draw(state.battery, Sum(drawn), dt);
  const double demanded = Sum(max(0, demand.power)), offered = Sum(max(0, -demand.power));
  const auto fractions = model.battery.LimitPower(state.battery, demanded, offered, dt);
  const auto torques = driveline.Step(shaft, demand, fractions, state.battery.is_cut_off,
                                      request.brakes, speed, state.wheels.rolling_torque, dt);
  forces.axles += torques.shaft;
  forces.rolling = torques.rolling;
  forces.wheels.torque += torques.rolling * state.wheels.hub.rotation.col(1);
}

}  // namespace

Motions KnuckleMotions(const VehicleModel& model, const Kinematics& now) {
  const Motions chassis = Broadcast(now.chassis);
  const Vector3L ahead = chassis.rotation.col(0), left = chassis.rotation.col(1),
                 up = chassis.rotation.col(2);
  Vector3L kingpin = model.suspension.kingpin;
  kingpin.z() += now.struts.position;
  Motions knuckle = chassis.At(kingpin);
  knuckle.velocity += now.struts.speed * up;
  knuckle.angular_velocity += now.steering.speed * up;
  const Lanes cosine = cos(now.steering.position), sine = sin(now.steering.position);
  knuckle.rotation.col(0) = cosine * ahead + sine * left;
  knuckle.rotation.col(1) = cosine * left - sine * ahead;
  return knuckle;
}

PANTER_FLATTEN Forces Step(const VehicleModel& model, const Ground& ground, const Kinematics& now,
                           const Request& request, VehicleState& state, double dt) {
  Forces forces = PassiveForces(model, ground, now, request.is_settling, state, dt);
  if (!request.drives) return forces;
  AddDriveForces(model, now, request, state, forces, dt);
  const double max_rate = state.steering_is_stuck ? 0 : model.max_steering_rate;
  const auto [left, right] = request.steering_rates;
  forces.steering_rates = clamp(Lanes(left, right, 0, 0), -max_rate, max_rate);
  return forces;
}

}  // namespace panter
