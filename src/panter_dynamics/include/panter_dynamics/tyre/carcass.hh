// Where the tyres touch the terrain, and the normal forces there.
#pragma once

#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/parameters/wheel_settings.hh"

namespace panter {

struct ContactPoint {
  /// The ground's normal, and the vector from the hub to the point of contact.
  Vector3L normal, lever;
  Lanes load;        // N
  Lanes deflection;  // m
};

/// How far the ground presses into a tyre (m), and in which direction. If the tyre does not touch,
/// the depth is 0 and the other values have no meaning.
struct Penetration {
  Vector3L normal;
  Lanes depth;
  /// The change of `depth` per metre that the hub moves against `normal`. On a plane it is 1.
  Lanes depth_gradient;
  Lanes cos_camber;
};

/// This is an enveloping model. The overlap of the ground's profile with the tyre's circle is
/// measured by the integral of (R² - r²)² along the profile. The deflection is the one that gives
/// the same overlap on level ground. That is exact on a plane. It is also smooth at a kink, such as
/// the foot of a ramp, where a single point of contact would jump.
struct Carcass {
  Carcass(const WheelSettings& settings, double step);

  double radius;              // m
  double stiffness, damping;  // N/m, N s/m
  double sidewall;            // m
  Lanes crown_radius;         // Of the tread's cross-section, m
  Lanes rim_stiffness;        // N/m

  Penetration FindPenetration(const Ground& ground, const Vector3L& hub,
                              const Vector3L& axle) const {
    const Lanes horizontal = axle.head<2>().norm();
    const Vector2L across =
        Select(horizontal > 1e-6, axle.head<2>() * (1 / horizontal), Vector2L(0, 1));
    const Vector2L along(across.y(), -across.x());

    // The profile's heights are scaled so that they are distances normal to a cross slope.
    const auto [right, left] = ground.Profile<2>(hub.head<2>(), crown_radius * across);
    Profile profile = ground.Profile<kSegments + 1>(hub.head<2>(), radius * along);
    const Lanes cross_slope = (left - right) / (2 * crown_radius);
    const Lanes scale = 1 / sqrt(1 + cross_slope * cross_slope);
    for (Lanes& height : profile) height = scale * (height - hub.z());
    const auto to_world = [&](const Vector2L& normal) {
      const Vector2L xy = normal.x() * along - normal.y() * scale * cross_slope * across;
      return Vector3L(xy.x(), xy.y(), normal.y() * scale);
    };

    // The tread is rounded across its width, so with camber the tyre's outline is smaller.
    const Vector2L chord_normal(profile[0] - profile[kSegments], 2 * radius);
    const Lanes tilt = axle.dot(to_world(chord_normal));
    const Lanes cos_camber = sqrt(max(0, 1 - tilt * tilt / chord_normal.squaredNorm()));
    const Lanes outline = crown_radius + (radius - crown_radius) * cos_camber;

    const Overlap overlap = OverlapWith(profile, radius, outline);
    // Level ground that cuts a chord of half-length h gives an integral of 16 h⁵ / 15.
    const Lanes half = Power(15.0 / 16 * overlap.integral, 0.2);
    // The integral cannot tell depths near the hub apart. Only a crash gets there, and the tyre is
    // then pushed straight out.
    const Mask is_buried = profile[kSegments / 2] > -kMinHubHeight * outline ||
                           half * half > (1 - kMinHubHeight * kMinHubHeight) * outline * outline;
    const Lanes hub_height =
        Select(is_buried, kMinHubHeight * outline, sqrt(outline * outline - half * half));
    const Lanes plane_gradient = 16.0 / 3 * hub_height * half * half * half;
    return {to_world(Normalized(Select(is_buried, chord_normal, overlap.gradient))),
            Select(is_buried || half >= 1e-5, outline - hub_height, 0),
            Select(is_buried, 1, overlap.gradient.norm() / plane_gradient), cos_camber};
  }

  /// Returns the contact for a penetration. `velocity` is the hub's. A tyre in the air has its
  /// point of contact straight below the hub, against the direction `up`.
  ContactPoint ContactFor(const Penetration& penetration, const Vector3L& axle, const Vector3L& up,
                          const Vector3L& velocity) const {
    const auto& [normal, depth, gradient, cos_camber] = penetration;
    const Vector3L down_in_wheel_plane =
        (normal.dot(axle) * axle - normal) * (1 / max(cos_camber, 0.1));
    const Vector3L lever =
        (radius - crown_radius) * down_in_wheel_plane - (crown_radius - depth) * normal;
    const Lanes load = gradient * NormalForce(depth, -gradient * velocity.dot(normal));
    const Mask touches = depth > 0;
    return {Select(touches, normal, up), Select(touches, lever, -radius * up),
            Select(touches, load, 0), depth};
  }

  /// Returns the force (N) of the tyre's spring and damper, and of the rim if it strikes. The
  /// damping grows from zero over the first millimetres, and the force never pulls.
  Lanes NormalForce(const Lanes& depth, const Lanes& depth_rate) const {
    const Lanes spring = stiffness * depth + rim_stiffness * max(0, depth - sidewall);
    const Lanes on_rim = clamp((depth - sidewall) / kDamperOnset, 0, 1);
    const Lanes coefficient =
        damping * (min(1, depth / kDamperOnset) + on_rim * rim_stiffness / stiffness);
    return max(0, spring + coefficient * depth_rate);
  }

 private:
  static constexpr int kSegments = 12;
  using Profile = std::array<Lanes, kSegments + 1>;
  /// The hub is taken to be at least this fraction of the radius above the ground.
  static constexpr double kMinHubHeight = 0.1;
  static constexpr double kDamperOnset = 0.005;  // m

  /// The overlap integral, and how fast it falls as the circle moves along x and along z.
  struct Overlap {
    Lanes integral;
    Vector2L gradient;
  };

  static Overlap OverlapWith(const Profile& heights, double half_length,
                             const Lanes& circle_radius) {
    const double run = 2 * half_length / kSegments;
    const Lanes radius_squared = circle_radius * circle_radius;
    Overlap overlap{0, {0, 0}};
    for (int i = 0; i < kSegments; ++i) {
      const double x = i * run - half_length;
      const Lanes y = heights[i], rise = heights[i + 1] - y;
      // Most segments have their whole bounding box outside the circle.
      const double box_x = std::clamp(0.0, x, x + run);
      const Lanes box_y = min(0, max(y, heights[i + 1]));
      if (!Any(box_x * box_x + box_y * box_y < radius_squared)) continue;

      // Let s run along the segment from its point nearest to the centre. Then R² - r² = h² - s².
      const Lanes length = sqrt(run * run + rise * rise), per_length = 1 / length;
      const Lanes cosine = run * per_length, sine = rise * per_length;
      const Lanes start = x * cosine + y * sine, nearest = y * cosine - x * sine;
      const Lanes h2 = max(0, radius_squared - nearest * nearest), h = sqrt(h2);
      // The part of the segment inside the circle is from s = a to s = b.
      const Lanes a = max(start, -h), b = max(a, min(start + length, h));
      // These are the means of 2 s, 3 s², 4 s³ and 5 s⁴ over that part.
      const Lanes m1 = a + b, m2 = a * m1 + b * b, m3 = a * m2 + b * b * b;
      const Lanes m4 = a * m3 + b * b * b * b;
      const Lanes normal = (b - a) * nearest * (4 * h2 - 4.0 / 3 * m2);
      const Lanes tangential = (b - a) * (2 * h2 * m1 - m3);
      overlap.integral += (b - a) * (h2 * h2 - 2.0 / 3 * h2 * m2 + 0.2 * m4);
      overlap.gradient.x() += normal * sine - tangential * cosine;
      overlap.gradient.y() -= normal * cosine + tangential * sine;
    }
    return {max(0, overlap.integral), overlap.gradient};
  }
};

}  // namespace panter
