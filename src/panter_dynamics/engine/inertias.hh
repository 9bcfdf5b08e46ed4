// The vehicle's rigid bodies, as the fast engine's equations want them.
#pragma once

#include "panter_dynamics/motion.hh"
#include "panter_dynamics/values.hh"

namespace panter {

/// The inertia of a unit mass at a point.
inline Eigen::Matrix3d PointInertia(const Eigen::Vector3d& point) {
  return point.squaredNorm() * Eigen::Matrix3d::Identity() - point * point.transpose();
}

/// The bodies listed under a key, fixed together. Each has its principal axes along the chassis'.
inline MassProperties Joined(const Values& values, const std::string& key) {
  MassProperties all{0, Eigen::Vector3d::Zero(), Eigen::Matrix3d::Zero()};
  for (std::size_t i = 0; i < values.Words(key + ".masses").size(); ++i) {
    const double mass = values.Number(key + ".masses", i);
    const Eigen::Vector3d centre = values.Vector(key + ".centres", i);
    all.mass += mass;
    all.centre += mass * centre;
    all.inertia += mass * PointInertia(centre);
    all.inertia.diagonal() += values.Vector(key + ".inertias", i);
  }
  all.centre /= all.mass;
  all.inertia -= all.mass * PointInertia(all.centre);
  return all;
}

/// At ride height, in the chassis' axes. Places are from `centre`, the whole vehicle's.
struct Inertias {
  /// A knuckle is symmetric about its kingpin and a wheel about its axle, so the strut and the
  /// knuckle slide as one carrier, and only the wheel's mass and axle swing as it steers.
  struct Corner {
    double carrier_mass, wheel_mass;
    Eigen::Vector3d carrier, kingpin, offset;
    /// The wheel's about its axle and about a diameter, and all that steers about its own centre.
    double spin, across, steering;
  };

  explicit Inertias(const Values& values) : chassis(Joined(values, "bodies.chassis")) {
    mass = chassis.mass;
    centre = chassis.mass * chassis.centre;
    for (int i = 0; i < 4; ++i) {
      const Values own = values.OfWheel(i);
      const MassProperties carrier = Joined(values, "bodies.carrier" + std::to_string(i));
      const Eigen::Vector3d wheel = own.OwnVector("bodies.wheel_inertias");
      const Corner& corner =
          corners[i] = {carrier.mass,
                        own.Number("wheels.*.mass"),
                        carrier.centre,
                        own.OwnVector("kingpins"),
                        own.OwnVector("wheel_offsets"),
                        wheel.y(),
                        wheel.z(),
                        wheel.z() + own.OwnVector("bodies.knuckle_inertias").z()};
      wheels[i] = {corner.wheel_mass, Eigen::Vector3d::Zero(), wheel.asDiagonal()};
      mass += carrier.mass + corner.wheel_mass;
      centre +=
          carrier.mass * carrier.centre + corner.wheel_mass * (corner.kingpin + corner.offset);
      fixed += carrier.inertia + corner.across * Eigen::Matrix3d::Identity();
    }
    centre /= mass;
    for (Corner& corner : corners) {
      corner.carrier -= centre;
      corner.kingpin -= centre;
    }
    chassis_moment = chassis.mass * (chassis.centre - centre);
    fixed += chassis.inertia + chassis.mass * PointInertia(chassis.centre - centre);
  }

  /// Each in its own axes, for the force laws.
  MassProperties chassis;
  PerWheel<MassProperties> wheels;

  PerWheel<Corner> corners;
  double mass;
  Eigen::Vector3d centre, chassis_moment;
  /// The part of the vehicle's inertia that no joint changes.
  Eigen::Matrix3d fixed = Eigen::Matrix3d::Zero();
};

}  // namespace panter
