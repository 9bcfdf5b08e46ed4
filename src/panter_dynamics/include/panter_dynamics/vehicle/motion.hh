// The motion of a rigid body, and a load on one. Vectors are in the world's axes.
#pragma once

#include <Eigen/Geometry>

namespace panter {

struct Motion {
  Eigen::Vector3d position{0, 0, 0}, velocity{0, 0, 0}, angular_velocity{0, 0, 0};
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();

  /// Returns the velocity of the point that is at `lever` from the body's origin.
  Eigen::Vector3d VelocityAt(const Eigen::Vector3d& lever) const {
    return velocity + angular_velocity.cross(lever);
  }

  /// Returns the motion of a point that is given in the body's own axes.
  Motion At(const Eigen::Vector3d& point) const {
    const Eigen::Vector3d lever = rotation * point;
    return {position + lever, VelocityAt(lever), angular_velocity, rotation};
  }
};

/// A force (N), and a torque (Nm) about the body's origin.
struct Wrench {
  Eigen::Vector3d force{0, 0, 0}, torque{0, 0, 0};

  /// Adds a force that acts at `lever` from the body's origin.
  void Add(const Eigen::Vector3d& added_force, const Eigen::Vector3d& lever) {
    force += added_force;
    torque += lever.cross(added_force);
  }
};

struct Joint {
  double position = 0, speed = 0;
  /// The load of the parent link on the child link in the last step. It is in the axes that the
  /// child had before that step. Of the force models, only `contact` tyres use it.
  Wrench load;
};

/// The centre of mass and the inertia about it are in the body's own axes.
struct MassProperties {
  double mass;
  Eigen::Vector3d centre;
  Eigen::Matrix3d inertia;
};

}  // namespace panter
