#include "plant/handles.hh"

#include <ignition/gazebo/Util.hh>
#include <ignition/gazebo/components/AngularVelocity.hh>
#include <ignition/gazebo/components/ExternalWorldWrenchCmd.hh>
#include <ignition/gazebo/components/Inertial.hh>
#include <ignition/gazebo/components/JointForceCmd.hh>
#include <ignition/gazebo/components/JointPosition.hh>
#include <ignition/gazebo/components/JointTransmittedWrench.hh>
#include <ignition/gazebo/components/JointVelocity.hh>
#include <ignition/gazebo/components/JointVelocityCmd.hh>
#include <ignition/gazebo/components/LinearVelocity.hh>
#include <ignition/gazebo/components/ParentEntity.hh>
#include <ignition/gazebo/components/Pose.hh>
#include <ignition/math/eigen3/Conversions.hh>
#include <stdexcept>

namespace panter {
namespace {

namespace components = ignition::gazebo::components;
using ignition::math::eigen3::convert;

/// The component's data, which stays where it is for as long as the entity lives.
template <typename Component>
typename Component::Type* Ensure(Ecm& ecm, Entity entity) {
  if (!ecm.Component<Component>(entity)) ecm.CreateComponent(entity, Component());
  return &ecm.Component<Component>(entity)->Data();
}

template <typename Component>
std::vector<double>* EnsureAxis(Ecm& ecm, Entity joint) {
  std::vector<double>* data = Ensure<Component>(ecm, joint);
  data->resize(1);
  return data;
}

template <typename Component>
double AxisOrZero(const Ecm& ecm, Entity joint) {
  const auto* component = ecm.Component<Component>(joint);
  return component && !component->Data().empty() ? component->Data().front() : 0.0;
}

void Add(ignition::msgs::Vector3d* total, const Eigen::Vector3d& more) {
  total->set_x(total->x() + more.x());
  total->set_y(total->y() + more.y());
  total->set_z(total->z() + more.z());
}

Eigen::Vector3d FromMessage(const ignition::msgs::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

}  // namespace

Entity LinkNamed(const Ecm& ecm, ignition::gazebo::Model model, const std::string& name) {
  const Entity link = model.LinkByName(ecm, name);
  if (link == ignition::gazebo::kNullEntity) throw std::invalid_argument("no link " + name);
  return link;
}

MassProperties MassOf(const Ecm& ecm, Entity link) {
  const auto& inertial = ecm.Component<components::Inertial>(link)->Data();
  return {inertial.MassMatrix().Mass(), convert(inertial.Pose().Pos()), convert(inertial.Moi())};
}

LinkHandle::LinkHandle(Ecm& ecm, Entity link)
    : body_(MassOf(ecm, link)), load_(Ensure<components::ExternalWorldWrenchCmd>(ecm, link)) {}

void LinkHandle::Apply(const Wrench& wrench) {
  Add(load_->mutable_force(), wrench.force);
  Add(load_->mutable_torque(), wrench.torque);
}

Probe::Probe(Ecm& ecm, Entity link) {
  // The physics system leaves a link's own components stale while it moves less than a micron a
  // step, which would keep a parked vehicle creeping. It updates a child of the link at every step.
  const Entity probe = ecm.CreateEntity();
  ecm.SetParentEntity(probe, link);
  ecm.CreateComponent(probe, components::ParentEntity(link));
  ecm.CreateComponent(probe, components::Pose());
  ecm.CreateComponent(probe, components::WorldPose(ignition::gazebo::worldPose(link, ecm)));
  pose_ = Ensure<components::WorldPose>(ecm, probe);
  velocity_ = Ensure<components::WorldLinearVelocity>(ecm, probe);
  own_angular_velocity_ = Ensure<components::AngularVelocity>(ecm, probe);
}

Motion Probe::Read() const {
  const Eigen::Matrix3d rotation = convert(pose_->Rot()).toRotationMatrix();
  return {convert(pose_->Pos()), convert(*velocity_), rotation * convert(*own_angular_velocity_),
          rotation};
}

JointHandle::JointHandle(Ecm& ecm, ignition::gazebo::Model model, const std::string& name)
    : ecm_(&ecm), joint_(model.JointByName(ecm, name)) {
  if (joint_ == ignition::gazebo::kNullEntity) throw std::invalid_argument("no joint " + name);
  position_ = EnsureAxis<components::JointPosition>(ecm, joint_);
  speed_ = EnsureAxis<components::JointVelocity>(ecm, joint_);
}

double JointHandle::CommandedForce() const {
  return AxisOrZero<components::JointForceCmd>(*ecm_, joint_);
}

double JointHandle::CommandedSpeed() const {
  return AxisOrZero<components::JointVelocityCmd>(*ecm_, joint_);
}

void JointHandle::CommandForce(double force) {
  if (!force_command_) force_command_ = Ensure<components::JointForceCmd>(*ecm_, joint_);
  force_command_->assign(1, force);
}

void JointHandle::CommandSpeed(double speed) {
  if (!speed_command_) speed_command_ = Ensure<components::JointVelocityCmd>(*ecm_, joint_);
  speed_command_->assign(1, speed);
}

void JointHandle::Instrument() {
  transmitted_ = Ensure<components::JointTransmittedWrench>(*ecm_, joint_);
}

Wrench JointHandle::Transmitted() const {
  return {FromMessage(transmitted_->force()), FromMessage(transmitted_->torque())};
}

}  // namespace panter
