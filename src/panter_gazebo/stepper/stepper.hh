// The vehicle in lockstep: Python asks for torques and angles once a control period.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "plant/plant.hh"
#include "stepper/lockstep.hh"

namespace panter {

using Triple = std::array<double, 3>;
using PerWheel = std::array<double, 4>;

/// The vehicle after a period. Position and velocity are those of base_footprint, in the world's
/// axes; the other vectors are in the chassis' axes.
struct Reading {
  Triple position, rpy, velocity, specific_force, angular_velocity, angular_acceleration;
  std::array<double, 2> steering;
  PerWheel wheel_speeds, wheel_torques, wheel_loads, wheel_slips, rolling_radii, suspension_travel,
      grip_used;
  double speed, distance, energy, power, state_of_charge, chassis_contact;
  bool battery_empty;
};

class Stepper {
 public:
  Stepper(std::unique_ptr<Lockstep> world, const std::string& model, const Figures& figures);

  /// Runs one control period. False if the state is no longer sound or has left the terrain.
  bool Advance(const PerWheel& torques, const std::array<double, 2>& steering, double brake,
               bool traction_control);
  /// Runs one period with the brake on and the chassis damped, as if by the hands that set it down.
  /// Returns the speed (m/s) of whatever still moves most.
  double Settle();

  Reading Read() const;
  PerWheel WheelSpeeds() const;
  /// The speed, the yaw rate, and the left and right steering angles.
  std::array<double, 4> Course() const;
  bool IsSound() const;

  // What a test rig can do.
  void SetVelocity(const Triple& linear, const Triple& angular, const PerWheel& wheel_speeds);
  void SetPose(const Triple& position, const Triple& rpy);
  void SetTravel(const PerWheel& travel);
  void SetExtraGravity(const Triple& gravity);

 private:
  void Step(const Request& request, bool damped, double dt);
  void Run(const Request& request, bool damped);
  void Refresh();

  std::unique_ptr<Lockstep> lockstep_;
  Entity model_;
  Plant plant_;
  std::size_t steps_per_period_;
  double steering_gain_, gravity_;

  Motion before_;
  double dt_ = 1, distance_ = 0, chassis_contact_ = 0;
  std::optional<Eigen::Vector3d> extra_gravity_;
};

}  // namespace panter
