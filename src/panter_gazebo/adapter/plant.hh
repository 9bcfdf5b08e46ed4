// Connects the force models to the vehicle's model in Gazebo: it reads the motion, and applies the
// forces. "Plant" is control engineering's word for the system that is controlled. The ROS system
// and the lockstep engine both use this.
#pragma once

#include "adapter/handles.hh"
#include "adapter/settings.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

class Plant {
 public:
  /// Gazebo's model must already be at its starting pose.
  Plant(Ecm& entities, gazebo::Model given_model, const PlantSettings& settings)
      : ecm(entities),
        gazebo_model(given_model),
        chassis(ecm, gazebo_model.CanonicalLink(ecm)),
        chassis_motion(ecm, gazebo_model.CanonicalLink(ecm)),
        wheel_links(FindLinks(settings.names.wheel_links)),
        knuckles(FindLinks(settings.names.knuckle_links)),
        wheels(FindJoints(settings.names.wheel_joints)),
        struts(FindJoints(settings.names.strut_joints)),
        steering(FindJoints(settings.names.steering_joints)),
        model(settings.vehicle, chassis.body,
              {wheel_links[0].body, wheel_links[1].body, wheel_links[2].body, wheel_links[3].body}),
        ground(settings.ground, settings.vehicle.surfaces),
        near_full_lock_(settings.vehicle.driver.steering.max_angle - kFullLockMargin),
        max_steering_torque_(settings.vehicle.driver.steering.max_torque) {
    if (model.wheels.uses_gazebo_contact) {
      for (JointHandle& wheel : wheels) wheel.MeasureLoad();
    }
  }

  Ecm& ecm;
  gazebo::Model gazebo_model;
  LinkHandle chassis;
  Probe chassis_motion;
  std::vector<LinkHandle> wheel_links, knuckles;
  std::vector<JointHandle> wheels, struts, steering;
  VehicleModel model;
  Ground ground;
  /// The forces of the last step.
  Forces forces{};

  Kinematics Read() const {
    Kinematics now{chassis_motion.Read(), ReadAll(struts), ReadAll(wheels), ReadAll(steering), {}};
    for (int i = 0; i < 4; ++i) {
      const Wrench load = wheels[i].Read().load;
      SetLane(now.wheel_loads.force, i, load.force);
      SetLane(now.wheel_loads.torque, i, load.torque);
    }
    return now;
  }

  /// Call this before each of Gazebo's steps. `drives` is as in Request.
  void Apply(const Forces& next, bool drives = true) {
    forces = next;
    chassis.Apply(forces.chassis);
    for (int i = 0; i < 4; ++i) {
      wheel_links[i].Apply(Lane(forces.wheels, i));
      struts[i].CommandForce(forces.struts[i]);
      if (!drives) continue;
      wheels[i].CommandForce(forces.axles[i]);
      if (i < 2) Steer(i);
    }
  }

 private:
  static constexpr double kFullLockMargin = 0.02;  // rad

  static Joints ReadAll(const std::vector<JointHandle>& handles) {
    Joints joints;
    for (std::size_t i = 0; i < handles.size(); ++i) {
      const Joint joint = handles[i].Read();
      joints.position[i] = joint.position;
      joints.speed[i] = joint.speed;
    }
    return joints;
  }

  /// DART 6.12 ignores a servo if the joint's load alone would take it past its limit within the
  /// step, so a wheel at full lock would stay there. Near full lock this cancels that load, if the
  /// servo is strong enough to hold it.
  void Steer(int side) {
    steering[side].CommandSpeed(forces.steering_rates[side]);
    const double angle = steering[side].Read().position;
    if (std::abs(angle) < near_full_lock_) return;
    const Eigen::Matrix3d axes = Lane(KnuckleMotions(model, Read()).rotation, side);
    const Eigen::Vector3d outward = std::copysign(1.0, angle) * axes.col(2);
    Wrench load = {{0, 0, 0}, Lane(forces.wheels.torque, side)};
    load.Add(Lane(forces.wheels.force, side), axes * Lane(model.wheels.hub_offset, side));
    if (outward.dot(load.torque) > max_steering_torque_) return;
    const double cancelled = std::max(0.0, outward.dot(load.torque) + 0.1 * max_steering_torque_);
    knuckles[side].Apply({{0, 0, 0}, -cancelled * outward});
    chassis.Apply({{0, 0, 0}, cancelled * outward});
  }

  template <typename Names>
  std::vector<LinkHandle> FindLinks(const Names& names) {
    std::vector<LinkHandle> links;
    for (const auto& name : names) links.emplace_back(ecm, gazebo_model.LinkByName(ecm, name));
    return links;
  }

  template <typename Names>
  std::vector<JointHandle> FindJoints(const Names& names) {
    std::vector<JointHandle> joints;
    for (const auto& name : names) joints.emplace_back(ecm, gazebo_model.JointByName(ecm, name));
    return joints;
  }

  double near_full_lock_;       // rad
  double max_steering_torque_;  // Nm
};

}  // namespace panter
