// Sets up the stepper and the fast engine from their settings.
#include "panter_dynamics/engine/fast_engine.hh"

namespace panter {
namespace {

/// Returns the inertia about the origin of a unit mass at `point`.
Eigen::Matrix3d PointInertia(const Eigen::Vector3d& point) {
  return point.squaredNorm() * Eigen::Matrix3d::Identity() - point * point.transpose();
}

}  // namespace

StepperModel::StepperModel(const VehicleSettings& settings)
    : driver(settings.driver),
      timing(settings.timing),
      gravity(settings.driver.gravity),
      hitch_height(settings.wheels.radius - settings.footprint_height),
      traction_control_in_torque_mode(settings.traction_control_in_torque_mode),
      traction_control_in_velocity_mode(settings.traction_control_in_velocity_mode) {}

MassProperties CombineParts(const std::vector<PartSettings>& parts) {
  MassProperties total{0, Eigen::Vector3d::Zero(), Eigen::Matrix3d::Zero()};
  for (const PartSettings& part : parts) {
    total.mass += part.mass;
    total.centre += part.mass * ToVector(part.centre);
    total.inertia += part.mass * PointInertia(ToVector(part.centre));
    total.inertia.diagonal() += ToVector(part.inertia);
  }
  total.centre /= total.mass;
  total.inertia -= total.mass * PointInertia(total.centre);
  return total;
}

RigidBodies::RigidBodies(const VehicleSettings& vehicle, const MassSettings& masses)
    : chassis(CombineParts(masses.chassis)),
      mass(chassis.mass),
      centre(chassis.mass * chassis.centre) {
  for (int i = 0; i < 4; ++i) {
    const MassProperties carrier = CombineParts(masses.carriers[i]);
    const Eigen::Vector3d wheel_inertia = ToVector(masses.wheel_inertias[i]);
    const Eigen::Vector3d kingpin = ToVector(vehicle.suspension.kingpins[i]);
    const Eigen::Vector3d hub_offset = ToVector(vehicle.wheels.hub_offsets[i]);
    const double wheel_mass = vehicle.wheels.axles[i].mass;
    corners.carrier_mass[i] = carrier.mass;
    corners.wheel_mass[i] = wheel_mass;
    SetLane(corners.carrier_centre, i, carrier.centre);
    SetLane(corners.kingpin, i, kingpin);
    corners.hub_offset[i] = hub_offset.y();
    corners.spin_inertia[i] = wheel_inertia.y();
    corners.diametral_inertia[i] = wheel_inertia.z();
    corners.steering_inertia[i] = wheel_inertia.z() + masses.knuckle_inertias[i][2];
    wheels[i] = {wheel_mass, Eigen::Vector3d::Zero(), wheel_inertia.asDiagonal()};
    mass += carrier.mass + wheel_mass;
    centre += carrier.mass * carrier.centre + wheel_mass * (kingpin + hub_offset);
    constant_inertia += carrier.inertia + wheel_inertia.z() * Eigen::Matrix3d::Identity();
  }
  centre /= mass;
  corners.carrier_centre -= centre.cast<Lanes>();
  corners.kingpin -= centre.cast<Lanes>();
  chassis_moment = chassis.mass * (chassis.centre - centre);
  constant_inertia += chassis.inertia + chassis.mass * PointInertia(chassis.centre - centre);
}

Multibody::Multibody(const VehicleSettings& vehicle, const MassSettings& masses, bool on_stand)
    : bodies(vehicle, masses),
      is_on_stand(on_stand),
      max_travel(Lanes::Of(vehicle.suspension.struts, &StrutSettings::travel)),
      max_steering_angle(vehicle.driver.steering.max_angle) {
  const double torque = vehicle.driver.steering.max_torque;
  max_steering_torque = {torque, torque, HUGE_VAL, HUGE_VAL};
}

FastModel::FastModel(const FastEngineSettings& settings, WorldData world, InstructionSet given_set)
    : instruction_set(given_set),
      multibody(settings.vehicle, settings.masses, settings.is_on_stand),
      vehicle(settings.vehicle, multibody.bodies.chassis, multibody.bodies.wheels),
      ground(settings.ground, settings.vehicle.surfaces, std::move(world)),
      stepper(settings.vehicle) {}

void FastEngine::SetPose(const Pose& pose) {
  Motion& body = state.now.chassis;
  state.attitude = Eigen::AngleAxisd(pose[5], Eigen::Vector3d::UnitZ()) *
                   Eigen::AngleAxisd(pose[4], Eigen::Vector3d::UnitY()) *
                   Eigen::AngleAxisd(pose[3], Eigen::Vector3d::UnitX());
  const Eigen::Matrix3d rotation = state.attitude.toRotationMatrix();
  const Eigen::Matrix3d turn = rotation * body.rotation.transpose();
  body = {Eigen::Vector3d(pose.data()), turn * body.velocity, turn * body.angular_velocity,
          rotation};
}

}  // namespace panter
