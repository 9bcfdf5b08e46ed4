// Direct access to the components of a link or a joint, looked up once.
#pragma once

#include <ignition/msgs/wrench.pb.h>

#include <ignition/gazebo/EntityComponentManager.hh>
#include <ignition/gazebo/Model.hh>
#include <string>
#include <vector>

#include "laws/motion.hh"

namespace panter {

using Ecm = ignition::gazebo::EntityComponentManager;
using ignition::gazebo::Entity;

class LinkHandle {
 public:
  LinkHandle(Ecm& ecm, Entity link);

  /// Adds to the load of this step.
  void Apply(const Wrench& wrench);
  const MassProperties& Body() const { return body_; }

 private:
  MassProperties body_;
  ignition::msgs::Wrench* load_;
};

/// Follows a link's motion. Each one costs the physics system a few percent of a step.
class Probe {
 public:
  Probe(Ecm& ecm, Entity link);

  Motion Read() const;

 private:
  const ignition::math::Pose3d* pose_;
  const ignition::math::Vector3d *velocity_, *own_angular_velocity_;
};

class JointHandle {
 public:
  JointHandle(Ecm& ecm, ignition::gazebo::Model model, const std::string& name);

  Entity Id() const { return joint_; }
  double Position() const { return position_->front(); }
  double Speed() const { return speed_->front(); }

  /// What other systems have commanded in this step; zero if nothing.
  double CommandedForce() const;
  double CommandedSpeed() const;
  /// A joint that has once been given a force ignores speeds for good.
  void CommandForce(double force);
  void CommandSpeed(double speed);

  /// Has the engine report the joint's load from now on.
  void Instrument();
  /// The parent's load on the child in the last step, in the axes that the child had before it.
  Wrench Transmitted() const;

 private:
  Ecm* ecm_;
  Entity joint_;
  const std::vector<double>*position_, *speed_;
  std::vector<double>*force_command_ = nullptr, *speed_command_ = nullptr;
  const ignition::msgs::Wrench* transmitted_ = nullptr;
};

Entity LinkNamed(const Ecm& ecm, ignition::gazebo::Model model, const std::string& name);
MassProperties MassOf(const Ecm& ecm, Entity link);

}  // namespace panter
