// The Gazebo system that undoes Gazebo's own reset, so that SimulationControl can do it instead.
//
// Gazebo's reset sets the time back to zero. The sensors and gz_ros2_control would then stop until
// the old time came again. Harmonic also removes every spawned model, which includes the vehicles.
// This must be the world's first system, so that the others see neither change.
#include <map>
#include <utility>

#include "gazebo.hh"

namespace panter {

class UndoReset : public gazebo::System,
                  public gazebo::ISystemConfigure,
                  public gazebo::ISystemPreUpdate,
                  public gazebo::ISystemUpdate,
                  public ISystemReset {
 public:
  void Configure(const Entity& world, const std::shared_ptr<const sdf::Element>&, Ecm&,
                 gazebo::EventManager& events) override {
    world_ = world;
    events_ = &events;
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    // Fortress shows its reset only as a negative step.
    if (info.dt.count() < 0) ContinueClock(info, info.paused ? step_.zero() : step_);
    if (!info.paused) step_ = info.dt;
    last_update_ = info;
    if (std::exchange(have_entities_changed_, false)) entities_.Save(ecm);
  }

  /// Users' commands change the entities and the physics settings after this system's PreUpdate.
  void Update(const gazebo::UpdateInfo&, Ecm& ecm) override {
    have_entities_changed_ = ecm.HasNewEntities() || ecm.HasEntitiesMarkedForRemoval() ||
                             ecm.Component<components::PhysicsCmd>(world_);
  }

  /// Harmonic calls this in place of a step.
  void Reset(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    // The physics system is about to set all joints to zero, and the encoders would show a jump.
    std::map<Entity, std::vector<double>> positions;
    ecm.Each<components::JointPosition>([&](Entity joint, const components::JointPosition* now) {
      positions[joint] = now->Data();
      return true;
    });
    entities_.Restore(ecm);
    for (const auto& [joint, position] : positions) {
      ecm.SetComponentData<components::JointPositionReset>(joint, position);
    }
    ContinueClock(info, step_.zero());
  }

 private:
  /// `info` is the server's own clock, so this change holds for all systems and all later steps.
  void ContinueClock(const gazebo::UpdateInfo& info, std::chrono::steady_clock::duration dt) {
    auto& clock = const_cast<gazebo::UpdateInfo&>(info);
    clock.dt = dt;
    clock.simTime = last_update_.simTime + dt;
    clock.iterations = last_update_.iterations + (dt.count() > 0);
    events_->Emit<ResetRequested>();
  }

  Entity world_ = gazebo::kNullEntity;
  gazebo::EventManager* events_ = nullptr;
  gazebo::UpdateInfo last_update_;
  std::chrono::steady_clock::duration step_{};
  SavedEntities entities_;
  bool have_entities_changed_ = false;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::UndoReset, panter::gazebo::System, panter::UndoReset::ISystemConfigure,
                  panter::UndoReset::ISystemPreUpdate, panter::UndoReset::ISystemUpdate,
                  panter::ISystemReset)
