// Sets up the tyre's models from their settings.
#include "panter_dynamics/tyre/carcass.hh"
#include "panter_dynamics/tyre/sinkage.hh"
#include "panter_dynamics/tyre/transient_slip.hh"

namespace panter {

MagicFormula::MagicFormula(const MagicFormulaSettings& settings) : is_61_(settings.version == 61) {
  const auto coefficient = [&](const char* name, double if_absent) {
    const auto found = settings.coefficients.find(name);
    return found == settings.coefficients.end() ? if_absent : found->second;
  };
#define PANTER_READ_COEFFICIENT(name) name = coefficient(#name, 0);
#define PANTER_READ_SCALE_FACTOR(name) name = coefficient(#name, 1);
  PANTER_MF_COEFFICIENTS(PANTER_READ_COEFFICIENT)
  PANTER_MF_SCALE_FACTORS(PANTER_READ_SCALE_FACTOR)
  if (!is_61_ || PKY4 == 0) PKY4 = 2;
  if (is_61_) LGAX = LGAY = 1;
  fz0_ = FNOMIN * LFZO;
  per_fz0_ = 1 / fz0_;
  dpi_ = is_61_ && INFLPRES > 0 && NOMPRES > 0 ? INFLPRES / NOMPRES - 1 : 0;
}

Array2L MagicFormula::PeakSlipFactor(double fz) const {
  const double dfz = fz / fz0_ - 1;
  return {PeakOfCurve(PCX1 * LCX, (PEX1 + PEX2 * dfz + PEX3 * dfz * dfz) * LEX),
          PeakOfCurve(PCY1 * LCY, (PEY1 + PEY2 * dfz) * LEY)};
}

/// Finds the peak by bisection. A curve with no peak, or a very late one, is taken to peak at
/// B x = 5, where it is almost level.
double MagicFormula::PeakOfCurve(double c, double e) {
  double low = 0, high = 5;
  for (int i = 0; i < 40; ++i) {
    const double middle = (low + high) / 2;
    (Angle(middle, c, e)[0] < M_PI / 2 ? low : high) = middle;
  }
  return c * high;
}

SlipCurve::SlipCurve(const WheelSettings& settings)
    : formula_(settings.magic_formula),
      model_(settings.tyre.model),
      mirror_(Lanes::Of([&](int wheel) { return settings.is_mirrored[wheel] ? -1 : 1; })),
      signs_(formula_.Signs()) {
  if (model_ == TyreModel::kMagicFormula) {
    peak_slip_factor_ = formula_.PeakSlipFactor(settings.tyre.nominal_load);
  } else {
    peak_slip_factor_.setConstant(model_ == TyreModel::kHsri ? kHsriPeakSlipFactor : 1);
  }
}

TransientSlip::TransientSlip(const WheelSettings& settings, const Lanes& mass)
    : equivalent_mass(mass),
      curve(settings),
      relaxation_length(settings.tyre.relaxation_length),
      nominal_load(settings.tyre.nominal_load),
      stiffness_factor(1, Lanes::Of(settings.axles, &AxleSettings::cornering_factor)),
      compliance_factor(1, 1 / stiffness_factor.y()),
      camber_slip(settings.camber_slip) {
  const PeakAndStiffness nominal = curve.PeakAndStiffnessAt(nominal_load);
  const Lanes side_grip_factor = Lanes::Of(settings.axles, &AxleSettings::side_grip_factor);
  friction_scale = Array2L(1, side_grip_factor) * nominal_load / nominal.peak;
  // This is half of the critical damping of the wheel on its carcass.
  max_damping = sqrt(nominal.stiffness.x() / relaxation_length * mass);
}

Carcass::Carcass(const WheelSettings& settings, double step)
    : radius(settings.radius),
      stiffness(settings.tyre.vertical_stiffness),
      damping(settings.tyre.vertical_damping),
      sidewall(settings.tyre.sidewall),
      crown_radius(min(Lanes::Of(settings.axles, &AxleSettings::width) / 2, settings.radius)),
      // The rim is no stiffer than the time step can integrate. That matters only in a crash.
      rim_stiffness(min(settings.tyre.rim_stiffness,
                        Lanes::Of(settings.axles, &AxleSettings::mass) / (step * step))) {}

Sinkage::Sinkage(const WheelSettings& settings)
    : radius(settings.radius),
      stiffness(settings.tyre.vertical_stiffness),
      damping(settings.tyre.vertical_damping),
      patch_stiffness(settings.patch_stiffness),
      tread_depth(settings.tyre.tread_depth),
      width(Lanes::Of(settings.axles, &AxleSettings::width)) {}

}  // namespace panter
