// The vehicle's forces, applied to its model in Gazebo. The ROS system and the lockstep stepper
// are both shells round this.
#pragma once

#include <array>
#include <vector>

#include "laws/hull.hh"
#include "laws/strut.hh"
#include "plant/wheel.hh"

namespace panter {

struct Request {
  std::array<double, 4> torques{};
  std::array<double, 2> steering_rates{};
  double brake = 1;
  bool traction_control = false;
};

class Plant {
 public:
  /// The model must be in its place by now.
  Plant(Ecm& ecm, Entity model, const Figures& figures);

  /// Springs, tyres, air and the chassis' contact with the ground. Call at every step.
  void Carry(double dt);
  /// Motors, brakes and steering. Call after Carry, unless another system turns the joints.
  void Drive(const Request& request, double dt);

  bool IsOnTerrain() const;

  LinkHandle chassis;
  Probe probe;
  Battery battery;
  std::vector<Wheel> wheels;
  std::vector<JointHandle> strut_joints, steering_joints;
  /// What parted each wheel from the chassis in the last step (N).
  std::array<double, 4> strut_forces{};
  /// The ground's force on the chassis in the last step (N).
  double chassis_contact = 0;

 private:
  Motion Knuckle(int wheel, const Motion& body) const;

  Ground ground_;
  Hull hull_;
  std::vector<Eigen::Vector3d> kingpins_;
  std::vector<Strut> struts_;
  double drag_factor_, max_steering_rate_;
  bool engine_has_ground_;
};

}  // namespace panter
