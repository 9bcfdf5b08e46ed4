// The steady force of a tyre up to its peak, by the chosen model, on the ground it was measured on.
#pragma once

#include <Eigen/Core>
#include <stdexcept>
#include <string>

#include "panter_dynamics/tyre/magic_formula.hh"

namespace panter {

/// Slip is the speed of the ground past the tread over the wheel's forward speed, along and across,
/// and each force has the sign of its slip. Every model takes its peaks and its slopes at zero slip
/// from the same coefficients, so they differ only in the shape between.
class SlipCurve {
 public:
  explicit SlipCurve(const Values& values)
      : formula_(values.Shared<MagicFormula>()),
        model_(ModelNamed(values.Text("tyres.model"))),
        mirror_(values.OwnNumber("tyres_mirrored") != 0 ? -1 : 1),
        signs_(formula_->Signs()) {
    if (model_ == Model::kMagicFormula) {
      peak_slip_factor_ = formula_->PeakSlipFactor(values.Number("tyres.nominal_load"));
    } else {
      peak_slip_factor_.setConstant(model_ == Model::kHsri ? kHsriPeakSlipFactor : 1);
    }
  }

  Grip GripAt(double load) const { return formula_->GripAt(load); }

  Eigen::Array2d PeakSlip(const Grip& grip) const {
    return peak_slip_factor_ * grip.peak / grip.stiffness;
  }

  Eigen::Array2d Force(double load, const Grip& grip, const Eigen::Array2d& slip,
                       double sin_camber) const {
    switch (model_) {
      case Model::kLinear:
        return grip.stiffness * slip;
      case Model::kHsri:
        return Hsri(grip, slip);
      default:
        return Formula(load, slip, sin_camber);
    }
  }

 private:
  enum class Model { kMagicFormula, kHsri, kLinear };

  /// The HSRI curve only nears its friction limit. It is taken to peak here, at 95 % of that.
  static constexpr double kHsriPeakSlipFactor = 5;

  static Model ModelNamed(const std::string& name) {
    if (name == "magic_formula") return Model::kMagicFormula;
    if (name == "hsri") return Model::kHsri;
    if (name == "linear") return Model::kLinear;
    throw std::invalid_argument("\"" + name + "\" is not a force model of the tyre");
  }

  /// Dugoff's form: the tread sticks until half the friction is used, then slides from the rear.
  static Eigen::Array2d Hsri(const Grip& grip, const Eigen::Array2d& slip) {
    const Eigen::Array2d linear = grip.stiffness * slip;
    // The friction limit that puts the force at the peak slip on the peak: f - f² / 4ρ = 1.
    const double limit = 2 * kHsriPeakSlipFactor * (1 - std::sqrt(1 - 1 / kHsriPeakSlipFactor));
    const double used = (linear / grip.peak).matrix().norm() / limit;
    return used <= 0.5 ? linear : Eigen::Array2d(linear * (1 - 0.25 / used) / used);
  }

  /// On the side where it was not measured the tyre is its own mirror image, so its pull cancels.
  Eigen::Array2d Formula(double load, const Eigen::Array2d& slip, double sin_camber) const {
    const Eigen::Array2d flip(1, mirror_);
    const Eigen::Array2d in_file = slip * flip * signs_;
    return flip * formula_->Forces(load, in_file.x(), in_file.y(), mirror_ * sin_camber);
  }

  std::shared_ptr<const MagicFormula> formula_;
  Model model_;
  double mirror_;
  Eigen::Array2d signs_, peak_slip_factor_;
};

}  // namespace panter
