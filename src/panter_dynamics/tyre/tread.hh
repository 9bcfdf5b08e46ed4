// A tyre's force in the plane of the ground: relaxation, standstill, and the surface's friction.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/tyre/slip_curve.hh"

namespace panter {

/// The carcass is a spring and damper between the rim and the tread. Rolling lets its deflection
/// run out over the relaxation length, which gives the usual slip; at rest it stays, and holds.
struct Tread : Law {
  Tread(const Values& given, double felt) : Law(given), mass(felt) {}

  /// The wheel's spin inertia as felt at the tread.
  double mass;
  SlipCurve curve{values};
  double relaxation = values.Number("tyres.relaxation_length");
  double nominal_load = values.Number("tyres.nominal_load");
  /// What turns the curve's friction into this axle's on a surface whose peak is 1.
  Eigen::Array2d per_friction = Eigen::Array2d(1, values.Number("wheels.*.side_grip_factor")) *
                                nominal_load / curve.GripAt(nominal_load).peak;
  /// This axle's tyres are so much stiffer than the curve, along and across.
  Eigen::Array2d stiffer{1, values.Number("wheels.*.cornering_factor")}, softer = 1 / stiffer;
  /// The slip that gives the same thrust as a radian of camber. A tyre file has its own thrust.
  double camber_slip = values.Number("camber_slip");
  double full_damping = std::sqrt(curve.GripAt(nominal_load).stiffness.x() / relaxation * mass);

  struct State {
    Eigen::Array2d deflection{0, 0};
    /// At the last step: the slip ratio of greatest grip, and the share of the peak force in use.
    double peak_slip = 0, grip_used = 0;
  };

  /// The force (N, along and across) for the next `dt` seconds. `sliding` is the velocity of the
  /// ground past the rim's lowest point, and `speed` that of the hub along the ground.
  Eigen::Array2d Step(State& state, double load, const Eigen::Array2d& sliding, double speed,
                      double sin_camber, const Surface& surface, double dt) const {
    if (load < kLeastLoad) {
      state.deflection.setZero();
      state.grip_used = 0;
      return {0, 0};
    }
    // Fitted curves go wrong far above their nominal load; there the force grows with the load.
    const double fitted_load = std::min(load, kMostLoadFactor * nominal_load);
    const Grip grip = curve.GripAt(fitted_load);
    // Friction similarity: a surface scales forces and slips alike, and so leaves the stiffness.
    const Eigen::Array2d scale = surface.peak_friction * per_friction;
    const Eigen::Array2d peak = scale * grip.peak,
                         peak_slip = scale * softer * curve.PeakSlip(grip);
    state.peak_slip = peak_slip.x();

    // Backward Euler on the deflection, so any speed is stable. The damper acts as a longer step.
    const double damping = std::min(full_damping, 0.35 * mass / dt);
    const double span = dt + std::min(damping * relaxation / grip.stiffness.x(), 0.05);
    const double rolling = std::abs(speed);
    Eigen::Array2d slip = (state.deflection + span * sliding) / (relaxation + span * rolling);
    KeepWithin(slip, peak_slip);
    const Eigen::Array2d rate = (slip * relaxation - state.deflection) / span;
    state.deflection += rate * dt;

    const double camber = std::clamp(sin_camber, -kMostCamber, kMostCamber);
    const Eigen::Array2d felt = slip * stiffer - Eigen::Array2d(0, camber_slip * camber);
    Eigen::Array2d force = scale * curve.Force(fitted_load, grip, felt / scale, camber);
    KeepWithin(force, peak);

    // Whatever neither deflection nor rolling takes up is a skid, in which the surface's sliding
    // friction takes over from the curve.
    const double skid = (sliding - rate - rolling * slip).matrix().norm();
    const double x = std::min(1.0, skid / std::max(rolling, kLowSpeed) / kFullSkid);
    state.grip_used = x > 1e-9 ? 1 : (force / peak).matrix().norm();
    if (x > 1e-9) {
      const Eigen::Array2d sliding_force = surface.sliding_friction / surface.peak_friction * peak *
                                           slip.matrix().normalized().array();
      force += x * x * (3 - 2 * x) * (sliding_force - force);
    }
    return force * (load / fitted_load);
  }

  /// It is seldom outside the ellipse, so a branch lets the processor go on without the root.
  static void KeepWithin(Eigen::Array2d& point, const Eigen::Array2d& ellipse) {
    if (const double square = (point / ellipse).square().sum(); square > 1)
      point /= std::sqrt(square);
  }

  /// Below this speed (m/s) slip is measured against it, since a ratio means nothing at rest.
  static constexpr double kLowSpeed = 1.0;
  static constexpr double kLeastLoad = 1e-3;
  static constexpr double kMostLoadFactor = 3;
  static constexpr double kMostCamber = 0.25;
  /// This much slip beyond the peak is a full slide.
  static constexpr double kFullSkid = 0.7;
};

}  // namespace panter
