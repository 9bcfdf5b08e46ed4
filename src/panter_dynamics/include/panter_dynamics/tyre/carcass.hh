// Where a tyre touches the terrain, and the normal force there.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/parameters/wheel_settings.hh"

namespace panter {

struct ContactPoint {
  /// The ground's normal, and the vector from the hub to the point of contact.
  Eigen::Vector3d normal, lever;
  double load;            // N
  double deflection = 0;  // m
  /// The force along the ground (N). It is set only where Gazebo computes the contact.
  double tangential_force = 0;
};

/// How far the ground presses into a tyre (m), and in which direction.
struct Penetration {
  bool touches = false;
  Eigen::Vector3d normal{0, 0, 1};
  double depth = 0;
  /// The change of `depth` per metre that the hub moves against `normal`. On a plane it is 1.
  double depth_gradient = 0;
  double cos_camber = 0;
};

/// This is an enveloping model. The overlap of the ground's profile with the tyre's circle is
/// measured by the integral of (R² - r²)² along the profile. The deflection is the one that gives
/// the same overlap on level ground. That is exact on a plane. It is also smooth at a kink, such as
/// the foot of a ramp, where a single point of contact would jump.
struct Carcass {
  Carcass(const WheelSettings& settings, double step);

  double radius;              // m
  double crown_radius;        // Of the tread's cross-section, m
  double stiffness, damping;  // N/m, N s/m
  double sidewall;            // m
  double rim_stiffness;       // N/m

  Penetration FindPenetration(const Ground& ground, const Eigen::Vector3d& hub,
                              const Eigen::Vector3d& axle) const {
    const double horizontal = axle.head<2>().norm();
    const Eigen::Vector2d across =
        horizontal > 1e-6 ? (axle.head<2>() / horizontal).eval() : Eigen::Vector2d(0, 1);
    const Eigen::Vector2d along(across.y(), -across.x());

    // The profile's heights are scaled so that they are distances normal to a cross slope.
    const auto [right, left] = ground.Profile<2>(hub.head<2>(), crown_radius * across);
    Profile profile = ground.Profile<kSegments + 1>(hub.head<2>(), radius * along);
    const double cross_slope = (left - right) / (2 * crown_radius);
    const double scale = 1 / std::sqrt(1 + cross_slope * cross_slope);
    for (double& height : profile) height = scale * (height - hub.z());
    const auto to_world = [&](const Eigen::Vector2d& normal) {
      const Eigen::Vector2d xy = normal.x() * along - normal.y() * scale * cross_slope * across;
      return Eigen::Vector3d(xy.x(), xy.y(), normal.y() * scale);
    };

    // The tread is rounded across its width, so with camber the tyre's outline is smaller.
    const Eigen::Vector2d chord(2 * radius, profile[kSegments] - profile[0]);
    const double tilt = axle.dot(to_world({-chord.y(), chord.x()}));
    const double cos_camber = std::sqrt(std::max(0.0, 1 - tilt * tilt / chord.squaredNorm()));
    const double outline = crown_radius + (radius - crown_radius) * cos_camber;

    const Overlap overlap = OverlapWith(profile, radius, outline);
    // Level ground that cuts a chord of half-length h gives an integral of 16 h⁵ / 15.
    const double half = std::pow(15 * overlap.integral / 16, 0.2);
    // The integral cannot tell depths near the hub apart. Only a crash gets there, and the tyre is
    // then pushed straight out.
    const bool is_buried = profile[kSegments / 2] > -kMinHubHeight * outline ||
                           half * half > (1 - kMinHubHeight * kMinHubHeight) * outline * outline;
    if (!is_buried && half < 1e-5) return {};
    const double hub_height =
        is_buried ? kMinHubHeight * outline : std::sqrt(outline * outline - half * half);
    const double depth_gradient =
        is_buried ? 1 : overlap.gradient.norm() / (16.0 / 3 * hub_height * half * half * half);
    const Eigen::Vector3d normal =
        to_world(is_buried ? Eigen::Vector2d(-chord.y(), chord.x()).normalized()
                           : overlap.gradient.normalized());
    return {true, normal, outline - hub_height, depth_gradient, cos_camber};
  }

  /// Returns the contact for a penetration. `velocity` is the hub's.
  ContactPoint ContactFor(const Penetration& penetration, const Eigen::Vector3d& axle,
                          const Eigen::Vector3d& velocity) const {
    const auto& [touches, normal, depth, gradient, cos_camber] = penetration;
    const Eigen::Vector3d down_in_wheel_plane =
        (normal.dot(axle) * axle - normal) / std::max(cos_camber, 0.1);
    return {normal, (radius - crown_radius) * down_in_wheel_plane - (crown_radius - depth) * normal,
            gradient * NormalForce(depth, -gradient * velocity.dot(normal)), depth};
  }

  /// Returns the force (N) of the tyre's spring and damper, and of the rim if it strikes. The
  /// damping grows from zero over the first millimetres, and the force never pulls.
  double NormalForce(double depth, double depth_rate) const {
    const double spring = stiffness * depth + rim_stiffness * std::max(0.0, depth - sidewall);
    const double on_rim = std::clamp((depth - sidewall) / kDamperOnset, 0.0, 1.0);
    const double coefficient =
        damping * (std::min(1.0, depth / kDamperOnset) + on_rim * rim_stiffness / stiffness);
    return std::max(0.0, spring + coefficient * depth_rate);
  }

 private:
  static constexpr int kSegments = 12;
  using Profile = std::array<double, kSegments + 1>;
  /// The hub is taken to be at least this fraction of the radius above the ground.
  static constexpr double kMinHubHeight = 0.1;
  static constexpr double kDamperOnset = 0.005;  // m

  /// The overlap integral, and how fast it falls as the circle moves along x and along z.
  struct Overlap {
    double integral = 0;
    Eigen::Vector2d gradient{0, 0};
  };

  /// The loop has no branch, so that the compiler can vectorise it.
  static Overlap OverlapWith(const Profile& heights, double half_length, double circle_radius) {
    const double run = 2 * half_length / kSegments;
    double integral = 0, gradient_x = 0, gradient_y = 0;
    for (int i = 0; i < kSegments; ++i) {
      // Let s run along the segment from its point nearest to the centre. Then R² - r² = h² - s².
      const double x = i * run - half_length, y = heights[i], rise = heights[i + 1] - y;
      const double length = std::sqrt(run * run + rise * rise);
      const double cos = run / length, sin = rise / length;
      const double start = x * cos + y * sin, nearest = y * cos - x * sin;
      const double h2 = Max(0, circle_radius * circle_radius - nearest * nearest);
      const double h = std::sqrt(h2);
      // The part of the segment inside the circle is from s = a to s = b.
      const double a = Max(start, -h), b = Max(a, -Max(-start - length, -h));
      // These are the means of 2 s, 3 s², 4 s³ and 5 s⁴ over that part.
      const double m1 = a + b, m2 = a * m1 + b * b, m3 = a * m2 + b * b * b;
      const double m4 = a * m3 + b * b * b * b;
      const double normal = (b - a) * nearest * (4 * h2 - 4.0 / 3 * m2);
      const double tangential = (b - a) * (2 * h2 * m1 - m3);
      integral += (b - a) * (h2 * h2 - 2.0 / 3 * h2 * m2 + 0.2 * m4);
      gradient_x += normal * sin - tangential * cos;
      gradient_y -= normal * cos + tangential * sin;
    }
    return {std::max(0.0, integral), {gradient_x, gradient_y}};
  }

  /// std::max returns a reference, which stops the compiler from vectorising.
  static double Max(double a, double b) { return a > b ? a : b; }
};

}  // namespace panter
