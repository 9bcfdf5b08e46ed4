// The Gazebo system that holds a world to its real-time factor.
//
// Gazebo sleeps after a fast step, but never recovers the time lost in a slow one. So it falls
// behind even when the CPU is mostly idle. The launch therefore gives the world a higher factor,
// at which it can catch up, and this system sleeps whenever the world would get ahead.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <thread>

#include "gazebo.hh"

namespace panter {

class Pacer : public gazebo::System,
              public gazebo::ISystemConfigure,
              public gazebo::ISystemPostUpdate,
              public ISystemReset {
 public:
  void Configure(const Entity& world, const std::shared_ptr<const sdf::Element>& sdf, Ecm&,
                 gazebo::EventManager&) override {
    world_ = world;
    factor_ = sdf->Get<double>("real_time_factor");
  }

  /// The sleep comes after the step, so that it does not fall between /clock and the readings.
  void PostUpdate(const gazebo::UpdateInfo& info, const Ecm& ecm) override {
    const Clock::time_point now = Clock::now();
    // Harmonic gives the world its physics settings only after Configure.
    if (!initial_world_factor_) initial_world_factor_ = WorldFactor(ecm);
    // If a user sets another factor, this system stops acting. The comparison has a tolerance,
    // because the window sends the factor back, rounded, with any other change to the physics.
    const bool is_changed_by_user = std::abs(WorldFactor(ecm) / *initial_world_factor_ - 1) > 1e-3;
    if (info.paused || info.dt.count() <= 0 || is_changed_by_user) {
      step_deadline_ = now;
      return;
    }
    step_deadline_ += std::chrono::duration_cast<Clock::duration>(info.dt / factor_);
    step_deadline_ = std::max(step_deadline_, now - kMaxCatchUp);
    std::this_thread::sleep_until(step_deadline_);
  }

  /// The initial factor must outlive Harmonic's reset.
  void Reset(const gazebo::UpdateInfo&, Ecm&) override {}

 private:
  using Clock = std::chrono::steady_clock;
  /// At most this much lost time is recovered after a long stall, such as a spawn.
  static constexpr std::chrono::milliseconds kMaxCatchUp{100};

  double WorldFactor(const Ecm& ecm) const {
    return ecm.Component<components::Physics>(world_)->Data().RealTimeFactor();
  }

  Entity world_ = gazebo::kNullEntity;
  double factor_ = 1;
  std::optional<double> initial_world_factor_;
  Clock::time_point step_deadline_;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::Pacer, panter::gazebo::System, panter::Pacer::ISystemConfigure,
                  panter::Pacer::ISystemPostUpdate, panter::ISystemReset)
