// A Gazebo world with only its entities and the physics system, and no server. It opens no socket,
// and gives the same results as a server.
#pragma once

#include "stepper/lockstep.hh"

namespace panter {

struct SteppedEcm : Ecm {
  /// Does what a server does after its systems have run.
  void EndStep() {
    ClearNewlyCreatedEntities();
    ProcessRemoveEntityRequests();
    ClearRemovedComponents();
    SetAllComponentsUnchanged();
  }
};

/// Parsing takes most of the time to start, and an experiment's trials repeat one scene, so the
/// last result is cached. Python's global lock protects the cache.
inline std::shared_ptr<const sdf::Root> ParseSdf(const std::string& sdf) {
  static std::string last_text;
  static std::shared_ptr<const sdf::Root> last;
  if (last && sdf == last_text) return last;
  auto root = std::make_shared<sdf::Root>();
  const sdf::Errors errors = root->LoadSdfString(sdf);
  if (!errors.empty()) throw std::runtime_error(errors.front().Message());
  if (root->WorldCount() == 0) throw std::runtime_error("the SDF has no world");
  last_text = sdf;
  return last = root;
}

class BareWorld : public Lockstep {
 public:
  explicit BareWorld(const std::string& sdf) : root_(ParseSdf(sdf)) {
    const sdf::World* world = root_->WorldByIndex(0);
    step_ = std::chrono::round<std::chrono::nanoseconds>(
        std::chrono::duration<double>(world->PhysicsDefault()->MaxStepSize()));
    const Entity entity = gazebo::SdfEntityCreator(ecm_, events_).CreateEntities(world);

    const sdf::Plugin plugin(kPhysicsLibrary, kPhysicsSystem);
    physics_ = loader_.LoadPlugin(plugin).value_or(gazebo::SystemPluginPtr());
    if (!physics_) throw std::runtime_error("Gazebo's physics system could not be loaded");
    physics_->QueryInterface<gazebo::ISystemConfigure>()->Configure(entity, plugin.ToElement(),
                                                                    ecm_, events_);
    update_ = physics_->QueryInterface<gazebo::ISystemUpdate>();
  }

  void Run(std::size_t steps, const std::function<void(double)>& before) override {
    for (std::size_t i = 0; i < steps; ++i) {
      before(std::chrono::duration<double>(step_).count());
      ++info_.iterations;
      info_.simTime += step_;
      Update(step_);
    }
  }

  void Refresh() override { Update({}); }

  Ecm& Entities() override { return ecm_; }

 private:
  void Update(std::chrono::nanoseconds dt) {
    info_.dt = dt;
    info_.paused = dt.count() == 0;
    update_->Update(info_, ecm_);
    ecm_.EndStep();
  }

  // The plugin's code must outlive the components and the events that it made.
  gazebo::SystemLoader loader_;
  gazebo::SystemPluginPtr physics_;
  std::shared_ptr<const sdf::Root> root_;
  gazebo::EventManager events_;
  SteppedEcm ecm_;
  gazebo::ISystemUpdate* update_;
  gazebo::UpdateInfo info_;
  std::chrono::nanoseconds step_;
};

}  // namespace panter
