// Direct access to the components of a link or a joint, looked up once.
#pragma once

#include "gazebo.hh"
#include "panter_dynamics/motion.hh"

namespace panter {

/// The component's data, which stays where it is for as long as the entity lives.
template <typename Component>
typename Component::Type* Ensure(Ecm& ecm, Entity entity) {
  if (entity == gazebo::kNullEntity) throw std::invalid_argument("the model lacks a link or joint");
  if (!ecm.Component<Component>(entity)) ecm.CreateComponent(entity, Component());
  return &ecm.Component<Component>(entity)->Data();
}

inline Eigen::Vector3d FromMessage(const msgs::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

inline void Set(msgs::Vector3d* message, const Eigen::Vector3d& vector) {
  msgs::Set(message, convert(vector));
}

class LinkHandle {
 public:
  LinkHandle(Ecm& ecm, Entity link) : load_(Ensure<components::ExternalWorldWrenchCmd>(ecm, link)) {
    const auto& inertial = ecm.Component<components::Inertial>(link)->Data();
    body = {inertial.MassMatrix().Mass(), convert(inertial.Pose().Pos()), convert(inertial.Moi())};
  }

  /// Adds to the load of this step.
  void Apply(const Wrench& wrench) {
    Set(load_->mutable_force(), FromMessage(load_->force()) + wrench.force);
    Set(load_->mutable_torque(), FromMessage(load_->torque()) + wrench.torque);
  }

  MassProperties body;

 private:
  msgs::Wrench* load_;
};

/// Follows a link's motion. Each one costs the physics system a few percent of a step.
class Probe {
 public:
  Probe(Ecm& ecm, Entity link) {
    // The physics system leaves a link's own components stale while it moves less than a micron a
    // step, which would keep a parked vehicle creeping. It updates a child of the link at every
    // step.
    const Entity probe = ecm.CreateEntity();
    ecm.SetParentEntity(probe, link);
    ecm.CreateComponent(probe, components::ParentEntity(link));
    ecm.CreateComponent(probe, components::Pose());
    ecm.CreateComponent(probe, components::WorldPose(gazebo::worldPose(link, ecm)));
    pose_ = Ensure<components::WorldPose>(ecm, probe);
    velocity_ = Ensure<components::WorldLinearVelocity>(ecm, probe);
    own_angular_velocity_ = Ensure<components::AngularVelocity>(ecm, probe);
  }

  Motion Read() const {
    const Eigen::Matrix3d rotation = convert(pose_->Rot()).toRotationMatrix();
    return {convert(pose_->Pos()), convert(*velocity_), rotation * convert(*own_angular_velocity_),
            rotation};
  }

 private:
  const math::Pose3d* pose_;
  const math::Vector3d *velocity_, *own_angular_velocity_;
};

class JointHandle {
 public:
  JointHandle(Ecm& ecm, Entity joint)
      : entity(joint),
        ecm_(&ecm),
        position_(Ensure<components::JointPosition>(ecm, joint)),
        speed_(Ensure<components::JointVelocity>(ecm, joint)) {
    position_->resize(1);
    speed_->resize(1);
  }

  Joint Read() const {
    Joint joint{position_->front(), speed_->front(), {}};
    if (load_) joint.load = {FromMessage(load_->force()), FromMessage(load_->torque())};
    return joint;
  }

  /// Has the engine report the joint's load from now on.
  void Instrument() { load_ = Ensure<components::JointTransmittedWrench>(*ecm_, entity); }

  /// What another system has commanded in this step; zero if nothing, or nothing finite.
  template <typename Command>
  double Commanded() const {
    const auto* command = ecm_->Component<Command>(entity);
    const double value = command && !command->Data().empty() ? command->Data().front() : 0.0;
    return std::isfinite(value) ? value : 0;
  }

  /// A joint that has once been given a force ignores speeds for good.
  void CommandForce(double force) {
    if (!force_command_) force_command_ = Ensure<components::JointForceCmd>(*ecm_, entity);
    force_command_->assign(1, force);
  }

  void CommandSpeed(double speed) {
    if (!speed_command_) speed_command_ = Ensure<components::JointVelocityCmd>(*ecm_, entity);
    speed_command_->assign(1, speed);
  }

  Entity entity;

 private:
  Ecm* ecm_;
  std::vector<double>*position_, *speed_, *force_command_ = nullptr, *speed_command_ = nullptr;
  const msgs::Wrench* load_ = nullptr;
};

}  // namespace panter
