// Gazebo as the engine of a Stepper. It has the same public methods as FastEngine.
#pragma once

#include "adapter/plant.hh"
#include "panter_dynamics/engine/stepper.hh"
#include "stepper/lockstep.hh"

namespace panter {

class GazeboEngine {
 public:
  GazeboEngine(std::unique_ptr<Lockstep> world, const std::string& name,
               const PlantSettings& settings)
      : world_(std::move(world)), plant_(world_->Entities(), world_->ModelNamed(name), settings) {}

  const VehicleModel& model() const { return plant_.model; }
  const Ground& ground() const { return plant_.ground; }
  const Kinematics& Now() const { return now_; }
  auto step_function() const { return &Step; }

  template <typename ComputeForces>
  void Run(int steps, const Eigen::Vector3d& extra_gravity, ComputeForces compute_forces) {
    world_->Run(steps, [&](double dt) {
      const Kinematics now = plant_.Read();
      plant_.Apply(compute_forces(now, dt));
      if (!extra_gravity.isZero(0)) AddGravity(extra_gravity, now.chassis.rotation);
    });
    now_ = plant_.Read();
  }

  void SetGround(Ground ground) { plant_.ground = std::move(ground); }

  void SetVelocity(const Triple& linear, const Triple& angular,
                   const PerWheel<double>& wheel_speeds) {
    Ecm& ecm = plant_.ecm;
    ecm.SetComponentData<components::LinearVelocityCmd>(plant_.gazebo_model.Entity(),
                                                        ToGazebo(linear));
    ecm.SetComponentData<components::AngularVelocityCmd>(plant_.gazebo_model.Entity(),
                                                         ToGazebo(angular));
    for (int i = 0; i < 4; ++i) {
      ecm.SetComponentData<components::JointVelocityReset>(plant_.wheels[i].entity,
                                                           {wheel_speeds[i]});
    }
    Refresh();
    // If they stayed, these commands would hold the vehicle at a velocity of zero.
    ecm.RemoveComponent<components::LinearVelocityCmd>(plant_.gazebo_model.Entity());
    ecm.RemoveComponent<components::AngularVelocityCmd>(plant_.gazebo_model.Entity());
  }

  void SetPose(const Pose& pose) {
    plant_.gazebo_model.SetWorldPoseCmd(plant_.ecm, std::make_from_tuple<math::Pose3d>(pose));
    // The physics system applies this command in two updates, and only then removes it.
    Refresh();
    Refresh();
  }

  void SetTravel(const PerWheel<double>& travel) {
    for (int i = 0; i < 4; ++i) {
      plant_.ecm.SetComponentData<components::JointPositionReset>(plant_.struts[i].entity,
                                                                  {travel[i]});
    }
    Refresh();
  }

 private:
  static math::Vector3d ToGazebo(const Triple& v) { return {v[0], v[1], v[2]}; }

  void Refresh() {
    world_->Refresh();
    now_ = plant_.Read();
  }

  void AddGravity(const Eigen::Vector3d& gravity, const Eigen::Matrix3d& rotation) {
    if (links_.empty()) {
      for (const Entity link : plant_.gazebo_model.Links(plant_.ecm)) {
        links_.emplace_back(plant_.ecm, link);
      }
    }
    for (LinkHandle& link : links_) {
      // The chassis' rotation serves for every link, because the links that rotate relative to
      // the chassis have their centres of mass at their origins.
      Wrench weight;
      weight.Add(link.body.mass * gravity, rotation * link.body.centre);
      link.Apply(weight);
    }
  }

  std::unique_ptr<Lockstep> world_;
  Plant plant_;
  std::vector<LinkHandle> links_;
  Kinematics now_ = plant_.Read();
};

}  // namespace panter
