// A tyre's force in the plane of hard ground: relaxation, standstill, and the surface's friction.
// Each pair of numbers is longitudinal and then lateral.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/tyre/slip_curve.hh"

namespace panter {

/// This is Pacejka's single contact point model. The carcass is a spring and damper between the rim
/// and the tread. When the tyre rolls, the deflection decays over the relaxation length, which
/// gives the usual slip. At rest the deflection stays, so the tyre holds the vehicle.
struct TransientSlip {
  TransientSlip(const WheelSettings& settings, double equivalent_mass);

  /// The wheel's spin inertia divided by its radius squared (kg).
  double equivalent_mass;
  SlipCurve curve;
  double relaxation_length, nominal_load;  // m, N
  /// These scale the curve's forces to a surface whose peak friction is 1.
  Eigen::Array2d friction_scale;
  /// These scale the curve's stiffnesses for this axle. The second is the inverse of the first.
  Eigen::Array2d stiffness_factor, compliance_factor;
  /// The slip angle that gives the force of 1 rad of camber. It is 0 with a tyre file, which has
  /// its own camber thrust.
  double camber_slip;
  /// The carcass has this damping (N s/m), unless the time step is too long for it.
  double max_damping;

  struct State {
    Eigen::Array2d deflection{0, 0};
    /// The fraction of the peak force that was in use at the last step.
    double grip_used = 0;
  };

  /// Returns the force (N) for the next `dt` seconds. `slip_velocity` is the velocity of the ground
  /// past the tread, and `speed` is that of the hub along the ground.
  Eigen::Array2d Step(State& state, double load, const Eigen::Array2d& slip_velocity, double speed,
                      double sin_camber, const Surface& surface, double dt) const {
    if (load < kMinLoad) {
      state.deflection.setZero();
      state.grip_used = 0;
      return {0, 0};
    }
    // A fitted curve is wrong far above its nominal load. There the force is scaled with the load.
    const double curve_load = std::min(load, kMaxLoadFactor * nominal_load);
    const PeakAndStiffness tyre = curve.PeakAndStiffnessAt(curve_load);
    // By the similarity method, a surface scales forces and slips alike. The stiffness is
    // unchanged.
    const Eigen::Array2d scale = surface.peak_friction * friction_scale;
    const Eigen::Array2d peak = scale * tyre.peak;
    const Eigen::Array2d peak_slip = scale * compliance_factor * curve.PeakSlip(tyre);

    // The deflection takes a backward Euler step, which is stable at any speed. The damper has the
    // same effect as a longer step.
    const double damping = std::min(max_damping, 0.35 * equivalent_mass / dt);
    const double long_dt = dt + std::min(damping * relaxation_length / tyre.stiffness.x(), 0.05);
    const double rolling_speed = std::abs(speed);
    Eigen::Array2d slip = (state.deflection + long_dt * slip_velocity) /
                          (relaxation_length + long_dt * rolling_speed);
    ClampToEllipse(slip, peak_slip);
    const Eigen::Array2d deflection_rate = (slip * relaxation_length - state.deflection) / long_dt;
    state.deflection += deflection_rate * dt;

    const double camber = std::clamp(sin_camber, -kMaxCamber, kMaxCamber);
    const Eigen::Array2d curve_slip =
        slip * stiffness_factor - Eigen::Array2d(0, camber_slip * camber);
    Eigen::Array2d force = scale * curve.Force(curve_load, tyre, curve_slip / scale, camber);
    ClampToEllipse(force, peak);

    // The tread slides by the part of the slip velocity that deflection and rolling do not explain.
    // As it slides more, the force changes smoothly to the surface's sliding friction.
    const double sliding = (slip_velocity - deflection_rate - rolling_speed * slip).matrix().norm();
    const double blend = std::min(1.0, sliding / std::max(rolling_speed, kLowSpeed) / kFullSlide);
    state.grip_used = blend > 1e-9 ? 1 : (force / peak).matrix().norm();
    if (blend > 1e-9) {
      const Eigen::Array2d sliding_force = surface.sliding_friction / surface.peak_friction * peak *
                                           slip.matrix().normalized().array();
      force += blend * blend * (3 - 2 * blend) * (sliding_force - force);
    }
    return force * (load / curve_load);
  }

  /// The point is seldom outside the ellipse, so the branch usually saves a square root.
  static void ClampToEllipse(Eigen::Array2d& point, const Eigen::Array2d& semi_axes) {
    const double square = (point / semi_axes).square().sum();
    if (square > 1) point /= std::sqrt(square);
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
