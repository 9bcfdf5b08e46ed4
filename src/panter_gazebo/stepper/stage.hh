// A world with no physics, for a replay. Python sets its models' poses, and a window or a camera
// shows them.
#pragma once

#include <condition_variable>
#include <mutex>

#include "stepper/served_world.hh"

namespace panter {

class Stage {
 public:
  /// x, y, z (m), and roll, pitch and yaw (rad).
  using Pose = std::array<double, 6>;
  /// The poses by model name and then by link name. A link's pose is relative to its model. An
  /// empty link name gives the model's own pose in the world.
  using Poses = std::map<std::string, std::map<std::string, Pose>>;

  /// `camera` is the topic of the camera's images, or is empty if there is no camera.
  Stage(const std::string& sdf, const std::string& camera) : world_(sdf) {
    if (!camera.empty()) node_.Subscribe(camera, &Stage::OnPicture, this);
  }

  /// Sets the poses, and takes one step.
  void Show(const Poses& poses) {
    Ecm& ecm = world_.Entities();
    world_.Run(1, [&](double dt) {
      time_ += dt;
      for (const auto& [name, links] : poses) {
        gazebo::Model model = world_.ModelNamed(name);
        for (const auto& [link, pose] : links) {
          const Entity part = link.empty() ? model.Entity() : model.LinkByName(ecm, link);
          ecm.SetComponentData<components::Pose>(part, std::make_from_tuple<math::Pose3d>(pose));
          ecm.SetChanged(part, components::Pose::typeId, gazebo::ComponentState::PeriodicChange);
        }
      }
    });
  }

  /// Returns the camera's RGB image of the last step, or nothing if none comes in `timeout` (s).
  std::string Picture(double timeout) {
    std::unique_lock lock(mutex_);
    const bool has_arrived = arrived_.wait_for(lock, std::chrono::duration<double>(timeout),
                                               [&] { return taken_at_ > time_ - kTimeTolerance; });
    return has_arrived ? picture_ : "";
  }

 private:
  static constexpr double kTimeTolerance = 1e-3;  // s

  void OnPicture(const msgs::Image& image) {
    const std::lock_guard lock(mutex_);
    taken_at_ = image.header().stamp().sec() + image.header().stamp().nsec() * 1e-9;
    picture_ = image.data();
    arrived_.notify_all();
  }

  /// These are the simulated time and the last image's stamp (s). The stamp is -1 before any image.
  double time_ = 0, taken_at_ = -1;
  std::string picture_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  ServedWorld world_;
  // This is last, so that its callbacks end before the other members are destroyed.
  transport::Node node_;
};

}  // namespace panter
