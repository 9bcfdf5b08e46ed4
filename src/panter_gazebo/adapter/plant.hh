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
      {values}, chassis.body, {links[0].body, links[1].body, links[2].body, links[3].body}};
  std::vector<JointHandle> wheels = Joints("wheel_joints", !parameters.corners[0].wheel.tread);
  std::vector<JointHandle> struts = Joints("strut_joints"), steering = Joints("steering_joints");
  Ground ground{values};
  double lock = values.Number("steering.max_angle");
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
      if (i < 2) Steer(steering[i], forces.steering_rates[i]);
    }
  }

  /// DART 6.12 never lets a servo move a joint that is on its limit, so this takes it just off.
  void Steer(JointHandle& joint, double rate) {
    joint.CommandSpeed(rate);
    const double angle = joint.Read().position, free = lock - 1e-6;
    if (std::abs(angle) <= free || angle * rate >= 0) return;
    ecm.SetComponentData<components::JointPositionReset>(joint.entity,
                                                         {std::copysign(free, angle)});
  }

  LinkHandle Link(int wheel) {
    return {ecm, model.LinkByName(ecm, values.Words("wheel_links").at(wheel))};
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
