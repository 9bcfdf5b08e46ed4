// The fast engine: the force laws on this one vehicle's own equations of motion.
#pragma once

#include "panter_dynamics/engine/multibody.hh"
#include "panter_dynamics/engine/stepper.hh"

namespace panter {

/// All that never changes. Like vehicles share one.
struct FastModel : Law {
  FastModel(const Values& given, Scenery around) : Law(given), scenery(std::move(around)) {}

  Scenery scenery;
  Multibody multibody{values};
  Parameters parameters{values, multibody.bodies.chassis, multibody.bodies.wheels};
  Ground ground{values, scenery};
  double step = values.Number("step");
  Eigen::Vector3d gravity{0, 0, -values.Number("gravity")};
};

class FastEngine {
 public:
  FastEngine(std::shared_ptr<const FastModel> model, const Pose& pose) : model_(std::move(model)) {
    SetPose(pose);
  }

  /// Plain data.
  struct Memory {
    Multibody::State bodies;
  } memory{};

  const Parameters& parameters() const { return model_->parameters; }
  const Ground& ground() const { return model_->ground; }
  const Kinematics& Now() const { return memory.bodies.now; }

  template <typename ForcesOf>
  void Run(int steps, const Eigen::Vector3d& extra_gravity, ForcesOf forces_of) {
    const FastModel& model = *model_;
    for (int i = 0; i < steps; ++i) {
      model.multibody.Step(memory.bodies, forces_of(Now(), model.step),
                           model.gravity + extra_gravity, model.step);
    }
  }

  void SetVelocity(const Triple& linear, const Triple& angular, const PerWheel<double>& spins) {
    Kinematics& now = memory.bodies.now;
    if (!model_->multibody.is_on_stand) {
      now.chassis.velocity = now.chassis.rotation * Eigen::Vector3d(linear.data());
      now.chassis.angular_velocity = now.chassis.rotation * Eigen::Vector3d(angular.data());
    }
    for (int i = 0; i < 4; ++i) now.wheels[i].speed = spins[i];
  }

  /// The velocity turns with the chassis.
  [[gnu::noinline]] void SetPose(const Pose& pose) {
    Motion& body = memory.bodies.now.chassis;
    memory.bodies.attitude = Eigen::AngleAxisd(pose[5], Eigen::Vector3d::UnitZ()) *
                             Eigen::AngleAxisd(pose[4], Eigen::Vector3d::UnitY()) *
                             Eigen::AngleAxisd(pose[3], Eigen::Vector3d::UnitX());
    const Eigen::Matrix3d rotation = memory.bodies.attitude.toRotationMatrix();
    const Eigen::Matrix3d turn = rotation * body.rotation.transpose();
    body = {Eigen::Vector3d(pose.data()), turn * body.velocity, turn * body.angular_velocity,
            rotation};
  }

  void SetTravel(const PerWheel<double>& travel) {
    for (int i = 0; i < 4; ++i) memory.bodies.now.struts[i].position = travel[i];
  }

 private:
  std::shared_ptr<const FastModel> model_;
};

using FastStepper = Stepper<FastEngine>;

inline FastStepper MakeFastStepper(const std::shared_ptr<const FastModel>& model,
                                   const Pose& pose) {
  return FastStepper(model->values, model, pose);
}

}  // namespace panter
