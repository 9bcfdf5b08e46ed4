// A road whose slope is set at each moment, along the direction in which the vehicle heads.
//
// The engine's ground stays level and gravity is rotated, as on a tilt table. The reported state is
// rotated back, so it shows the vehicle on the slope. There are no crests or dips.
#pragma once

#include "panter_dynamics/vehicle/motion.hh"

namespace panter {

struct RoadSlope {
  /// This is positive with the nose up (rad).
  double angle = 0;
  /// The vehicle's position on the road, minus its position in the engine (m).
  Eigen::Vector3d offset{0, 0, 0};

  /// Returns the rotation from the engine's axes to the world's.
  [[gnu::noinline]] Eigen::Matrix3d Rotation(const Motion& body) const {
    const Eigen::Vector3d right = body.rotation.col(0).cross(Eigen::Vector3d::UnitZ());
    return Eigen::AngleAxisd(angle, right.normalized()).toRotationMatrix();
  }

  /// Returns what must be added to the engine's gravity.
  Eigen::Vector3d ExtraGravity(const Motion& body, double gravity) const {
    if (angle == 0) return {0, 0, 0};
    return gravity * (Eigen::Vector3d::UnitZ() - Rotation(body).row(2).transpose());
  }

  /// Updates `offset` after the body has moved from `from`.
  void Advance(const Motion& body, const Eigen::Vector3d& from) {
    if (angle != 0) offset += Rotation(body) * (body.position - from) - (body.position - from);
  }

  Motion MotionOnRoad(const Motion& body) const {
    if (angle == 0) {
      return {body.position + offset, body.velocity, body.angular_velocity, body.rotation};
    }
    const Eigen::Matrix3d rotation = Rotation(body);
    return {body.position + offset, rotation * body.velocity, rotation * body.angular_velocity,
            rotation * body.rotation};
  }
};

}  // namespace panter
