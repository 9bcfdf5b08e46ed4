// One wheel: its tyre on the ground, and its motor and friction on the axle.
#pragma once

#include <optional>

#include "laws/battery.hh"
#include "laws/carcass.hh"
#include "laws/motor.hh"
#include "laws/shaft_friction.hh"
#include "laws/tread.hh"
#include "plant/handles.hh"

namespace panter {

/// What the last step came to.
struct WheelReading {
  double motor_torque = 0, load = 0, radius = 0;
  /// The share of its peak friction that the tyre uses; 1 from the peak on.
  double grip_used = 0;
  /// How much faster the tread moves than the hub, and the hub's own speed (m/s).
  double slip_speed = 0, ground_speed = 0;

  double SlipRatio() const {
    return slip_speed / std::max(std::abs(ground_speed), Tread::kLowSpeed);
  }
};

class Wheel {
 public:
  Wheel(Ecm& ecm, ignition::gazebo::Model model, const Figures& figures, int index);

  /// Finds the ground's force, and applies it unless the engine's own contacts do.
  void Roll(const Ground& ground, const Motion& knuckle, double dt);
  /// Gives what the motor and the brake (0 to 1) can of a request. Call after Roll.
  void Drive(double request, double brake, bool traction_control, const Battery& battery,
             double dt);

  /// What the motor drew in the last step (W). Only now is the wheel's mean speed in it known.
  double Power() const;
  /// The wheel's load on its knuckle in the last step, in the knuckle's axes. Needs Instrument.
  Wrench OnKnuckle() const;
  JointHandle& Joint() { return joint_; }
  const JointHandle& Joint() const { return joint_; }
  const WheelReading& Reading() const { return reading_; }
  const Eigen::Vector3d& Hub() const { return before_.position; }

 private:
  double Powered(double torque, const Battery& battery, double dt) const;
  std::optional<Footprint> EngineContact(const Ground& ground, const Motion& now,
                                         const Eigen::Vector3d& chassis_up, double dt);

  LinkHandle link_;
  JointHandle joint_;
  Carcass carcass_;
  /// Absent when the engine's contact friction is the tyre.
  std::optional<Tread> tread_;
  Motor motor_;
  ShaftFriction friction_;
  double radius_, inertia_, excess_inertia_, coulomb_friction_, brake_torque_, contact_slip_,
      gravity_;
  bool ground_is_known_;
  Eigen::Vector3d offset_;

  /// The hub at the start of the last step, in axes that do not spin.
  Motion before_;
  double angle_before_ = 0;
  double rolling_torque_ = 0, shear_ = 0, speed_before_ = 0;
  WheelReading reading_;
};

}  // namespace panter
