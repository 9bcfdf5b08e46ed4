// Direct access to the components of a link or a joint, looked up once.
#pragma once

#include "gazebo.hh"
#include "panter_dynamics/vehicle/motion.hh"

namespace panter {

/// Returns a component's data, and creates the component if the entity has none. The pointer is
/// valid for as long as the entity exists, or until Harmonic resets the world.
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

  /// Adds a wrench to the link's external load in this step.
  void Apply(const Wrench& wrench) {
    Set(load_->mutable_force(), FromMessage(load_->force()) + wrench.force);
    Set(load_->mutable_torque(), FromMessage(load_->torque()) + wrench.torque);
  }

  MassProperties body;

 private:
  msgs::Wrench* load_;
};

/// Measures a link's motion. Each probe costs the physics system a few percent of a step.
class Probe {
 public:
  Probe(Ecm& ecm, Entity link) {
    const Entity probe = Attach(ecm, link);
    pose_ = Ensure<components::WorldPose>(ecm, probe);
    velocity_ = Ensure<components::WorldLinearVelocity>(ecm, probe);
    own_angular_velocity_ = Ensure<components::AngularVelocity>(ecm, probe);
  }

  /// Returns the link's probe, and creates it if the link has none. It measures from the next step.
  static Entity Attach(Ecm& ecm, Entity link) {
    // The physics system does not update a link's own components while it moves less than a
    // micrometre in a step, so a parked vehicle would creep. It does update a child of the link.
    const components::Name name("panter::probe");
    Entity probe = ecm.EntityByComponents(components::ParentEntity(link), name);
    if (probe != gazebo::kNullEntity) return probe;
    probe = ecm.CreateEntity();
    ecm.SetParentEntity(probe, link);
    ecm.CreateComponent(probe, components::ParentEntity(link));
    ecm.CreateComponent(probe, name);
    ecm.CreateComponent(probe, components::Pose());
    ecm.CreateComponent(probe, components::WorldPose(gazebo::worldPose(link, ecm)));
    ecm.CreateComponent(probe, components::WorldLinearVelocity());
    ecm.CreateComponent(probe, components::AngularVelocity());
    return probe;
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

struct Joint {
  double position = 0, speed = 0;
  /// The load of the parent link on the child link in the last step. It is in the axes that the
  /// child had before that step, and it is zero unless `MeasureLoad` has been called.
  Wrench load;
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

  /// Makes the engine report the joint's load, from the next step on.
  void MeasureLoad() { load_ = Ensure<components::JointTransmittedWrench>(*ecm_, entity); }

  /// Returns what another system has commanded in this step, or 0 if there is no finite command.
  template <typename Command>
  double Commanded() const {
    const auto* command = ecm_->Component<Command>(entity);
    const double value = command && !command->Data().empty() ? command->Data().front() : 0.0;
    return std::isfinite(value) ? value : 0;
  }

  /// After a joint has been given a force, Gazebo ignores all later speed commands for it.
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
