// How deep a wheel sinks in soil, and the motion resistance that follows from it.
//
// A moving wheel climbs the front face of its rut, and the soil then yields under it again. That
// climb is the resistance, so the soil never gives energy back. A wheel at rest keeps its depth.
// doc/soil.md gives the equations.
#pragma once

#include "panter_dynamics/ground/rut.hh"
#include "panter_dynamics/ground/soil.hh"
#include "panter_dynamics/parameters/wheel_settings.hh"

namespace panter {

struct Sinkage {
  explicit Sinkage(const WheelSettings& settings);

  double radius;              // m
  double stiffness, damping;  // Of the tyre: N/m, N s/m
  double patch_stiffness;     // The stiffness that sets the contact patch's length: N/m
  double tread_depth;         // m
  Lanes width;                // m

  struct State {
    /// The depth to which the soil is compacted, and the further depth that the tread has dug (m).
    Lanes compacted = 0, excavated = 0;
    /// How far the hub has pressed into the rut's face (m): longitudinal, then lateral.
    Array2L face_deflection{0, 0};

    Lanes Depth() const { return compacted + excavated; }
  };

  struct Input {
    /// The tyre's load (N) if the soil did not yield in this step.
    Lanes load;
    /// The vertical component of the ground's unit normal.
    Lanes normal_z;
    /// The wheel's spin times its rolling radius (m/s).
    Lanes rim_speed;
    /// The hub's velocity: longitudinal, then lateral.
    Array2L velocity;
    /// True while the vehicle settles at the start. The soil then rises again under a lighter load.
    bool soil_recovers;
  };

  struct Contact {
    Lanes load, length;  // N, m
    /// The mean pressure (Pa) on the soil that the wheel compacts.
    Lanes pressure;
    /// This is 1 for a tyre that only flattens, and 0 for a rigid wheel that only sinks.
    Lanes flat_fraction;
    /// The motion resistance at the hub (N): longitudinal, then lateral.
    Array2L resistance;
    /// The mean cosine of the rim's slope along the contact.
    Lanes mean_cosine;
  };

  /// Advances the sinkage by `dt` (s), and returns the contact. A wheel with no soil under it is
  /// climbing out on to hard ground. Once it is out, it keeps its whole load and has no resistance.
  Contact Step(State& state, const Soil& soil, const RutOverlap& rut, const Input& input,
               double dt) const {
    const Lanes old_depth = state.Depth(), patch_length = PatchLength(input.load);
    // On hard ground the whole depth counts as excavated, so it decays as the wheel travels.
    state.compacted = Select(soil.is_present, state.compacted, 0);
    state.excavated = Select(soil.is_present, state.excavated, old_depth);

    // The rut's face holds the hub like a spring and damper, until the deflection is at its limit.
    // Looking ahead by the time constant adds the damper's force to the spring's. Only the velocity
    // that the deflection does not absorb moves the wheel through the soil.
    const double max_deflection = kMaxFaceDeflection * radius, long_dt = dt + kFaceTimeConstant;
    Array2L deflection = state.face_deflection + long_dt * input.velocity;
    deflection *= 1 / max(1, deflection.matrix().norm() / max_deflection);
    const Array2L deflection_rate = (deflection - state.face_deflection) * (1 / long_dt);
    state.face_deflection += deflection_rate * Select(soil.is_present || old_depth > 0, dt, 0);
    const Lanes travel_speed = (input.velocity - deflection_rate).matrix().norm();

    // The face is the part of the depth that no earlier wheel has compacted. The wheel climbs all
    // of it in one contact length.
    const Lanes fresh_depth = state.compacted - rut.fraction * min(rut.depth, state.compacted);
    const Lanes face_height = fresh_depth + state.excavated;
    const Lanes length = ContactLength(face_height, patch_length), per_length = 1 / length;
    const Lanes pressure = input.load / (width * ContactLength(fresh_depth, patch_length));
    const Lanes climbed_fraction = min(1, travel_speed * dt * per_length);

    const Mask bears = soil.is_present && input.load > 0;
    const Lanes layer = Select(bears, DugLayer(soil, pressure), 0);
    const Lanes dug = DiggingRate(layer, state.excavated, input, travel_speed) * dt * per_length;
    const Lanes excavated = min(state.excavated * (1 - climbed_fraction) + dug, 2 * radius);
    state.excavated = Select(soil.is_present || excavated >= kMinDepth, excavated, 0);

    // The wheel rises by the part of the face that it has climbed. Its load then sinks it again.
    const Lanes min_depth = max(0, state.compacted - fresh_depth * climbed_fraction -
                                       input.soil_recovers * kRecoverySpeed * dt);
    // This is the load (N) that the tyre's spring and damper lose per metre of sinkage in one step.
    const Lanes tyre_stiffness = (stiffness + damping / dt) * max(input.normal_z, 0.1);
    const auto tyre_load_at = [&](const Lanes& compacted) {
      return input.load - tyre_stiffness * (compacted + state.excavated - old_depth);
    };
    const PressureSinkage curve{*this, soil, rut, patch_length};
    const Lanes equilibrium =
        EquilibriumDepth(bears, curve, state.compacted, min_depth, tyre_stiffness, tyre_load_at);
    state.compacted = Select(bears, equilibrium, min_depth);

    const Lanes load = Select(input.load > 0, max(0, tyre_load_at(state.compacted)), 0);
    const Lanes flat_fraction = patch_length * patch_length * per_length * per_length;
    // The resistance is load × face_height / length at full deflection, and opposes the deflection.
    // On a circular arc of height h, the mean cosine of the slope is about 1 − h / (3 × radius).
    return {load,
            length,
            pressure,
            flat_fraction,
            -load * face_height * per_length / max_deflection * deflection,
            1 - (1 - flat_fraction) * min(face_height, radius) / (3 * radius)};
  }

  /// Returns the length (m) of the contact patch on hard ground. It is about 0.6 of the chord that
  /// the ground cuts from the tyre's circle.
  Lanes PatchLength(const Lanes& load) const {
    const Lanes deflection = min(load / patch_stiffness, radius / 2);
    return 1.6 * sqrt(radius * deflection) + 0.7 * deflection;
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
  Lanes ContactLength(const Lanes& depth, const Lanes& patch_length) const {
    return sqrt(2 * radius * depth + patch_length * patch_length + kMinDepth * kMinDepth);
  }

  /// Returns the thickness (m) of the layer that a slipping tread removes. As in Archard's law of
  /// wear, it is proportional to the pressure. It is never thinner than the tread.
  Lanes DugLayer(const Soil& soil, const Lanes& pressure) const {
    const Lanes worn = soil.digging * radius * pressure / soil.pressure_limit;
    return sqrt(tread_depth * tread_depth + worn * worn);
  }

  /// Returns the volume of soil that the tread removes, per second and per metre of width.
  static Lanes DiggingRate(const Lanes& layer, const Lanes& excavated, const Input& input,
                           const Lanes& travel_speed) {
    const Lanes slip_speed = max(0, abs(input.rim_speed) - abs(input.velocity.x()));
    // Some of the soil falls back under a wheel that moves on. At a steady slip s, the wheel is
    // then deeper by layer × s / √(1 − s).
    const Lanes refill_speed = sqrt(travel_speed * (travel_speed + slip_speed)) - travel_speed;
    return max(0, layer * slip_speed - excavated * max(0, refill_speed));
  }

  /// The soil's load as a function of depth. The tyre is treated as two strips side by side: one in
  /// an existing rut, and one on fresh soil.
  struct PressureSinkage {
    const Sinkage& tyre;
    const Soil& soil;
    const RutOverlap& rut;
    Lanes patch_length;

    /// Returns the load (N) that the soil bears at this depth, by Bekker's pressure-sinkage law.
    Lanes LoadAt(const Lanes& depth) const {
      const Lanes rounding = soil.n / (3 * depth);
      // This is the length on which the greatest pressure would carry the same load.
      const auto bearing_length = [&](const Lanes& fresh_depth) {
        const Lanes flat = patch_length * min(1, fresh_depth / kRutFloorYieldDepth);
        const Lanes chord_squared = 2 * tyre.radius * fresh_depth;
        const Lanes length = sqrt(chord_squared + flat * flat);
        // Under the round part of the contact, the mean pressure is less than the greatest.
        // For a rigid wheel on fresh soil, this gives Bekker's factor of (3 − n) / 3.
        return Select(fresh_depth > 0, length - rounding * fresh_depth * chord_squared / length, 0);
      };
      const Lanes length = (1 - rut.fraction) * bearing_length(depth) +
                           rut.fraction * bearing_length(depth - rut.depth);
      const Lanes load = (soil.kc + tyre.width * soil.kphi) * Power(depth, soil.n) * length;
      return Select(depth > 0, load, 0);
    }
  };

  /// Returns the depth, at least `min_depth`, at which the tyre's load equals what the soil bears.
  /// The search starts from `depth`. It is made only for the wheels for which it `is_wanted`.
  template <typename TyreLoadAt>
  static Lanes EquilibriumDepth(const Mask& is_wanted, const PressureSinkage& curve,
                                const Lanes& depth, const Lanes& min_depth,
                                const Lanes& tyre_stiffness, TyreLoadAt tyre_load_at) {
    const Lanes tolerance = 1e-5 * abs(tyre_load_at(depth));
    const auto excess_at = [&](const Lanes& z) { return tyre_load_at(z) - curve.LoadAt(z); };
    Lanes a = depth, excess_a = excess_at(depth);
    // At b the tyre's spring alone would remove the excess load, so the root is between a and b.
    Lanes b = Select(abs(excess_a) > tolerance, max(min_depth, a + excess_a / tyre_stiffness), a);
    if (!Any(is_wanted && b != a)) return a;
    Lanes excess_b = excess_at(b);
    // This is the Illinois variant of the false position method. A wheel that has its answer keeps
    // it while the others search on.
    for (int i = 0; i < 12; ++i) {
      const Mask searches = is_wanted && excess_a * excess_b < 0 && abs(excess_b) > tolerance;
      if (!Any(searches)) break;
      const Lanes next = Select(searches, b - excess_b * (b - a) / (excess_b - excess_a), b);
      const Lanes excess = excess_at(next);
      const Mask has_crossed = excess * excess_b < 0;
      a = Select(has_crossed, b, a);
      excess_a = Select(has_crossed, excess_b, excess_a / 2);
      b = next, excess_b = excess;
    }
    return b;
  }
};

}  // namespace panter
