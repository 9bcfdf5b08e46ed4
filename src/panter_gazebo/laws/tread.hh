// A tyre's force in the plane of the ground: relaxation, standstill, and the surface's friction.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "laws/ground.hh"
#include "laws/slip_curve.hh"

namespace panter {

/// The carcass is a spring and damper between the rim and the tread. Rolling lets its deflection
/// run out over the relaxation length, which gives the usual slip; at rest it stays, and holds.
class Tread {
 public:
  /// `mass` is the wheel's spin inertia as felt at the tread.
  Tread(const Figures& figures, int wheel, double mass)
      : curve_(figures, wheel),
        relaxation_(figures.Number("tyre_relaxation_length")),
        nominal_load_(figures.Number("tyre_nominal_load")),
        mass_(mass) {
    const Grip nominal = curve_.GripAt(nominal_load_);
    own_friction_ = nominal.peak / nominal_load_;
    damping_ = std::sqrt(nominal.stiffness.x() / relaxation_ * mass);
  }

  /// The force (N, along and across) for the next `dt` seconds. `sliding` is the velocity of the
  /// ground past the rim's lowest point, and `speed` that of the hub along the ground.
  Eigen::Array2d Step(double load, const Eigen::Array2d& sliding, double speed, double sin_camber,
                      const Surface& surface, double dt) {
    if (load < kLeastLoad) {
      deflection_.setZero();
      grip_used_ = 0;
      return {0, 0};
    }
    // Fitted curves go wrong far above their nominal load; there the force grows with the load.
    const double fitted_load = std::min(load, kMostLoadFactor * nominal_load_);
    const Grip grip = curve_.GripAt(fitted_load);
    // Friction similarity: a surface scales forces and slips alike, and so leaves the stiffness.
    const Eigen::Array2d scale = surface.peak_friction / own_friction_;
    const Eigen::Array2d peak = scale * grip.peak, peak_slip = scale * curve_.PeakSlip(grip);
    peak_slip_ = peak_slip.x();

    // Backward Euler on the deflection, so any speed is stable. The damper acts as a longer step.
    const double damping = std::min(damping_, 0.35 * mass_ / dt);
    const double span = dt + std::min(damping * relaxation_ / grip.stiffness.x(), 0.05);
    const double rolling = std::abs(speed);
    Eigen::Array2d slip = (deflection_ + span * sliding) / (relaxation_ + span * rolling);
    slip /= std::max(1.0, (slip / peak_slip).matrix().norm());
    const Eigen::Array2d rate = (slip * relaxation_ - deflection_) / span;
    deflection_ += rate * dt;

    const double camber = std::clamp(sin_camber, -kMostCamber, kMostCamber);
    Eigen::Array2d force = scale * curve_.Force(fitted_load, grip, slip / scale, camber);
    force /= std::max(1.0, (force / peak).matrix().norm());

    // Whatever neither deflection nor rolling takes up is a skid, in which the surface's sliding
    // friction takes over from the curve.
    const double skid = (sliding - rate - rolling * slip).matrix().norm();
    const double x = std::min(1.0, skid / std::max(rolling, kLowSpeed) / kFullSkid);
    grip_used_ = x > 1e-9 ? 1 : (force / peak).matrix().norm();
    if (x > 1e-9) {
      const Eigen::Array2d sliding_force = surface.sliding_friction / surface.peak_friction * peak *
                                           slip.matrix().normalized().array();
      force += x * x * (3 - 2 * x) * (sliding_force - force);
    }
    return force * (load / fitted_load);
  }

  /// The slip ratio of greatest grip at the last step.
  double PeakSlip() const { return peak_slip_; }

  /// The share of the peak force at the last step; 1 in a skid.
  double GripUsed() const { return grip_used_; }

  /// Below this speed (m/s) slip is measured against it, since a ratio means nothing at rest.
  static constexpr double kLowSpeed = 1.0;

 private:
  static constexpr double kLeastLoad = 1e-3;
  static constexpr double kMostLoadFactor = 3;
  static constexpr double kMostCamber = 0.25;
  /// This much slip beyond the peak is a full slide.
  static constexpr double kFullSkid = 0.7;

  SlipCurve curve_;
  double relaxation_, nominal_load_, mass_, damping_;
  Eigen::Array2d own_friction_, deflection_{0, 0};
  double peak_slip_ = 0, grip_used_ = 0;
};

}  // namespace panter
