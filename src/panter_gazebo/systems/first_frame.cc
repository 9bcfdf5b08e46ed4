// The Gazebo system that keeps a camera or a lidar from starting with a burst of frames.
//
// Gazebo schedules a sensor's frames from time zero, even if the sensor is spawned later. Fortress
// then renders a frame at every step until it has caught up. Harmonic skips the missed frames, but
// its second frame can come one step after the first. This system sets a very low rate for the
// first frame, so that one period covers all the time before the spawn.

#include <atomic>
#include <chrono>
#include <cmath>

#include "gazebo.hh"

namespace panter {

class FirstFrame : public gazebo::System,
                   public gazebo::ISystemConfigure,
                   public gazebo::ISystemPreUpdate {
 public:
  void Configure(const Entity&, const std::shared_ptr<const sdf::Element>& sdf, Ecm&,
                 gazebo::EventManager& events) override {
    service_ = sdf->Get<std::string>("sensor_topic") + "/set_rate";
    rate_ = sdf->Get<double>("rate");
    // A sensor with no subscriber renders nothing, and would fall behind its schedule again.
    node_.SubscribeRaw(sdf->Get<std::string>("frames_topic"), [](auto, auto, const auto&) {});
    before_ = events.Connect<gazebo::events::PreRender>([this] { BeforeFrame(); });
    after_ = events.Connect<gazebo::events::PostRender>([this] { AfterFrame(); });
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm&) override {
    time_ = std::chrono::duration<double>(info.simTime).count();
    // Gazebo updates its scene at every step while a render event is connected, which is slow.
    if (stage_ == Stage::kDone) before_ = after_ = nullptr;
  }

 private:
  enum class Stage { kNoSensor, kFirstFrame, kDone };

  // These two run in the rendering thread, before and after the sensors' update.
  void BeforeFrame() {
    std::vector<transport::ServicePublisher> servers;
    if (stage_ != Stage::kNoSensor || !node_.ServiceInfo(service_, servers)) return;
    // The sensor rounds its period down to a millisecond.
    SetRate(1 / ((std::ceil(time_ * rate_) + 1) / rate_ + 0.0005));
    stage_ = Stage::kFirstFrame;
  }

  void AfterFrame() {
    if (stage_ != Stage::kFirstFrame) return;
    SetRate(rate_);
    stage_ = Stage::kDone;
  }

  /// The service is in this process, so the rate has been set when this returns.
  void SetRate(double rate) {
    msgs::Double message;
    message.set_data(rate);
    node_.Request(service_, message);
  }

  std::string service_;
  double rate_ = 1;
  std::atomic<double> time_ = 0;
  std::atomic<Stage> stage_ = Stage::kNoSensor;
  transport::Node node_;
  common::ConnectionPtr before_, after_;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::FirstFrame, panter::gazebo::System, panter::FirstFrame::ISystemConfigure,
                  panter::FirstFrame::ISystemPreUpdate)
