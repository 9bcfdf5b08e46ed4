// How deep a wheel sinks in soil, and the motion resistance that follows from it.
//
// A moving wheel climbs the front face of its rut, and the soil then yields under it again. That
// climb is the resistance, so the soil never gives energy back. A wheel at rest keeps its depth.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "panter_dynamics/ground/rut.hh"
#include "panter_dynamics/ground/soil.hh"
#include "panter_dynamics/parameters/wheel_settings.hh"

namespace panter {

struct Sinkage {
  explicit Sinkage(const WheelSettings& settings);

  double radius, width;       // m
  double stiffness, damping;  // Of the tyre: N/m, N s/m
  double tread_depth;         // m

  struct State {
    /// The depth to which the soil is compacted, and the further depth that the tread has dug (m).
    double compacted = 0, excavated = 0;
    /// How far the hub has pressed into the rut's face (m): longitudinal, then lateral.
    Eigen::Array2d face_deflection{0, 0};

    double Depth() const { return compacted + excavated; }
  };

  struct Input {
    /// The tyre's load (N) if the soil did not yield in this step.
    double load;
    /// The z of the ground's normal.
    double normal_z;
    double rim_speed;
    /// The hub's velocity: longitudinal, then lateral.
    Eigen::Array2d velocity;
    /// True while the vehicle settles at the start. The soil then rises again under a lighter load.
    bool soil_recovers;
  };

  struct Contact {
    double load, length;  // N, m
    /// The fraction of `length` that the tyre's flattening adds to that of a rigid wheel.
    double flat_fraction;
    /// The motion resistance at the hub (N): longitudinal, then lateral.
    Eigen::Array2d resistance;
    /// The mean cosine of the rim's slope along the contact.
    double mean_cosine = 1;
  };

  /// If `soil` is null, the wheel is climbing out on to hard ground.
  Contact Step(State& state, const Soil* soil, const RutOverlap& rut, const Input& input,
               double dt) const {
    if (!soil) state = {0, state.Depth(), state.face_deflection};
    const double old_depth = state.Depth(), patch_length = PatchLength(input.load);
    const double slip_speed =
        std::max(0.0, std::abs(input.rim_speed) - std::abs(input.velocity.x()));
    const double slip = slip_speed / std::max(std::abs(input.rim_speed), kCreepSpeed);
    const PressureSinkage curve{*this, soil, rut, patch_length, slip};
    const Bearing bearing = curve.At(state.compacted);

    // The rut's face holds the hub like a spring and damper, until the deflection is at its limit.
    const double max_deflection = kMaxFaceDeflection * radius, long_dt = dt + kFaceTimeConstant;
    Eigen::Array2d deflection = state.face_deflection + long_dt * input.velocity;
    deflection /= std::max(1.0, deflection.matrix().norm() / max_deflection);
    const Eigen::Array2d deflection_rate = (deflection - state.face_deflection) / long_dt;
    state.face_deflection += deflection_rate * dt;
    const double travel = (input.velocity - deflection_rate).matrix().norm() * dt;

    // By Reece's slip sinkage, a slipping tread removes a layer that is as thick as the tread.
    const double hole_length =
        std::max(std::sqrt(2 * radius * old_depth), kMaxFaceDeflection * radius);
    const double hole_slope = state.excavated / hole_length;
    if (soil && input.load > 0) {
      state.excavated += tread_depth * slip_speed * dt / std::max(hole_length, patch_length);
    }
    state.excavated = std::clamp(state.excavated - hole_slope * travel, 0.0, 2 * radius);
    if (!soil && state.excavated < kMinDepth) state.excavated = 0;

    const double face_slope =
        std::min(kMaxFaceSlope, bearing.resistance / std::max(bearing.load, 1e-9));
    const double min_depth = std::max(
        0.0, state.compacted - face_slope * travel - input.soil_recovers * kRecoverySpeed * dt);
    if (input.load <= 0) {
      state.compacted = min_depth;
      return {0, patch_length, 0, {0, 0}};
    }
    const double tyre_rate = (stiffness + damping / dt) * std::max(input.normal_z, 0.1);
    const auto tyre_load_at = [&](double compacted) {
      return input.load - tyre_rate * (compacted + state.excavated - old_depth);
    };
    if (soil) {
      state.compacted = EquilibriumDepth(curve, state.compacted, bearing.load, min_depth, tyre_rate,
                                         tyre_load_at);
    }

    const double load = std::max(0.0, tyre_load_at(state.compacted));
    const double entry_depth =
        std::min(radius, state.Depth() - rut.fraction * std::min(rut.depth, state.compacted));
    const double load_fraction = std::min(1.0, load / std::max(bearing.load, 1e-9));
    const double length =
        std::max(load_fraction * std::sqrt(entry_depth * (2 * radius - entry_depth)), patch_length);
    return {load, length, bearing.flat_fraction,
            -load * (face_slope + hole_slope) / max_deflection * deflection,
            1 - load_fraction * (1 - bearing.flat_fraction) * entry_depth / (3 * radius)};
  }

  /// Returns the length (m) of the contact patch on hard ground. It is about 0.6 of the chord that
  /// the ground cuts from the tyre's circle.
  double PatchLength(double load) const {
    const double deflection = std::min(load / stiffness, radius / 2);
    return 1.6 * std::sqrt(radius * deflection) + 0.7 * deflection;
  }

 private:
  static constexpr double kCreepSpeed = 0.1, kRecoverySpeed = 0.1;  // m/s
  /// This is a fraction of the wheel's radius.
  static constexpr double kMaxFaceDeflection = 0.03;
  static constexpr double kFaceTimeConstant = 0.05;  // s
  static constexpr double kMaxFaceSlope = 2;
  static constexpr double kMinDepth = 1e-4;  // m
  /// The floor of a rut yields by this much (m) before it carries its full load.
  static constexpr double kRutFloorCompliance = 5e-4;

  /// The load at which the soil yields, and the compaction resistance (both N).
  struct Bearing {
    double load = 0, resistance = 0, flat_fraction = 0;
  };

  /// The tyre is two strips side by side: one in an existing rut, and one on fresh soil.
  struct PressureSinkage {
    const Sinkage& tyre;
    const Soil* soil;
    const RutOverlap& rut;
    double patch_length, slip;
    double rut_work = soil && rut.fraction > 0 ? std::pow(rut.depth, soil->n + 1) : 0;

    /// Uses Bekker's equation for a rigid wheel, or Wong's for a tyre that flattens first.
    Bearing At(double depth) const {
      if (!soil || depth <= 0) return {};
      const double modulus = soil->kc + tyre.width * soil->kphi, power = std::pow(depth, soil->n);
      double rigid_length = 0, length = 0, work = 0;
      const auto add_strip = [&](double fraction, double new_depth, double work_done) {
        if (fraction <= 0 || new_depth <= 0) return;
        const double rigid =
            (1 - soil->n * new_depth / (3 * depth)) * std::sqrt(2 * tyre.radius * new_depth);
        const double flat = patch_length * std::min(1.0, new_depth / kRutFloorCompliance);
        rigid_length += fraction * rigid;
        length += fraction * std::max(rigid, flat);
        work += fraction * (power * depth - work_done);
      };
      add_strip(1 - rut.fraction, depth, 0);
      add_strip(rut.fraction, depth - rut.depth, rut_work);
      return {soil->BearingFactor(slip) * modulus * power * length, modulus * work / (soil->n + 1),
              length > 0 ? 1 - rigid_length / length : 0};
    }
  };

  /// Returns the depth, at least `min_depth`, at which the tyre's load equals what the soil bears.
  /// The search starts from `depth`, where the soil bears `bearing_load`.
  template <typename LoadAt>
  static double EquilibriumDepth(const PressureSinkage& curve, double depth, double bearing_load,
                                 double min_depth, double tyre_rate, LoadAt tyre_load_at) {
    const double tolerance = 1e-5 * std::abs(tyre_load_at(depth));
    const auto excess_at = [&](double z) { return tyre_load_at(z) - curve.At(z).load; };
    double a = depth, excess_a = tyre_load_at(depth) - bearing_load;
    // At b the tyre's spring alone would remove the excess load, so the root is between a and b.
    double b = std::max(min_depth, depth + excess_a / tyre_rate);
    if (std::abs(excess_a) <= tolerance || b == a) return a;
    double excess_b = excess_at(b);
    // This is the Illinois variant of the false position method.
    for (int i = 0; i < 12 && excess_a * excess_b < 0 && std::abs(excess_b) > tolerance; ++i) {
      const double next = b - excess_b * (b - a) / (excess_b - excess_a), excess = excess_at(next);
      if (excess * excess_b < 0) {
        a = b, excess_a = excess_b;
      } else {
        excess_a /= 2;
      }
      b = next, excess_b = excess;
    }
    return b;
  }
};

}  // namespace panter
