// The force laws on the vehicle's model in Gazebo. The ROS system and the lockstep stepper are both
// shells round this.
#pragma once

#include "adapter/handles.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

/// Make it once the model is in its place.
struct Plant {
  Ecm& ecm;
  gazebo::Model model;
  Values values;
  LinkHandle chassis{ecm, model.CanonicalLink(ecm)};
  Probe probe{ecm, model.CanonicalLink(ecm)};
  PerWheel<LinkHandle> links{Link(0), Link(1), Link(2), Link(3)};
  Parameters parameters{
      values, chassis.body, {links[0].body, links[1].body, links[2].body, links[3].body}};
  std::vector<JointHandle> wheels = Joints("wheel_joints", !parameters.corners[0].wheel->tread);
  std::vector<JointHandle> struts = Joints("strut_joints"), steering = Joints("steering_joints");
  Ground ground{values};
  double near_lock = values.Number("steering.max_angle") - 0.02;
  double steering_torque = values.Number("steering.max_torque");
  std::array<LinkHandle, 2> knuckles{Link(0, "knuckle_links"), Link(1, "knuckle_links")};
  /// Those of the last step.
  Forces forces{};

  Kinematics Read() const {
    Kinematics now{probe.Read(), {}, {}, {steering[0].Read(), steering[1].Read()}};
    for (int i = 0; i < 4; ++i) {
      now.struts[i] = struts[i].Read();
      now.wheels[i] = wheels[i].Read();
    }
    return now;
  }

  /// Call before each of Gazebo's steps.
  void Apply(const Forces& next, bool drives = true) {
    forces = next;
    chassis.Apply(forces.chassis);
    for (int i = 0; i < 4; ++i) {
      links[i].Apply(forces.wheels[i]);
      struts[i].CommandForce(forces.struts[i]);
      if (!drives) continue;
      wheels[i].CommandForce(forces.axles[i]);
      if (i < 2) Steer(i);
    }
  }

  /// DART 6.12 drops a servo whose load alone would take the joint past its limit within the step,
  /// so a wheel at full lock would stay there. Near the lock this bears the load for the servo.
  void Steer(int side) {
    steering[side].CommandSpeed(forces.steering_rates[side]);
    const double angle = steering[side].Read().position;
    if (std::abs(angle) < near_lock) return;
    const Eigen::Matrix3d axes = KnuckleMotion(parameters, Read(), side).rotation;
    const Eigen::Vector3d outward = std::copysign(1.0, angle) * axes.col(2);
    Wrench load = {{0, 0, 0}, forces.wheels[side].torque};
    load.Add(forces.wheels[side].force, axes * parameters.corners[side].wheel->offset);
    if (outward.dot(load.torque) > steering_torque) return;
    const double borne = std::max(0.0, outward.dot(load.torque) + 0.1 * steering_torque);
    knuckles[side].Apply({{0, 0, 0}, -borne * outward});
    chassis.Apply({{0, 0, 0}, borne * outward});
  }

  LinkHandle Link(int wheel, const std::string& key = "wheel_links") {
    return {ecm, model.LinkByName(ecm, values.Words(key).at(wheel))};
  }

  std::vector<JointHandle> Joints(const std::string& key, bool with_loads = false) {
    std::vector<JointHandle> joints;
    for (const std::string& name : values.Words(key)) {
      joints.emplace_back(ecm, model.JointByName(ecm, name));
      if (with_loads) joints.back().Instrument();
    }
    return joints;
  }
};

}  // namespace panter
