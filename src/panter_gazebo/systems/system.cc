// The Gazebo system of the ROS simulation. It follows gz_ros2_control in the model, takes the
// efforts and steering rates written there as requests, and leaves what the vehicle can give.

#include <atomic>
#include <optional>

#include "systems/telemetry.hh"

namespace panter {

class VehicleSystem : public gazebo::System,
                      public gazebo::ISystemConfigure,
                      public gazebo::ISystemPreUpdate {
 public:
  void Configure(const Entity& model, const std::shared_ptr<const sdf::Element>& sdf, Ecm&,
                 gazebo::EventManager&) override {
    Values::Map all;
    for (auto item = sdf->FindElement("value"); item; item = item->GetNextElement("value")) {
      all[item->Get<std::string>("name")] = item->Get<std::string>();
    }
    model_ = model;
    values_ = Values(all);
    drives_ = !values_.Number("ideal");
    traction_control_ = values_.Number("traction_control");
    steering_scale_ = values_.Number("steering_scale");
    // The rendering sensors draw their noise from this, and Fortress has no option for it.
    math::Rand::Seed(values_.Number("seed"));
    node_.Subscribe(values_.Text("topic_prefix") + "/brake", &VehicleSystem::OnBrake, this);
    node_.Subscribe("/panter/resets", &VehicleSystem::OnReset, this);
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    // Fortress keeps a system running after its model has been removed.
    if (info.paused || !ecm.HasEntity(model_)) return;
    // A spawned model gets its pose only after Configure.
    if (!plant_) {
      plant_.emplace(Plant{ecm, gazebo::Model(model_), values_});
      state_.emplace(plant_->parameters);
      telemetry_.emplace(node_, *plant_, *state_);
    }
    if (is_reset_.exchange(false)) *state_ = State(plant_->parameters);
    const double dt = std::chrono::duration<double>(info.dt).count();
    silence_ = heard_.exchange(false) ? 0 : silence_ + dt;
    const bool alive = silence_ < kHeartbeatTimeout;

    const Kinematics now = plant_->Read();
    telemetry_->Publish(info.simTime - info.dt, now);
    plant_->Apply(Step(plant_->parameters, plant_->ground, now, Requested(alive), *state_, dt),
                  drives_);
    // AckermannSteering has no timeout of its own.
    if (!drives_ && !alive) {
      for (JointHandle& wheel : plant_->wheels) wheel.CommandSpeed(0);
    }
    WarnOnLeavingTerrain(now.chassis);
  }

 private:
  /// Seconds of simulated time without a brake message after which the vehicle stops.
  static constexpr double kHeartbeatTimeout = 0.5;

  void OnBrake(const msgs::Double& message) {
    if (!std::isfinite(message.data())) return;
    brake_ = std::clamp(message.data(), 0.0, 1.0);
    heard_ = true;
  }

  void OnReset(const msgs::StringMsg&) { is_reset_ = true; }

  Request Requested(bool alive) const {
    Request request;
    request.drives = drives_;
    for (int i = 0; i < 2; ++i) {
      request.steering_rates[i] =
          steering_scale_ * plant_->steering[i].Commanded<components::JointVelocityCmd>();
    }
    if (!alive) return request;
    for (int i = 0; i < 4; ++i) {
      request.torques[i] = plant_->wheels[i].Commanded<components::JointForceCmd>();
    }
    request.brakes.fill(brake_);
    request.traction_control = traction_control_;
    return request;
  }

  void WarnOnLeavingTerrain(const Motion& chassis) {
    const bool was_on_terrain =
        std::exchange(on_terrain_, IsOnTerrain(plant_->ground, chassis, *state_));
    if (on_terrain_ || !was_on_terrain) return;
    PANTER_LOG_ERROR << "Panter has left the terrain at x = " << chassis.position.x()
                     << " m, y = " << chassis.position.y() << " m. Drive back, or launch again."
                     << std::endl;
  }

  Entity model_ = gazebo::kNullEntity;
  Values values_{Values::Map()};
  std::optional<Plant> plant_;
  std::optional<State> state_;
  std::optional<Telemetry> telemetry_;
  bool drives_ = true, traction_control_ = false, on_terrain_ = true;
  double steering_scale_ = 1, silence_ = kHeartbeatTimeout;
  std::atomic<double> brake_ = 1;
  std::atomic<bool> heard_ = false, is_reset_ = false;
  // Last, so that its callbacks end before the rest goes.
  transport::Node node_;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::VehicleSystem, panter::gazebo::System,
                  panter::VehicleSystem::ISystemConfigure, panter::VehicleSystem::ISystemPreUpdate)
