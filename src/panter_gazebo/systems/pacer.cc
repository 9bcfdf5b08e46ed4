// The Gazebo system that holds a world to its real-time factor.
//
// Fortress sleeps out the rest of each step and never makes up for one that overran, so it falls
// behind even with time to spare. The world is therefore given a somewhat higher factor, at which
// it catches up, and this keeps it from getting ahead.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "gazebo.hh"

namespace panter {

class Pacer : public gazebo::System,
              public gazebo::ISystemConfigure,
              public gazebo::ISystemPostUpdate {
 public:
  void Configure(const Entity& world, const std::shared_ptr<const sdf::Element>& sdf, Ecm& ecm,
                 gazebo::EventManager&) override {
    world_ = world;
    factor_ = sdf->Get<double>("real_time_factor");
    ceiling_ = WorldsFactor(ecm);
  }

  /// After the step, so that /clock does not go out ahead of the readings.
  void PostUpdate(const gazebo::UpdateInfo& info, const Ecm& ecm) override {
    const Clock::time_point now = Clock::now();
    // A factor that is set later, from the window or by a service, is Gazebo's to keep. The window
    // also sends ours back, rounded, with any other change to the physics.
    const bool is_overruled = std::abs(WorldsFactor(ecm) / ceiling_ - 1) > 1e-3;
    if (info.paused || info.dt.count() <= 0 || is_overruled) {
      due_ = now;
      return;
    }
    due_ += std::chrono::duration_cast<Clock::duration>(info.dt / factor_);
    due_ = std::max(due_, now - kMostDebt);
    std::this_thread::sleep_until(due_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// The rest of a longer stall, such as a spawn, is not made up for.
  static constexpr std::chrono::milliseconds kMostDebt{100};

  double WorldsFactor(const Ecm& ecm) const {
    return ecm.Component<components::Physics>(world_)->Data().RealTimeFactor();
  }

  Entity world_ = gazebo::kNullEntity;
  double factor_ = 1, ceiling_ = 1;
  Clock::time_point due_;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::Pacer, panter::gazebo::System, panter::Pacer::ISystemConfigure,
                  panter::Pacer::ISystemPostUpdate)
