// The state of a rigid body, and a load on one. Vectors are in the world's axes.
#pragma once

#include <Eigen/Geometry>

namespace panter {

struct Motion {
  Eigen::Vector3d position{0, 0, 0}, velocity{0, 0, 0}, angular_velocity{0, 0, 0};
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();

  Eigen::Vector3d VelocityAt(const Eigen::Vector3d& lever) const {
    return velocity + angular_velocity.cross(lever);
  }

  /// The motion of a point of the body, given in the body's own axes.
  Motion At(const Eigen::Vector3d& point) const {
    const Eigen::Vector3d lever = rotation * point;
    return {position + lever, VelocityAt(lever), angular_velocity, rotation};
  }
};

/// The torque is about the body's origin.
struct Wrench {
  Eigen::Vector3d force{0, 0, 0}, torque{0, 0, 0};

  void Add(const Eigen::Vector3d& more, const Eigen::Vector3d& lever) {
    force += more;
    torque += lever.cross(more);
  }
};

struct Joint {
  double position = 0, speed = 0;
  /// The parent's load on the child in the last step, in the axes that the child had before it.
  /// Only `contact` tyres need it.
  Wrench load;
};

/// In the body's own axes, with the inertia about the centre.
struct MassProperties {
  double mass;
  Eigen::Vector3d centre;
  Eigen::Matrix3d inertia;
};

}  // namespace panter
