// How deep a wheel sinks in soil, and the motion resistance that follows from it.
//
// A moving wheel climbs the front face of its rut, and the soil then yields under it again. That
// climb is the resistance, so the soil never gives energy back. A wheel at rest keeps its depth.
// doc/soil.md gives the equations.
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
  double patch_stiffness;     // The stiffness that sets the contact patch's length: N/m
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
    /// The vertical component of the ground's unit normal.
    double normal_z;
    /// The wheel's spin times its rolling radius (m/s).
    double rim_speed;
    /// The hub's velocity: longitudinal, then lateral.
    Eigen::Array2d velocity;
    /// True while the vehicle settles at the start. The soil then rises again under a lighter load.
    bool soil_recovers;
  };

  struct Contact {
    double load = 0, length = 0;  // N, m
    /// The mean pressure (Pa) on the soil that the wheel compacts.
    double pressure = 0;
    /// This is 1 for a tyre that only flattens, and 0 for a rigid wheel that only sinks.
    double flat_fraction = 0;
    /// The motion resistance at the hub (N): longitudinal, then lateral.
    Eigen::Array2d resistance{0, 0};
    /// The mean cosine of the rim's slope along the contact.
    double mean_cosine = 1;
  };

  /// Advances the sinkage by `dt` (s), and returns the contact. If `soil` is null, the wheel is
  /// climbing out on to hard ground.
  Contact Step(State& state, const Soil* soil, const RutOverlap& rut, const Input& input,
               double dt) const {
    // On hard ground the whole depth counts as excavated, so it decays as the wheel travels.
    if (!soil) state = {0, state.Depth(), state.face_deflection};
    const double old_depth = state.Depth(), patch_length = PatchLength(input.load);

    // The rut's face holds the hub like a spring and damper, until the deflection is at its limit.
    // Looking ahead by the time constant adds the damper's force to the spring's. Only the velocity
    // that the deflection does not absorb moves the wheel through the soil.
    const double max_deflection = kMaxFaceDeflection * radius, long_dt = dt + kFaceTimeConstant;
    Eigen::Array2d deflection = state.face_deflection + long_dt * input.velocity;
    deflection /= std::max(1.0, deflection.matrix().norm() / max_deflection);
    const Eigen::Array2d deflection_rate = (deflection - state.face_deflection) / long_dt;
    state.face_deflection += deflection_rate * dt;
    const double travel_speed = (input.velocity - deflection_rate).matrix().norm();

    // The face is the part of the depth that no earlier wheel has compacted. The wheel climbs all
    // of it in one contact length.
    const double fresh_depth =
        state.compacted - rut.fraction * std::min(rut.depth, state.compacted);
    const double face_height = fresh_depth + state.excavated;
    const double length = ContactLength(face_height, patch_length);
    const double pressure = input.load / (width * ContactLength(fresh_depth, patch_length));
    const double climbed_fraction = std::min(1.0, travel_speed * dt / length);

    const double layer = soil && input.load > 0 ? DugLayer(*soil, pressure) : 0;
    const double dug = DiggingRate(layer, state.excavated, input, travel_speed) * dt / length;
    state.excavated = std::min(state.excavated * (1 - climbed_fraction) + dug, 2 * radius);
    if (!soil && state.excavated < kMinDepth) state.excavated = 0;

    // The wheel rises by the part of the face that it has climbed. Its load then sinks it again.
    const double min_depth = std::max(0.0, state.compacted - fresh_depth * climbed_fraction -
                                               input.soil_recovers * kRecoverySpeed * dt);
    if (input.load <= 0) {
      state.compacted = min_depth;
      return {};
    }
    // This is the load (N) that the tyre's spring and damper lose per metre of sinkage in one step.
    const double tyre_stiffness = (stiffness + damping / dt) * std::max(input.normal_z, 0.1);
    const auto tyre_load_at = [&](double compacted) {
      return input.load - tyre_stiffness * (compacted + state.excavated - old_depth);
    };
    if (soil) {
      const PressureSinkage curve{*this, *soil, rut, patch_length};
      state.compacted =
          EquilibriumDepth(curve, state.compacted, min_depth, tyre_stiffness, tyre_load_at);
    }

    const double load = std::max(0.0, tyre_load_at(state.compacted));
    const double flat_fraction = patch_length * patch_length / (length * length);
    // The resistance is load × face_height / length at full deflection, and opposes the deflection.
    // On a circular arc of height h, the mean cosine of the slope is about 1 − h / (3 × radius).
    return {load,
            length,
            pressure,
            flat_fraction,
            -load * face_height / length / max_deflection * deflection,
            1 - (1 - flat_fraction) * std::min(face_height, radius) / (3 * radius)};
  }

  /// Returns the length (m) of the contact patch on hard ground. It is about 0.6 of the chord that
  /// the ground cuts from the tyre's circle.
  double PatchLength(double load) const {
    const double deflection = std::min(load / patch_stiffness, radius / 2);
    return 1.6 * std::sqrt(radius * deflection) + 0.7 * deflection;
  }

 private:
  static constexpr double kRecoverySpeed = 0.1;  // m/s
  /// The hub presses into the rut's face by at most this fraction of the wheel's radius.
  static constexpr double kMaxFaceDeflection = 0.03;
  static constexpr double kFaceTimeConstant = 0.05;  // s
  static constexpr double kMinDepth = 1e-4;          // m
  /// The floor of a rut yields by this much (m) before it carries its full load.
  static constexpr double kRutFloorYieldDepth = 5e-4;

  /// Returns the length (m) of the contact with the soil. It changes smoothly from the patch of a
  /// flattened tyre to the chord of a rigid wheel that has sunk by `depth`.
  double ContactLength(double depth, double patch_length) const {
    return std::sqrt(2 * radius * depth + patch_length * patch_length + kMinDepth * kMinDepth);
  }

  /// Returns the thickness (m) of the layer that a slipping tread removes. As in Archard's law of
  /// wear, it is proportional to the pressure. It is never thinner than the tread.
  double DugLayer(const Soil& soil, double pressure) const {
    const double worn = soil.digging * radius * pressure / soil.pressure_limit;
    return std::sqrt(tread_depth * tread_depth + worn * worn);
  }

  /// Returns the volume of soil that the tread removes, per second and per metre of width.
  static double DiggingRate(double layer, double excavated, const Input& input,
                            double travel_speed) {
    const double slip_speed =
        std::max(0.0, std::abs(input.rim_speed) - std::abs(input.velocity.x()));
    // Some of the soil falls back under a wheel that moves on. At a steady slip s, the wheel is
    // then deeper by layer × s / √(1 − s).
    const double refill_speed =
        std::sqrt(travel_speed * (travel_speed + slip_speed)) - travel_speed;
    return std::max(0.0, layer * slip_speed - excavated * refill_speed);
  }

  /// The soil's load as a function of depth. The tyre is treated as two strips side by side: one in
  /// an existing rut, and one on fresh soil.
  struct PressureSinkage {
    const Sinkage& tyre;
    const Soil& soil;
    const RutOverlap& rut;
    double patch_length;

    /// Returns the load (N) that the soil bears at this depth, by Bekker's pressure-sinkage law.
    double LoadAt(double depth) const {
      if (depth <= 0) return 0;
      // This is the length on which the greatest pressure would carry the same load.
      const auto bearing_length = [&](double fresh_depth) {
        if (fresh_depth <= 0) return 0.0;
        const double flat = patch_length * std::min(1.0, fresh_depth / kRutFloorYieldDepth);
        const double chord_squared = 2 * tyre.radius * fresh_depth;
        const double length = std::sqrt(chord_squared + flat * flat);
        // Under the round part of the contact, the mean pressure is less than the greatest.
        // For a rigid wheel on fresh soil, this gives Bekker's factor of (3 − n) / 3.
        return length - soil.n * fresh_depth / (3 * depth) * chord_squared / length;
      };
      double length = rut.fraction < 1 ? (1 - rut.fraction) * bearing_length(depth) : 0;
      if (rut.fraction > 0) length += rut.fraction * bearing_length(depth - rut.depth);
      return (soil.kc + tyre.width * soil.kphi) * std::pow(depth, soil.n) * length;
    }
  };

  /// Returns the depth, at least `min_depth`, at which the tyre's load equals what the soil bears.
  /// The search starts from `depth`.
  template <typename TyreLoadAt>
  static double EquilibriumDepth(const PressureSinkage& curve, double depth, double min_depth,
                                 double tyre_stiffness, TyreLoadAt tyre_load_at) {
    const double tolerance = 1e-5 * std::abs(tyre_load_at(depth));
    const auto excess_at = [&](double z) { return tyre_load_at(z) - curve.LoadAt(z); };
    double a = depth, excess_a = excess_at(depth);
    // At b the tyre's spring alone would remove the excess load, so the root is between a and b.
    double b = std::max(min_depth, depth + excess_a / tyre_stiffness);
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
