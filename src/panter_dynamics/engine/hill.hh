// A road whose slope is set from moment to moment, along whichever way the vehicle heads.
//
// The engine's ground stays level and gravity turns, as on a tilting table. The state is then
// turned back, so that it shows the vehicle on the hill. No crest or dip throws the vehicle about.
#pragma once

#include "panter_dynamics/motion.hh"

namespace panter {

struct Hill {
  /// In rad, and positive with the nose up.
  double slope = 0;
  /// From the engine's place for the vehicle to its place on the road.
  Eigen::Vector3d shift{0, 0, 0};

  /// From the engine's axes to the world's.
  [[gnu::noinline]] Eigen::Matrix3d Tilt(const Motion& body) const {
    const Eigen::Vector3d right = body.rotation.col(0).cross(Eigen::Vector3d::UnitZ());
    return Eigen::AngleAxisd(slope, right.normalized()).toRotationMatrix();
  }

  Eigen::Vector3d ExtraGravity(const Motion& body, double gravity) const {
    if (slope == 0) return {0, 0, 0};
    return gravity * (Eigen::Vector3d::UnitZ() - Tilt(body).row(2).transpose());
  }

  void Move(const Motion& body, const Eigen::Vector3d& from) {
    if (slope != 0) shift += Tilt(body) * (body.position - from) - (body.position - from);
  }

  Motion OnRoad(const Motion& body) const {
    if (slope == 0)
      return {body.position + shift, body.velocity, body.angular_velocity, body.rotation};
    const Eigen::Matrix3d tilt = Tilt(body);
    return {body.position + shift, tilt * body.velocity, tilt * body.angular_velocity,
            tilt * body.rotation};
  }
};

}  // namespace panter
