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
  /// The force along the ground, where an engine's contact gives it.
  double shear = 0;
};

/// The deflection is that which would press as far into the tyre's circle on level ground as the
/// real profile does, measured by the integral of (R² - r²)² along it. That is exact on a plane,
/// and passes smoothly over a kink such as the foot of a ramp, where one point of contact would
/// jump.
struct Carcass : Law {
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
  std::optional<Footprint> Press(const Ground& ground, const Eigen::Vector3d& hub,
                                 const Eigen::Vector3d& axle,
                                 const Eigen::Vector3d& velocity) const {
    const double level = axle.head<2>().norm();
    const Eigen::Vector2d across =
        level > 1e-6 ? (axle.head<2>() / level).eval() : Eigen::Vector2d(0, 1);
    const Eigen::Vector2d along(across.y(), -across.x());

    // The profile under the hub, with heights shrunk so that distances hold on a cross slope.
    const auto [right, left] = ground.Heights<2>(hub.head<2>(), crown * across);
    const auto heights = ground.Heights<kSegments + 1>(hub.head<2>(), radius * along);
    const double cross = (left - right) / (2 * crown), shrink = 1 / std::sqrt(1 + cross * cross);
    Eigen::Vector2d profile[kSegments + 1];
    for (int i = 0; i <= kSegments; ++i) {
      profile[i] = {radius * (2.0 * i / kSegments - 1), shrink * (heights[i] - hub.z())};
    }
    const auto in_space = [&](const Eigen::Vector2d& normal) {
      const Eigen::Vector2d flat = normal.x() * along - normal.y() * shrink * cross * across;
      return Eigen::Vector3d(flat.x(), flat.y(), normal.y() * shrink);
    };

    // The tread is rounded across its width, so a leaning tyre reaches less far.
    const Eigen::Vector2d chord = profile[kSegments] - profile[0];
    const double lean = axle.dot(in_space({-chord.y(), chord.x()}));
    const double cos_camber = std::sqrt(std::max(0.0, 1 - lean * lean / chord.squaredNorm()));
    const double reach = crown + (radius - crown) * cos_camber;

    const Overlap overlap = OverlapWith(profile, reach);
    // Level ground that cuts a half-chord h gives a measure of 16 h⁵ / 15.
    const double half = std::pow(15 * overlap.measure / 16, 0.2);
    // Near the hub the circle says no more; only a crash gets there, and is pushed straight out.
    const bool buried = profile[kSegments / 2].y() > -kBuried * reach ||
                        half * half > (1 - kBuried * kBuried) * reach * reach;
    if (!buried && half < 1e-5) return std::nullopt;
    const double height_over = buried ? kBuried * reach : std::sqrt(reach * reach - half * half);
    const double depth = reach - height_over;
    const double spread =
        buried ? 1 : overlap.push.norm() / (16.0 / 3 * height_over * half * half * half);
    const Eigen::Vector3d normal = in_space(
        buried ? Eigen::Vector2d(-chord.y(), chord.x()).normalized() : overlap.push.normalized());

    const Eigen::Vector3d down_in_wheel =
        (normal.dot(axle) * axle - normal) / std::max(cos_camber, 0.1);
    return Footprint{normal, (radius - crown) * down_in_wheel - (crown - depth) * normal,
                     spread * Load(depth, -spread * velocity.dot(normal))};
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
  static constexpr double kStraight = 1e-11;  // m
  static constexpr double kBuried = 0.1;
  static constexpr double kDamperOnset = 0.005;

  /// How far the profile presses into a circle, and how fast that falls as the circle moves.
  struct Overlap {
    double measure = 0;
    Eigen::Vector2d push{0, 0};
  };

  static Overlap OverlapWith(const Eigen::Vector2d (&profile)[kSegments + 1], double reach) {
    Overlap overlap;
    for (int first = 0, last = 1; first < kSegments; first = last++) {
      // Segments on one facet are taken together.
      const auto bend = [&](int i) {
        return profile[i - 1].y() + profile[i + 1].y() - 2 * profile[i].y();
      };
      while (last < kSegments && std::abs(bend(last)) < kStraight) ++last;
      const Eigen::Vector2d &begin = profile[first], &end = profile[last], run = end - begin;
      const bool leads_away = begin.dot(run) >= 0 && begin.squaredNorm() >= reach * reach;
      const bool stops_short = end.dot(run) <= 0 && end.squaredNorm() >= reach * reach;
      if (leads_away || stops_short) continue;

      // With s along the segment from its nearest point to the centre, R² - r² is h² - s².
      const double length = run.norm();
      const Eigen::Vector2d along = run / length;
      const double start = begin.dot(along);
      const Eigen::Vector2d nearest = begin - start * along;
      const double h2 = reach * reach - nearest.squaredNorm();
      if (h2 <= 0) continue;
      const double from = std::max(start, -std::sqrt(h2)),
                   to = std::min(start + length, std::sqrt(h2));
      if (from >= to) continue;
      for (const auto& [s, sign] : {std::pair(to, 1.0), std::pair(from, -1.0)}) {
        const double s2 = s * s;
        overlap.measure += sign * s * (h2 * h2 - 2.0 / 3 * h2 * s2 + 0.2 * s2 * s2);
        overlap.push -= sign * (4 * s * (h2 - 1.0 / 3 * s2) * nearest + s2 * (2 * h2 - s2) * along);
      }
    }
    overlap.measure = std::max(0.0, overlap.measure);
    return overlap;
  }
};

}  // namespace panter
