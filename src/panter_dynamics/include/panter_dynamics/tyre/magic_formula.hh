// Pacejka's Magic Formula for the steady forces under combined slip: MF 5.2 (PAC2002) and MF 6.1.
// The coefficients have their names from the .tir file, and the variables from the published
// equations. Where a coefficient has its usual value, an identity avoids a trigonometric function.
#pragma once

#include "panter_dynamics/parameters/wheel_settings.hh"
#include "panter_dynamics/simd/vectors.hh"

// clang-format off
#define PANTER_MF_COEFFICIENTS(X)                                                                 \
  X(FNOMIN) X(INFLPRES) X(NOMPRES)                                                                \
  X(PCX1) X(PDX1) X(PDX2) X(PDX3) X(PEX1) X(PEX2) X(PEX3) X(PEX4) X(PKX1) X(PKX2) X(PKX3)         \
  X(PHX1) X(PHX2) X(PVX1) X(PVX2) X(PPX1) X(PPX2) X(PPX3) X(PPX4)                                 \
  X(RBX1) X(RBX2) X(RBX3) X(RCX1) X(REX1) X(REX2) X(RHX1)                                         \
  X(PCY1) X(PDY1) X(PDY2) X(PDY3) X(PEY1) X(PEY2) X(PEY3) X(PEY4) X(PEY5)                         \
  X(PKY1) X(PKY2) X(PKY3) X(PKY4) X(PKY5) X(PKY6) X(PKY7) X(PHY1) X(PHY2) X(PHY3)                 \
  X(PVY1) X(PVY2) X(PVY3) X(PVY4) X(PPY1) X(PPY2) X(PPY3) X(PPY4) X(PPY5)                         \
  X(RBY1) X(RBY2) X(RBY3) X(RBY4) X(RCY1) X(REY1) X(REY2) X(RHY1) X(RHY2)                         \
  X(RVY1) X(RVY2) X(RVY3) X(RVY4) X(RVY5) X(RVY6)
#define PANTER_MF_SCALE_FACTORS(X)                                                                \
  X(LFZO) X(LCX) X(LMUX) X(LEX) X(LKX) X(LHX) X(LVX) X(LGAX) X(LCY) X(LMUY) X(LEY) X(LKY) X(LHY)  \
  X(LVY) X(LGAY) X(LKYC) X(LXAL) X(LYKA) X(LVYKA)
// clang-format on

namespace panter {

/// A tyre's peak forces (N) and slip stiffnesses at one load: longitudinal, then lateral.
struct PeakAndStiffness {
  Array2L peak, stiffness;
};

class MagicFormula {
 public:
  explicit MagicFormula(const MagicFormulaSettings& settings);

  /// Returns (Fx, Fy) in the file's own sign convention. The load `fz` must be positive. `kappa` is
  /// the slip ratio, `alpha` is tan(slip angle), and `gamma` is sin(camber).
  Array2L Forces(const Lanes& fz, const Lanes& kappa, const Lanes& alpha,
                 const Lanes& gamma) const {
    const Lanes dfz = fz * per_fz0_ - 1;

    const Lanes kappa_x = kappa + (PHX1 + PHX2 * dfz) * LHX;
    const Lanes ex = (PEX1 + PEX2 * dfz + PEX3 * dfz * dfz) * (1 - PEX4 * Sign(kappa_x)) * LEX;
    const Lanes fx0 = Curve(kappa_x, Kx(fz), PCX1 * LCX, Dx(fz, gamma * LGAX), ex) +
                      fz * (PVX1 + PVX2 * dfz) * LVX * LMUX;

    const Lanes g = gamma * LGAY, ky = Ky(fz, g), dy = Dy(fz, g);
    const Lanes svy_camber = fz * (PVY3 + PVY4 * dfz) * g * LMUY * (is_61_ ? LKYC : 1);
    const Lanes ky_camber = fz * (PKY6 + PKY7 * dfz) * (1 + PPY5 * dpi_) * LKYC;
    const Lanes alpha_y =
        alpha + (PHY1 + PHY2 * dfz) * LHY + (is_61_ ? (ky_camber * g - svy_camber) / ky : PHY3 * g);
    const Lanes ey =
        (PEY1 + PEY2 * dfz) * (1 + PEY5 * g * g - (PEY3 + PEY4 * g) * Sign(alpha_y)) * LEY;
    const Lanes fy0 =
        Curve(alpha_y, ky, PCY1 * LCY, dy, ey) + fz * (PVY1 + PVY2 * dfz) * LVY * LMUY + svy_camber;

    const Lanes bx = (RBX1 + RBX3 * gamma * gamma) * CosAtan(RBX2 * kappa) * LXAL;
    const Lanes by = (RBY1 + RBY4 * gamma * gamma) * CosAtan(RBY2 * (alpha - RBY3)) * LYKA;
    const Lanes svy_kappa = RVY5 == 0
                                ? 0
                                : dy * (RVY1 + RVY2 * dfz + RVY3 * gamma) * CosAtan(RVY4 * alpha) *
                                      sin(RVY5 * atan(RVY6 * kappa)) * LVYKA;
    return {fx0 * Weight(alpha, RHX1, bx, RCX1, REX1 + REX2 * dfz),
            fy0 * Weight(kappa, RHY1 + RHY2 * dfz, by, RCY1, REY1 + REY2 * dfz) + svy_kappa};
  }

  PeakAndStiffness PeakAndStiffnessAt(const Lanes& fz) const {
    return {{abs(Dx(fz, 0)), abs(Dy(fz, 0))}, {abs(Kx(fz)), abs(Ky(fz, 0))}};
  }

  /// Returns the slip at each peak, as a multiple of the peak force divided by the stiffness.
  Array2L PeakSlipFactor(double fz) const;

  /// Returns the sign of each force at a positive slip. The lateral sign depends on the convention.
  Array2L Signs() const { return {Sign(Kx(fz0_)), Sign(Ky(fz0_, 0))}; }

 private:
  static Lanes Sign(const Lanes& x) { return Select(x < 0, -1, 1); }
  static Lanes CosAtan(const Lanes& x) { return 1 / sqrt(1 + x * x); }

  static Lanes Angle(const Lanes& bx, double c, const Lanes& e) {
    return c * atan(Any(e != 0) ? bx - min(e, 1) * (bx - atan(bx)) : bx);
  }

  static Lanes Curve(const Lanes& x, const Lanes& k, double c, const Lanes& d, const Lanes& e) {
    return Select(d == 0, 0, d * sin(Angle(k / (c * d) * x, c, e)));
  }

  static Lanes Weight(const Lanes& x, const Lanes& shift, const Lanes& b, double c,
                      const Lanes& e) {
    const auto cosine = [&](const Lanes& bx) {
      return c == 1 && !Any(e != 0) ? CosAtan(bx) : cos(Angle(bx, c, e));
    };
    const Lanes weight = cosine(b * (x + shift));
    return Any(shift != 0) ? weight / cosine(b * shift) : weight;
  }

  static double PeakOfCurve(double c, double e);

  Lanes Dx(const Lanes& fz, const Lanes& gamma) const {
    return fz * (PDX1 + PDX2 * (fz * per_fz0_ - 1)) * (1 + PPX3 * dpi_ + PPX4 * dpi_ * dpi_) *
           (1 - PDX3 * gamma * gamma) * LMUX;
  }

  Lanes Dy(const Lanes& fz, const Lanes& gamma) const {
    return fz * (PDY1 + PDY2 * (fz * per_fz0_ - 1)) * (1 + PPY3 * dpi_ + PPY4 * dpi_ * dpi_) *
           (1 - PDY3 * gamma * gamma) * LMUY;
  }

  Lanes Kx(const Lanes& fz) const {
    const Lanes dfz = fz * per_fz0_ - 1;
    return fz * (PKX1 + PKX2 * dfz) * (PKX3 == 0 ? 1 : exp(PKX3 * dfz)) *
           (1 + PPX1 * dpi_ + PPX2 * dpi_ * dpi_) * LKX;
  }

  Lanes Ky(const Lanes& fz, const Lanes& gamma) const {
    const Lanes load = fz * per_fz0_ / ((PKY2 + PKY5 * gamma * gamma) * (1 + PPY2 * dpi_));
    const Lanes rise = PKY4 == 2 ? 2 * load / (1 + load * load) : sin(PKY4 * atan(load));
    return PKY1 * fz0_ * (1 + PPY1 * dpi_) * (1 - PKY3 * abs(gamma)) * rise * LKY;
  }

  bool is_61_;
  /// The nominal load (N), its inverse, and the relative change of the inflation pressure.
  double fz0_, per_fz0_, dpi_;
#define PANTER_DECLARE(name) double name;
  PANTER_MF_COEFFICIENTS(PANTER_DECLARE)
  PANTER_MF_SCALE_FACTORS(PANTER_DECLARE)
#undef PANTER_DECLARE
};

}  // namespace panter
