// A tyre's steady force up to its peak, on the surface on which the tyre was measured.
#pragma once

#include <Eigen/Core>

#include "panter_dynamics/tyre/magic_formula.hh"

namespace panter {

/// Slip is the velocity of the ground past the tread, divided by the wheel's forward speed. Each
/// pair is longitudinal and then lateral, and each force has the sign of its slip. Every model
/// takes its peaks and stiffnesses from the Magic Formula, so they differ only in the shape of the
/// curve.
class SlipCurve {
 public:
  explicit SlipCurve(const WheelSettings& settings);

  PeakAndStiffness PeakAndStiffnessAt(double load) const {
    return formula_.PeakAndStiffnessAt(load);
  }

  Eigen::Array2d PeakSlip(const PeakAndStiffness& tyre) const {
    return peak_slip_factor_ * tyre.peak / tyre.stiffness;
  }

  Eigen::Array2d Force(double load, const PeakAndStiffness& tyre, const Eigen::Array2d& slip,
                       double sin_camber) const {
    switch (model_) {
      case TyreModel::kLinear:
        return tyre.stiffness * slip;
      case TyreModel::kHsri:
        return HsriForce(tyre, slip);
      default:
        return MagicFormulaForce(load, slip, sin_camber);
    }
  }

 private:
  /// The HSRI curve approaches its friction limit and never reaches it. Its peak is taken to be at
  /// this multiple of force over stiffness, where it has 95 % of the limit.
  static constexpr double kHsriPeakSlipFactor = 5;

  /// This is Dugoff's form. The force is linear up to half of the friction limit, and then the
  /// contact patch begins to slide.
  static Eigen::Array2d HsriForce(const PeakAndStiffness& tyre, const Eigen::Array2d& slip) {
    const Eigen::Array2d linear = tyre.stiffness * slip;
    // With this friction limit f, the force at the peak slip ρ equals the peak: f - f² / 4ρ = 1.
    const double limit = 2 * kHsriPeakSlipFactor * (1 - std::sqrt(1 - 1 / kHsriPeakSlipFactor));
    const double used = (linear / tyre.peak).matrix().norm() / limit;
    return used <= 0.5 ? linear : Eigen::Array2d(linear * (1 - 0.25 / used) / used);
  }

  /// The tyre is mirrored on the side where it was not measured, so that the side forces of the
  /// left and right tyres cancel at zero slip.
  Eigen::Array2d MagicFormulaForce(double load, const Eigen::Array2d& slip,
                                   double sin_camber) const {
    const Eigen::Array2d flip(1, mirror_);
    const Eigen::Array2d file_slip = slip * flip * signs_;
    return flip * formula_.Forces(load, file_slip.x(), file_slip.y(), mirror_ * sin_camber);
  }

  MagicFormula formula_;
  TyreModel model_;
  /// This is -1 for a mirrored tyre, and otherwise 1.
  double mirror_;
  Eigen::Array2d signs_, peak_slip_factor_;
};

}  // namespace panter
