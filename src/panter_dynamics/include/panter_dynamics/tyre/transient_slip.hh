// A tyre's force in the plane of hard ground: relaxation, standstill, and the surface's friction.
// Each pair of numbers is longitudinal and then lateral.
#pragma once

#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/tyre/slip_curve.hh"
#include "panter_dynamics/tyre/tread_force.hh"

namespace panter {

/// This is Pacejka's single contact point model. The carcass is a spring and damper between the rim
/// and the tread. When the tyre rolls, the deflection decays over the relaxation length, which
/// gives the usual slip. At rest the deflection stays, so the tyre holds the vehicle.
struct TransientSlip {
  TransientSlip(const WheelSettings& settings, const Lanes& equivalent_mass);

  /// The wheel's spin inertia divided by its radius squared (kg).
  Lanes equivalent_mass;
  SlipCurve curve;
  double relaxation_length, nominal_load;  // m, N
  /// These scale the curve's forces to a surface whose peak friction is 1.
  Array2L friction_scale;
  /// These scale the curve's stiffnesses for each axle. The second is the inverse of the first.
  Array2L stiffness_factor, compliance_factor;
  /// The slip angle that gives the force of 1 rad of camber. It is 0 with a tyre file, which has
  /// its own camber thrust.
  double camber_slip;
  /// The carcass has this damping (N s/m), unless the time step is too long for it.
  Lanes max_damping;

  struct State {
    Array2L deflection{0, 0};
  };

  /// Returns the force for the next `dt` seconds. `slip_velocity` is the velocity of the ground
  /// past the tread, and `speed` is that of the hub along the ground.
  TreadForce Step(State& state, const Lanes& load, const Array2L& slip_velocity, const Lanes& speed,
                  const Lanes& sin_camber, const Surfaces& surface, double dt) const {
    const Mask is_loaded = load >= kMinLoad;
    if (!Any(is_loaded)) {
      state = {};
      return {};
    }
    // A fitted curve is wrong far above its nominal load. There the force is scaled with the load.
    const Lanes curve_load = clamp(load, kMinLoad, kMaxLoadFactor * nominal_load);
    const PeakAndStiffness tyre = curve.PeakAndStiffnessAt(curve_load);
    // By the similarity method, a surface scales forces and slips alike. The stiffness is
    // unchanged.
    const Array2L scale = surface.peak_friction * friction_scale;
    const Array2L peak = scale * tyre.peak;
    const Array2L peak_slip = scale * compliance_factor * curve.PeakSlip(tyre);

    // The deflection takes a backward Euler step, which is stable at any speed. The damper has the
    // same effect as a longer step.
    const Lanes damping = min(max_damping, 0.35 / dt * equivalent_mass);
    const Lanes long_dt = dt + min(damping * relaxation_length / tyre.stiffness.x(), 0.05);
    const Lanes rolling_speed = abs(speed);
    Array2L slip = (state.deflection + long_dt * slip_velocity) /
                   (relaxation_length + long_dt * rolling_speed);
    ClampToEllipse(slip, peak_slip);
    const Array2L deflection_rate = (slip * relaxation_length - state.deflection) / long_dt;
    state.deflection = Select(is_loaded, state.deflection + deflection_rate * dt, Array2L::Zero());

    const Lanes camber = clamp(sin_camber, -kMaxCamber, kMaxCamber);
    const Array2L curve_slip = slip * stiffness_factor - Array2L(0, camber_slip * camber);
    Array2L force = scale * curve.Force(curve_load, tyre, curve_slip / scale, camber);
    Lanes grip_used = ClampToEllipse(force, peak);

    // The tread slides by the part of the slip velocity that deflection and rolling do not explain.
    // As it slides more, the force changes smoothly to the surface's sliding friction.
    const Lanes sliding = (slip_velocity - deflection_rate - rolling_speed * slip).matrix().norm();
    const Lanes blend = min(1, sliding / max(rolling_speed, kLowSpeed) / kFullSlide);
    if (const Mask slides = blend > 1e-9; Any(slides)) {
      const Array2L sliding_force = surface.sliding_friction / surface.peak_friction * peak *
                                    Normalized(slip.matrix()).array();
      force =
          Select(slides, force + blend * blend * (3 - 2 * blend) * (sliding_force - force), force);
      grip_used = Select(slides, 1, grip_used);
    }
    return {Select(is_loaded, force * (load / curve_load), Array2L::Zero()),
            Select(is_loaded, grip_used, 0)};
  }

  /// Returns how far the point then is from the centre, as a fraction of the way to the ellipse.
  static Lanes ClampToEllipse(Array2L& point, const Array2L& semi_axes) {
    const Lanes distance = (point / semi_axes).matrix().norm();
    // The point is seldom outside, so the branch usually saves a long wait for the division.
    if (Any(distance > 1)) point *= 1 / max(distance, 1);
    return min(distance, 1);
  }

  /// A slip ratio is undefined at rest, so its divisor is at least this speed (m/s).
  static constexpr double kLowSpeed = 1.0;
  static constexpr double kMinLoad = 1e-3;  // N
  static constexpr double kMaxLoadFactor = 3;
  static constexpr double kMaxCamber = 0.25;  // rad
  /// At this much slip beyond the peak, the tyre has only the sliding friction.
  static constexpr double kFullSlide = 0.7;
};

}  // namespace panter
