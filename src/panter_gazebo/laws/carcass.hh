// Where a tyre meets the ground, and how hard it is pressed.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <optional>

#include "laws/figures.hh"
#include "laws/ground.hh"

namespace panter {

struct Footprint {
  /// The ground's normal, and the lever from the hub to the point of contact.
  Eigen::Vector3d normal, lever;
  double load;
};

/// The deflection is that which would displace as much of the tyre's circle on level ground as the
/// real profile does. That is exact on a plane, and passes smoothly over a kink such as the foot of
/// a ramp, where one point of contact would jump.
class Carcass {
 public:
  Carcass(const Figures& figures, int wheel)
      : radius_(figures.Number("wheel_radius")),
        crown_(std::min(figures.Number("wheel_width", wheel) / 2, radius_)),
        stiffness_(figures.Number("tyre_vertical_stiffness")),
        damping_(figures.Number("tyre_vertical_damping")),
        sidewall_(figures.Number("tyre_sidewall")),
        rim_stiffness_(figures.Number("tyre_rim_stiffness", wheel)) {}

  /// Nothing when the tyre is in the air.
  std::optional<Footprint> Press(const Ground& ground, const Eigen::Vector3d& hub,
                                 const Eigen::Vector3d& axle,
                                 const Eigen::Vector3d& velocity) const {
    Eigen::Vector2d along(axle.y(), -axle.x());
    along = along.norm() > 1e-6 ? along.normalized() : Eigen::Vector2d::UnitX();
    const Eigen::Vector2d across(-along.y(), along.x());
    const auto height = [&](const Eigen::Vector2d& offset) {
      return ground.Height(hub.x() + offset.x(), hub.y() + offset.y()) - hub.z();
    };

    // The profile under the hub, with heights shrunk so that distances hold on a cross slope.
    const double cross = (height(crown_ * across) - height(-crown_ * across)) / (2 * crown_);
    const double shrink = 1 / std::sqrt(1 + cross * cross);
    Eigen::Vector2d profile[kSegments + 1];
    for (int i = 0; i <= kSegments; ++i) {
      const double x = radius_ * (2.0 * i / kSegments - 1);
      profile[i] = {x, shrink * height(x * along)};
    }
    const auto in_space = [&](const Eigen::Vector2d& normal) {
      const Eigen::Vector2d level = normal.x() * along - normal.y() * shrink * cross * across;
      return Eigen::Vector3d(level.x(), level.y(), normal.y() * shrink).normalized();
    };

    // The tread is rounded across its width, so a leaning tyre reaches less far.
    const Eigen::Vector2d chord = profile[kSegments] - profile[0];
    const double sin_camber = axle.dot(in_space({-chord.y(), chord.x()}));
    const double cos_camber = std::sqrt(std::max(0.0, 1 - sin_camber * sin_camber));
    const double reach = crown_ + (radius_ - crown_) * cos_camber;

    const Overlap overlap = OverlapWith(profile, reach);
    if (overlap.area < 1e-12) return std::nullopt;
    // Past the hub the circle says no more; only a crash gets there, and is pushed straight out.
    const bool buried = overlap.area >= M_PI / 2 * reach * reach;
    const double half_angle = buried ? M_PI / 2 : SegmentAngle(overlap.area / (reach * reach)) / 2;
    const double depth = reach * (1 - std::cos(half_angle));
    const double spread = buried ? 1 : overlap.push.norm() / (2 * reach * std::sin(half_angle));
    const Eigen::Vector3d normal =
        in_space(buried ? Eigen::Vector2d(-chord.y(), chord.x()) : overlap.push);

    const Eigen::Vector3d down_in_wheel =
        (normal.dot(axle) * axle - normal) / std::max(cos_camber, 0.1);
    return Footprint{normal, (radius_ - crown_) * down_in_wheel - (crown_ - depth) * normal,
                     spread * Load(depth, -spread * velocity.dot(normal))};
  }

  /// The spring and damper (N). The damper comes in over the first millimetres and never pulls.
  double Load(double depth, double rate) const {
    const double spring = stiffness_ * depth + rim_stiffness_ * std::max(0.0, depth - sidewall_);
    const double on_rim = std::clamp((depth - sidewall_) / kDamperOnset, 0.0, 1.0);
    const double damping =
        damping_ * (std::min(1.0, depth / kDamperOnset) + on_rim * rim_stiffness_ / stiffness_);
    return std::max(0.0, spring + damping * rate);
  }

 private:
  static constexpr int kSegments = 12;
  static constexpr double kDamperOnset = 0.005;

  /// The part of a circle that lies under the profile, and how fast that shrinks as it moves.
  struct Overlap {
    double area = 0;
    Eigen::Vector2d push{0, 0};
  };

  static Overlap OverlapWith(const Eigen::Vector2d (&profile)[kSegments + 1], double radius) {
    Overlap overlap;
    for (int i = 0; i < kSegments; ++i) {
      const Eigen::Vector2d start = profile[i], run = profile[i + 1] - start;
      const double length2 = run.squaredNorm(), nearest = -start.dot(run) / length2;
      const double half2 = nearest * nearest - (start.squaredNorm() - radius * radius) / length2;
      if (half2 <= 0) continue;
      const double half = std::sqrt(half2);
      const double from = std::max(0.0, nearest - half), to = std::min(1.0, nearest + half);
      if (from >= to) continue;
      // The sector that this piece spans, less the triangle between it and the centre.
      const Eigen::Vector2d a = start + from * run, b = start + to * run;
      const double cross = a.x() * b.y() - a.y() * b.x();
      overlap.area += (radius * radius * std::atan2(cross, a.dot(b)) - cross) / 2;
      overlap.push += (to - from) * Eigen::Vector2d(-run.y(), run.x());
    }
    if (profile[kSegments / 2].y() >= 0) overlap.area = M_PI * radius * radius;
    return overlap;
  }

  /// The angle that a segment of this area spans in a unit circle.
  static double SegmentAngle(double area) {
    double angle = std::cbrt(12 * area);
    angle *= 1 + angle * angle / 60;
    for (int i = 0; i < 2 && angle > 0.01; ++i) {
      angle -= (angle - std::sin(angle) - 2 * area) / (1 - std::cos(angle));
    }
    return angle;
  }

  double radius_, crown_, stiffness_, damping_, sidewall_, rim_stiffness_;
};

}  // namespace panter
