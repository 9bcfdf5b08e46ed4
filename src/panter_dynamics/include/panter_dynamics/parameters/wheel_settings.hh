// The settings of the wheels and their tyres.
#pragma once

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

enum class TyreModel { kMagicFormula, kHsri, kLinear, kContact };
constexpr auto NamesOf(TyreModel) {
  return std::array{"magic_formula", "hsri", "linear", "contact"};
}

// clang-format off
/// The vehicle file's section `tyres`.
#define PANTER_TYRE_FIELDS(X)                                                    \
  X(TyreModel, model)                                                            \
  X(double, vertical_stiffness) /* N/m */                                        \
  X(double, vertical_damping)   /* N s/m */                                      \
  X(double, sidewall)           /* The deflection at which the rim strikes, m */ \
  X(double, rim_stiffness)      /* N/m */                                        \
  X(double, relaxation_length)  /* m */                                          \
  X(double, nominal_load)       /* N */                                          \
  X(double, tread_depth)        /* m */
PANTER_STRUCT(TyreSettings, PANTER_TYRE_FIELDS);

/// The vehicle file's section `wheels.front` or `wheels.rear`.
#define PANTER_AXLE_FIELDS(X)                                           \
  X(double, mass)             /* Of one wheel, kg */                    \
  X(double, width)            /* m */                                   \
  X(double, cornering_factor) /* Multiplies the cornering stiffness */  \
  X(double, side_grip_factor) /* Multiplies the lateral friction */
PANTER_STRUCT(AxleSettings, PANTER_AXLE_FIELDS);

/// The contents of a .tir file, or the same for the generic tyre.
#define PANTER_MAGIC_FORMULA_FIELDS(X)              \
  X(int, version) /* 52 (also PAC2002) or 61 */     \
  X(ByName<double>, coefficients)
PANTER_STRUCT(MagicFormulaSettings, PANTER_MAGIC_FORMULA_FIELDS);

#define PANTER_WHEEL_FIELDS(X)                                                                  \
  X(TyreSettings, tyre)                                                                         \
  X(MagicFormulaSettings, magic_formula)                                                        \
  X(PerWheel<AxleSettings>, axles)                                                              \
  X(PerWheel<bool>, is_mirrored)   /* True on the side where the tyre was not measured */       \
  X(PerWheel<Triple>, hub_offsets) /* From the kingpin to the wheel's centre, m */              \
  X(double, radius)                /* Unloaded, m */                                            \
  X(double, patch_stiffness)       /* The load per deflection for the patch on soil, N/m */     \
  X(double, camber_slip)           /* The slip angle that gives the force of 1 rad of camber */ \
  X(double, excess_inertia)        /* Rotor inertia × gear ratio × (gear ratio − 1), kg m² */   \
  X(double, wheelbase)             /* m */
PANTER_STRUCT(WheelSettings, PANTER_WHEEL_FIELDS);
// clang-format on

}  // namespace panter
