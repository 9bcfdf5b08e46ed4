// The settings of the suspension.
#pragma once

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

// clang-format off
/// The vehicle file's section `suspension.front` or `suspension.rear`.
#define PANTER_STRUT_FIELDS(X)                                                     \
  X(double, spring_rate)     /* At the spring, N/m */                              \
  X(double, bump_damping)    /* At the damper, N s/m */                            \
  X(double, rebound_damping) /* At the damper, N s/m */                            \
  X(double, motion_ratio)    /* Spring travel divided by wheel travel */           \
  X(double, anti_roll)       /* Nm per radian of body roll */                      \
  X(double, travel)          /* At the wheel, each way, m */                       \
  X(double, stop_length)     /* The part of the travel with the bump stop, m */    \
  X(double, stop_force)      /* At the end of the travel, N */
PANTER_STRUCT(StrutSettings, PANTER_STRUT_FIELDS);

/// The hub's lateral shift (m), and the wheel's camber and toe (rad), are cubic polynomials in the
/// travel. Each triple has one coefficient for each of those three.
#define PANTER_WISHBONE_FIELDS(X) \
  X(Triple, linear)               \
  X(Triple, quadratic)            \
  X(Triple, cubic)                \
  X(double, max_travel) /* The polynomials are valid up to this travel, m */
PANTER_STRUCT(WishboneSettings, PANTER_WISHBONE_FIELDS);

#define PANTER_SUSPENSION_FIELDS(X)                                                           \
  X(PerWheel<StrutSettings>, struts)                                                          \
  X(PerWheel<WishboneSettings>, wishbones)                                                    \
  X(PerWheel<double>, preloads) /* The struts' forces at ride height, N */                    \
  X(PerWheel<Triple>, kingpins) /* From base_footprint, at hub height and ride height, m */
PANTER_STRUCT(SuspensionSettings, PANTER_SUSPENSION_FIELDS);
// clang-format on

}  // namespace panter
