// A world with no physics, whose models are put where they are told, for a window or a camera.
#pragma once

#include <condition_variable>
#include <mutex>

#include "stepper/served_world.hh"

namespace panter {

class Stage {
 public:
  using Place = std::array<double, 6>;
  /// Each model's place in the world, under the name "", and its links' places in it.
  using Places = std::map<std::string, std::map<std::string, Place>>;

  /// `camera` is the topic of its pictures, if it has one.
  Stage(const std::string& sdf, const std::string& camera) : world_(sdf) {
    if (!camera.empty()) node_.Subscribe(camera, &Stage::OnPicture, this);
  }

  /// Takes one step.
  void Show(const Places& places) {
    Ecm& ecm = world_.Entities();
    world_.Run(1, [&](double dt) {
      time_ += dt;
      for (const auto& [name, parts] : places) {
        gazebo::Model model = world_.ModelNamed(name);
        for (const auto& [link, place] : parts) {
          const Entity part = link.empty() ? model.Entity() : model.LinkByName(ecm, link);
          ecm.SetComponentData<components::Pose>(part, std::make_from_tuple<math::Pose3d>(place));
          ecm.SetChanged(part, components::Pose::typeId, gazebo::ComponentState::PeriodicChange);
        }
      }
    });
  }

  /// The camera's picture of the last step, in RGB. It is empty if none comes in time.
  std::string Picture(double patience) {
    std::unique_lock lock(mutex_);
    const bool came = arrived_.wait_for(lock, std::chrono::duration<double>(patience),
                                        [&] { return taken_at_ > time_ - kSameTime; });
    return came ? picture_ : "";
  }

 private:
  static constexpr double kSameTime = 1e-3;

  void OnPicture(const msgs::Image& image) {
    const std::lock_guard lock(mutex_);
    taken_at_ = image.header().stamp().sec() + image.header().stamp().nsec() * 1e-9;
    picture_ = image.data();
    arrived_.notify_all();
  }

  double time_ = 0, taken_at_ = -1;
  std::string picture_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  ServedWorld world_;
  // Last, so that its callbacks end before the rest goes.
  transport::Node node_;
};

}  // namespace panter
