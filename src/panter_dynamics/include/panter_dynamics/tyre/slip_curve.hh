// A tyre's steady force up to its peak, on the surface on which the tyre was measured.
#pragma once

#include "panter_dynamics/tyre/magic_formula.hh"

namespace panter {

/// Slip is the velocity of the ground past the tread, divided by the wheel's forward speed. Each
/// pair is longitudinal and then lateral, and each force has the sign of its slip. Every model
/// takes its peaks and stiffnesses from the Magic Formula, so they differ only in the shape of the
/// curve. A parameter named `at_load` is the result of `PeakAndStiffnessAt` for the wheel's load.
class SlipCurve {
 public:
  explicit SlipCurve(const WheelSettings& settings);

  PeakAndStiffness PeakAndStiffnessAt(const Lanes& load) const {
    return formula_.PeakAndStiffnessAt(load);
  }

  Array2L PeakSlip(const PeakAndStiffness& at_load) const {
    return peak_slip_factor_ * at_load.peak / at_load.stiffness;
  }

  Array2L Force(const Lanes& load, const PeakAndStiffness& at_load, const Array2L& slip,
                const Lanes& sin_camber) const {
    switch (model_) {
      case TyreModel::kLinear:
        return at_load.stiffness * slip;
      case TyreModel::kHsri:
        return HsriForce(at_load, slip);
      default:
        return MagicFormulaForce(load, slip, sin_camber);
    }
  }

 private:
  /// The curve of the Highway Safety Research Institute (HSRI) approaches its friction limit and
  /// never reaches it. So we define its peak slip as this factor times (peak force / stiffness).
  /// The force there is 95 % of the limit.
  static constexpr double kHsriPeakSlipFactor = 5;

  /// This is Dugoff's form. The force is linear up to half of the friction limit, and then the
  /// contact patch begins to slide.
  static Array2L HsriForce(const PeakAndStiffness& at_load, const Array2L& slip) {
    const Array2L linear = at_load.stiffness * slip;
    // In units of the peak force, a sliding tyre gives limit - limit² / (4 * linear). At the peak
    // slip, linear is kHsriPeakSlipFactor, and the force must be 1. This limit solves that.
    const double limit = 2 * kHsriPeakSlipFactor * (1 - std::sqrt(1 - 1 / kHsriPeakSlipFactor));
    // This is the linear force as a fraction of the friction limit. It may be above 1.
    const Lanes utilisation = (linear / at_load.peak).matrix().norm() / limit;
    return linear * Select(utilisation <= 0.5, 1, (1 - 0.25 / utilisation) / utilisation);
  }

  /// The coefficients describe either a left or a right tyre. On the other side of the vehicle the
  /// tyre is mirrored, so that the side forces of the left and right tyres cancel at zero slip.
  Array2L MagicFormulaForce(const Lanes& load, const Array2L& slip, const Lanes& sin_camber) const {
    const Array2L flip(1, mirror_);
    // This is the slip in the sign convention of the Magic Formula's coefficients.
    const Array2L formula_slip = slip * flip * signs_;
    return flip * formula_.Forces(load, formula_slip.x(), formula_slip.y(), mirror_ * sin_camber);
  }

  MagicFormula formula_;
  TyreModel model_;
  /// This is -1 for a mirrored tyre, and otherwise 1.
  Lanes mirror_;
  /// `signs_` is -1 where the Magic Formula gives a negative force at a positive slip, and else 1.
  /// `peak_slip_factor_` is the peak slip divided by (peak force / stiffness).
  Array2L signs_, peak_slip_factor_;
};

}  // namespace panter
