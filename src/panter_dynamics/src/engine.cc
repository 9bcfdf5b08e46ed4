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
      hitch_height(settings.corners[2].wheel.radius - settings.footprint_height),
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
    Corner& corner = corners[i];
    corner.carrier_mass = carrier.mass;
    corner.wheel_mass = vehicle.corners[i].wheel.axle.mass;
    corner.carrier_centre = carrier.centre;
    corner.kingpin = ToVector(vehicle.corners[i].kingpin);
    corner.hub_offset = ToVector(vehicle.corners[i].wheel.hub_offset);
    corner.spin_inertia = wheel_inertia.y();
    corner.diametral_inertia = wheel_inertia.z();
    corner.steering_inertia = wheel_inertia.z() + masses.knuckle_inertias[i][2];
    wheels[i] = {corner.wheel_mass, Eigen::Vector3d::Zero(), wheel_inertia.asDiagonal()};
    mass += carrier.mass + corner.wheel_mass;
    centre +=
        carrier.mass * carrier.centre + corner.wheel_mass * (corner.kingpin + corner.hub_offset);
    constant_inertia += carrier.inertia + corner.diametral_inertia * Eigen::Matrix3d::Identity();
  }
  centre /= mass;
  for (Corner& corner : corners) {
    corner.carrier_centre -= centre;
    corner.kingpin -= centre;
  }
  chassis_moment = chassis.mass * (chassis.centre - centre);
  constant_inertia += chassis.inertia + chassis.mass * PointInertia(chassis.centre - centre);
}

Multibody::Multibody(const VehicleSettings& vehicle, const MassSettings& masses, bool on_stand)
    : bodies(vehicle, masses),
      is_on_stand(on_stand),
      max_steering_torque(vehicle.driver.steering.max_torque) {
  for (int i = 0; i < 4; ++i) joint_limits[i] = vehicle.corners[i].strut.travel;
  joint_limits[4] = joint_limits[5] = vehicle.driver.steering.max_angle;
}

FastModel::FastModel(const FastEngineSettings& settings, WorldData world)
    : multibody(settings.vehicle, settings.masses, settings.is_on_stand),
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
