// Where a tyre meets the ground, and how hard it is pressed.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/values.hh"

namespace panter {

struct Footprint {
  /// The ground's normal, and the lever from the hub to the point of contact.
  Eigen::Vector3d normal, lever;
  double load;
  /// How far the tyre is pressed in (m).
  double deflection = 0;
  /// The force along the ground, where an engine's contact gives it.
  double shear = 0;
};

/// How far the tyre is pressed in, and which way. `spread` is 1 on a plane.
struct Dent {
  Eigen::Vector3d normal;
  double depth, spread, cos_camber;
};

/// The deflection is that which would press as far into the tyre's circle on level ground as the
/// real profile does, measured by the integral of (R² - r²)² along it. That is exact on a plane,
/// and passes smoothly over a kink such as the foot of a ramp, where one point of contact would
/// jump.
struct Carcass : Law {
  using Law::Law;

  double radius = values.Number("wheels.radius");
  double crown = std::min(values.Number("wheels.*.width") / 2, radius);
  double stiffness = values.Number("tyres.vertical_stiffness");
  double vertical_damping = values.Number("tyres.vertical_damping");
  double sidewall = values.Number("tyres.sidewall");
  /// A rim is softened to what the step can integrate; it only matters in a crash.
  double rim_stiffness =
      std::min(values.Number("tyres.rim_stiffness"),
               values.Number("wheels.*.mass") / std::pow(values.Number("step"), 2));

  /// Nothing when the tyre is in the air.
  std::optional<Dent> Press(const Ground& ground, const Eigen::Vector3d& hub,
                            const Eigen::Vector3d& axle) const {
    const double level = axle.head<2>().norm();
    const Eigen::Vector2d across =
        level > 1e-6 ? (axle.head<2>() / level).eval() : Eigen::Vector2d(0, 1);
    const Eigen::Vector2d along(across.y(), -across.x());

    // The profile under the hub, with heights shrunk so that distances hold on a cross slope.
    const auto [right, left] = ground.Heights<2>(hub.head<2>(), crown * across);
    Profile profile = ground.Heights<kSegments + 1>(hub.head<2>(), radius * along);
    const double cross = (left - right) / (2 * crown), shrink = 1 / std::sqrt(1 + cross * cross);
    for (double& height : profile) height = shrink * (height - hub.z());
    const auto in_space = [&](const Eigen::Vector2d& normal) {
      const Eigen::Vector2d flat = normal.x() * along - normal.y() * shrink * cross * across;
      return Eigen::Vector3d(flat.x(), flat.y(), normal.y() * shrink);
    };

    // The tread is rounded across its width, so a leaning tyre reaches less far.
    const Eigen::Vector2d chord(2 * radius, profile[kSegments] - profile[0]);
    const double lean = axle.dot(in_space({-chord.y(), chord.x()}));
    const double cos_camber = std::sqrt(std::max(0.0, 1 - lean * lean / chord.squaredNorm()));
    const double reach = crown + (radius - crown) * cos_camber;

    const Overlap overlap = OverlapWith(profile, radius, reach);
    // Level ground that cuts a half-chord h gives a measure of 16 h⁵ / 15.
    const double half = std::pow(15 * overlap.measure / 16, 0.2);
    // Near the hub the circle says no more; only a crash gets there, and is pushed straight out.
    const bool buried = profile[kSegments / 2] > -kBuried * reach ||
                        half * half > (1 - kBuried * kBuried) * reach * reach;
    if (!buried && half < 1e-5) return std::nullopt;
    const double height_over = buried ? kBuried * reach : std::sqrt(reach * reach - half * half);
    const double depth = reach - height_over;
    const double spread =
        buried ? 1 : overlap.push.norm() / (16.0 / 3 * height_over * half * half * half);
    const Eigen::Vector3d normal = in_space(
        buried ? Eigen::Vector2d(-chord.y(), chord.x()).normalized() : overlap.push.normalized());
    return Dent{normal, depth, spread, cos_camber};
  }

  Footprint Bear(const Dent& dent, const Eigen::Vector3d& axle,
                 const Eigen::Vector3d& velocity) const {
    const auto& [normal, depth, spread, cos_camber] = dent;
    const Eigen::Vector3d down_in_wheel =
        (normal.dot(axle) * axle - normal) / std::max(cos_camber, 0.1);
    return {normal, (radius - crown) * down_in_wheel - (crown - depth) * normal,
            spread * Load(depth, -spread * velocity.dot(normal)), depth};
  }

  /// The spring and damper (N). The damper comes in over the first millimetres and never pulls.
  double Load(double depth, double rate) const {
    const double spring = stiffness * depth + rim_stiffness * std::max(0.0, depth - sidewall);
    const double on_rim = std::clamp((depth - sidewall) / kDamperOnset, 0.0, 1.0);
    const double damping = vertical_damping * (std::min(1.0, depth / kDamperOnset) +
                                               on_rim * rim_stiffness / stiffness);
    return std::max(0.0, spring + damping * rate);
  }

 private:
  static constexpr int kSegments = 12;
  using Profile = std::array<double, kSegments + 1>;
  static constexpr double kBuried = 0.1;
  static constexpr double kDamperOnset = 0.005;

  /// How far the profile presses into a circle, and how fast that falls as the circle moves.
  struct Overlap {
    double measure = 0;
    Eigen::Vector2d push{0, 0};
  };

  /// It has no branch, so that the compiler can take several segments at a time.
  static Overlap OverlapWith(const Profile& heights, double radius, double reach) {
    const double run = 2 * radius / kSegments;
    double measure = 0, push_x = 0, push_y = 0;
    for (int i = 0; i < kSegments; ++i) {
      // With s along the segment from its nearest point to the centre, R² - r² is h² - s².
      const double x = i * run - radius, y = heights[i], rise = heights[i + 1] - y;
      const double length = std::sqrt(run * run + rise * rise);
      const double cos = run / length, sin = rise / length;
      const double start = x * cos + y * sin, nearest = y * cos - x * sin;
      const double h2 = Greater(0, reach * reach - nearest * nearest), h = std::sqrt(h2);
      const double a = Greater(start, -h), b = Greater(a, -Greater(-start - length, -h));
      // The means of 2 s, 3 s², 4 s³ and 5 s⁴ from a to b.
      const double m1 = a + b, m2 = a * m1 + b * b, m3 = a * m2 + b * b * b;
      const double m4 = a * m3 + b * b * b * b;
      const double square = (b - a) * nearest * (4 * h2 - 4.0 / 3 * m2);
      const double along = (b - a) * (2 * h2 * m1 - m3);
      measure += (b - a) * (h2 * h2 - 2.0 / 3 * h2 * m2 + 0.2 * m4);
      push_x += square * sin - along * cos;
      push_y -= square * cos + along * sin;
    }
    return {std::max(0.0, measure), {push_x, push_y}};
  }

  static double Greater(double a, double b) { return a > b ? a : b; }
};

}  // namespace panter
