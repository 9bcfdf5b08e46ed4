// The masses and inertias of the vehicle's rigid bodies, for the fast engine's equations of motion.
#pragma once

#include "panter_dynamics/parameters/vehicle_settings.hh"
#include "panter_dynamics/vehicle/motion.hh"

namespace panter {

/// Returns the mass properties of parts that are fixed together.
MassProperties CombineParts(const std::vector<PartSettings>& parts);

/// All is at ride height, and in the chassis' axes.
struct RigidBodies {
  RigidBodies(const VehicleSettings& vehicle, const MassSettings& masses);

  /// The carrier is the strut and the knuckle together. A knuckle is symmetric about its kingpin,
  /// so steering moves only the wheel's mass and the direction of its axle.
  struct Corners {
    Lanes carrier_mass, wheel_mass;
    /// These are from `centre`.
    Vector3L carrier_centre, kingpin;
    /// The distance along the axle from the kingpin to the wheel's centre.
    Lanes hub_offset;
    /// The wheel's inertia about its axle and about a diameter.
    Lanes spin_inertia, diametral_inertia;
    /// The inertia about the vertical of the wheel and the knuckle, each about its own centre.
    Lanes steering_inertia;
  };

  /// These two are in each body's own axes, for the force models.
  MassProperties chassis;
  PerWheel<MassProperties> wheels;

  Corners corners;
  double mass;
  /// The whole vehicle's centre of mass, from base_footprint.
  Eigen::Vector3d centre;
  /// The first moment of the chassis' mass about `centre`.
  Eigen::Vector3d chassis_moment;
  /// The part of the inertia about `centre` that no joint changes.
  Eigen::Matrix3d constant_inertia = Eigen::Matrix3d::Zero();
};

}  // namespace panter
