// Where the battery's energy goes.
//
// Each item is the work of its own force, and none is computed as a remainder. So their sum is a
// check on the model.
#pragma once

#include "panter_dynamics/vehicle/step.hh"

namespace panter {

// clang-format off
/// All are in joules.
#define PANTER_ENERGY_FIELDS(X)                                     \
  X(double, auxiliary)                                              \
  X(double, motors)    /* With their controllers and gears */       \
  X(double, driveline) /* Viscous and Coulomb friction */           \
  X(double, brakes)                                                 \
  X(double, rolling)   /* Rolling resistance */                     \
  X(double, tyres)     /* Slip, and the compaction of soil */       \
  X(double, dampers)                                                \
  X(double, air)
PANTER_STRUCT(EnergyBalance, PANTER_ENERGY_FIELDS);
// clang-format on

/// Adds the work of one step. Call it after `Step`, with that call's arguments and result.
void AddWork(EnergyBalance& energy, const VehicleModel& model, const Kinematics& now,
             const VehicleState& state, const Forces& forces, double dt);

}  // namespace panter
