// The settings of the motors, the drivelines and the battery.
#pragma once

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

// clang-format off
/// The vehicle file's section `motors.losses`: fractions of the loss at the nominal point.
#define PANTER_LOSS_FIELDS(X) \
  X(double, copper)           \
  X(double, iron)
PANTER_STRUCT(LossSettings, PANTER_LOSS_FIELDS);

/// The vehicle file's section `motors.thermal`.
#define PANTER_THERMAL_FIELDS(X)    \
  X(double, ambient)       /* °C */ \
  X(double, rated_ambient) /* °C */ \
  X(double, derate_from)   /* °C */ \
  X(double, cut_off)       /* °C */ \
  X(double, time_constant) /* s */
PANTER_STRUCT(ThermalSettings, PANTER_THERMAL_FIELDS);

/// The vehicle file's section `motors`.
#define PANTER_MOTOR_FIELDS(X)                                                           \
  X(double, nominal_torque) /* At the motor's shaft, Nm */                               \
  X(double, nominal_power)  /* W */                                                      \
  X(double, rated_voltage)  /* V */                                                      \
  X(double, gear_ratio)                                                                  \
  X(double, top_speed)      /* Of the vehicle, m/s */                                    \
  X(double, lag)            /* The time constant of the torque, s */                     \
  X(double, efficiency)     /* At the nominal point */                                   \
  X(double, regeneration)   /* The fraction of the torque limit that slows the vehicle */ \
  X(LossSettings, losses)                                                                \
  X(ThermalSettings, thermal)
PANTER_STRUCT(MotorSettings, PANTER_MOTOR_FIELDS);

/// A table of efficiencies, at the motor's shaft.
#define PANTER_EFFICIENCY_MAP_FIELDS(X)                                               \
  X(std::vector<double>, speeds)                    /* rad/s */                       \
  X(std::vector<double>, torques)                   /* Nm; negative when braking */   \
  X(std::vector<std::vector<double>>, efficiencies) /* One row for each torque */     \
  X(double, copper)                                 /* The least loss, W/Nm² */
PANTER_STRUCT(EfficiencyMapSettings, PANTER_EFFICIENCY_MAP_FIELDS);

/// The vehicle file's section `driveline`.
#define PANTER_FRICTION_FIELDS(X)             \
  X(double, viscous_friction) /* Nm s/rad */  \
  X(double, coulomb_friction) /* Nm */
PANTER_STRUCT(FrictionSettings, PANTER_FRICTION_FIELDS);

/// The motors, the gearboxes and the brakes. The limits are at a wheel.
#define PANTER_DRIVELINE_FIELDS(X)                                         \
  X(MotorSettings, motor)                                                  \
  X(std::optional<EfficiencyMapSettings>, efficiency_map)                  \
  X(FrictionSettings, friction)                                            \
  X(PerWheel<double>, max_torques)   /* Nm; 0 if the wheel is not driven */ \
  X(double, max_power)               /* W */                               \
  X(double, max_speed)               /* rad/s */                           \
  X(PerWheel<double>, brake_torques) /* At full brake, Nm */
PANTER_STRUCT(DrivelineSettings, PANTER_DRIVELINE_FIELDS);

/// Traction control.
#define PANTER_TRACTION_FIELDS(X)                                                              \
  X(double, slip)                    /* The greatest slip ratio that it allows */              \
  X(double, min_slip)                /* The slip ratio that it always allows */                \
  X(double, full_torque)             /* Below this, it allows less slip in proportion, Nm */   \
  X(double, delay)                   /* Of the measured speed of the chassis, s */             \
  X(PerWheel<double>, rolling_radii) /* Effective, at the static loads on level ground, m */
PANTER_STRUCT(TractionSettings, PANTER_TRACTION_FIELDS);

/// The battery, at its age and its temperature.
#define PANTER_BATTERY_FIELDS(X)                                                        \
  X(double, capacity)             /* J */                                               \
  X(double, state_of_charge)      /* At the start, from 0 to 1 */                       \
  X(double, voltage)              /* Nominal, V */                                      \
  X(double, voltage_swing)        /* From full to empty, as a fraction of `voltage` */  \
  X(double, resistance)           /* Ω */                                               \
  X(double, max_current)          /* A */                                               \
  X(double, max_charging_current) /* A */                                               \
  X(double, filter_time) /* Of the voltage that the motors' controllers measure, s */ \
  X(double, auxiliary_power)      /* W */
PANTER_STRUCT(BatterySettings, PANTER_BATTERY_FIELDS);
// clang-format on

}  // namespace panter
