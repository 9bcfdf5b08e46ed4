// The fast engine: the force models on this vehicle's own equations of motion.
#pragma once

#include "panter_dynamics/engine/instruction_sets.hh"
#include "panter_dynamics/engine/stepper.hh"

namespace panter {

// clang-format off
#define PANTER_FAST_ENGINE_FIELDS(X)              \
  X(VehicleSettings, vehicle)                     \
  X(MassSettings, masses)                         \
  X(GroundSettings, ground)                       \
  X(bool, is_on_stand) /* The chassis is fixed */
PANTER_STRUCT(FastEngineSettings, PANTER_FAST_ENGINE_FIELDS);
// clang-format on

/// All that is constant in a run. Equal vehicles share one.
struct FastModel {
  FastModel(const FastEngineSettings& settings, WorldData world, InstructionSet instruction_set);

  InstructionSet instruction_set;
  Multibody multibody;
  VehicleModel vehicle;
  Ground ground;
  StepperModel stepper;
};

class FastEngine {
 public:
  FastEngine(std::shared_ptr<const FastModel> model, const Pose& pose)
      : step_(model->stepper.timing.step),
        gravity_(0, 0, -model->stepper.gravity),
        model_(std::move(model)),
        ground_(model_, &model_->ground) {
    SetPose(pose);
  }

  Multibody::State state;

  const VehicleModel& model() const { return model_->vehicle; }
  const Ground& ground() const { return *ground_; }
  const Kinematics& Now() const { return state.now; }
  /// Returns the version of `Step` that this engine uses.
  auto step_function() const { return model_->instruction_set.step; }

  /// Takes `steps` physics steps. `compute_forces(kinematics, dt)` gives the forces for each.
  template <typename ComputeForces>
  void Run(int steps, const Eigen::Vector3d& extra_gravity, ComputeForces compute_forces) {
    const auto integrate = model_->instruction_set.integrate;
    const Eigen::Vector3d gravity = gravity_ + extra_gravity;
    for (int i = 0; i < steps; ++i) {
      integrate(model_->multibody, state, compute_forces(Now(), step_), gravity, step_);
    }
  }

  void SetGround(Ground ground) { ground_ = std::make_shared<const Ground>(std::move(ground)); }

  /// The velocities are in the chassis' axes.
  void SetVelocity(const Triple& linear, const Triple& angular,
                   const PerWheel<double>& wheel_speeds) {
    Kinematics& now = state.now;
    if (!model_->multibody.is_on_stand) {
      now.chassis.velocity = now.chassis.rotation * ToVector(linear);
      now.chassis.angular_velocity = now.chassis.rotation * ToVector(angular);
    }
    now.wheels.speed = wheel_speeds;
  }

  /// The velocity rotates with the chassis.
  void SetPose(const Pose& pose);

  void SetTravel(const PerWheel<double>& travel) { state.now.struts.position = travel; }

 private:
  double step_;
  Eigen::Vector3d gravity_;
  std::shared_ptr<const FastModel> model_;
  /// This is the model's own ground, until `SetGround` replaces it.
  std::shared_ptr<const Ground> ground_;
};

using FastStepper = Stepper<FastEngine>;

inline FastStepper MakeFastStepper(const std::shared_ptr<const FastModel>& model,
                                   const Pose& pose) {
  return FastStepper(model->stepper, model, pose);
}

}  // namespace panter
