// A rig for the driveline's friction alone, such as a pendulum.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "laws/shaft_friction.hh"
#include "stepper/lockstep.hh"

namespace panter {

/// Swings one joint for `steps` steps under `torque(time, angle, speed)` and the same friction as a
/// wheel's driveline. Returns the angle after each step.
inline std::vector<double> SwingJoint(const std::string& sdf, const std::string& model,
                                      const std::string& name, double inertia, double viscous,
                                      double coulomb, std::size_t steps,
                                      const std::function<double(double, double, double)>& torque) {
  const auto lockstep = BareWorld(sdf);
  JointHandle joint(lockstep->Entities(), lockstep->ModelNamed(model), name);
  ShaftFriction friction(inertia, viscous);
  std::vector<double> angles;
  while (angles.size() < steps) {
    lockstep->Run(1, [&](double dt) {
      const auto loss = friction.Step(joint.Speed(), coulomb, dt);
      joint.CommandForce(torque(angles.size() * dt, joint.Position(), joint.Speed()) +
                         loss.viscous + loss.dry);
    });
    angles.push_back(joint.Position());
  }
  return angles;
}

}  // namespace panter
