// The vehicle's Gazebo system in the ROS simulation. It runs after gz_ros2_control in each step. It
// takes the efforts and steering rates that gz_ros2_control wrote as requests, and replaces them
// with what the vehicle can really give.

#include <atomic>
#include <optional>

#include "panter_dynamics/parameters/text_reader.hh"
#include "systems/telemetry.hh"
#include "systems/wheel_speed_loops.hh"

namespace panter {

class VehicleSystem : public gazebo::System,
                      public gazebo::ISystemConfigure,
                      public gazebo::ISystemPreUpdate,
                      public ISystemReset {
 public:
  void Configure(const Entity& model, const std::shared_ptr<const sdf::Element>& sdf, Ecm&,
                 gazebo::EventManager&) override {
    ByName<std::string> text;
    for (auto item = sdf->FindElement("value"); item; item = item->GetNextElement("value")) {
      text[item->Get<std::string>("name")] = item->Get<std::string>();
    }
    const TextReader reader(std::move(text));
    plant_settings_ = reader.Read<PlantSettings>("plant");
    settings_ = reader.Read<RosSettings>("ros");
    model_ = model;
    // The rendering sensors draw their noise from this, and Gazebo has no option for it.
    math::Rand::Seed(settings_.seed);
    node_.Subscribe(settings_.topic_prefix + "/brake", &VehicleSystem::OnBrake, this);
    speed_loops_.emplace(plant_settings_.vehicle.driver);
    node_.Subscribe(settings_.topic_prefix + "/wheel_speeds", &WheelSpeedLoops::OnCommand,
                    &*speed_loops_);
    node_.Subscribe("/panter/resets", &VehicleSystem::OnReset, this);
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    // A service that moves the vehicle stops its wheels in this update, even in a paused world.
    const bool is_moved =
        plant_ && ecm.Component<components::JointVelocityReset>(plant_->wheels[0].entity);
    if (is_moved) {
      state_->ForgetLastSpeeds();
      speed_loops_->Restart();
    }
    if (info.paused || info.dt.count() <= 0) return;
    // A spawned model gets its pose only after Configure.
    if (!plant_) {
      CreatePlant(ecm);
      state_.emplace(plant_->model);
      telemetry_.emplace(node_, *plant_, *state_, plant_settings_.names, settings_);
    }
    if (is_reset_.exchange(false)) *state_ = VehicleState(plant_->model);
    const double dt = std::chrono::duration<double>(info.dt).count();
    heartbeat_age_ = has_new_heartbeat_.exchange(false) ? 0 : heartbeat_age_ + dt;
    const bool has_heartbeat = heartbeat_age_ < kHeartbeatTimeout;

    const Kinematics now = plant_->Read();
    const auto time = info.simTime - info.dt;
    telemetry_->Publish(time, now);
    Request request = ReadRequest(has_heartbeat);
    if (!has_heartbeat) {
      speed_loops_->Restart();
    } else if (const auto& demand = speed_loops_->Update(time, now, *state_)) {
      request.torques = demand->torques;
      request.brakes.fill(std::max(request.brakes[0], demand->brakes[0]));
    }
    plant_->Apply(Step(plant_->model, plant_->ground, now, request, *state_, dt), request.drives);
    if (is_moved) state_->ForgetLastSpeeds();
    // AckermannSteering has no timeout of its own.
    if (settings_.is_ideal && !has_heartbeat) {
      for (JointHandle& wheel : plant_->wheels) wheel.CommandSpeed(0);
    }
    WarnOnLeavingTerrain(now.chassis);
  }

  void Reset(const gazebo::UpdateInfo&, Ecm& ecm) override {
    if (plant_) CreatePlant(ecm);
  }

 private:
  /// The brake message is a heartbeat. After this simulated time (s) with none, the vehicle stops.
  static constexpr double kHeartbeatTimeout = 0.5;

  void CreatePlant(Ecm& ecm) {
    plant_.emplace(ecm, gazebo::Model(model_), plant_settings_);
    for (JointHandle& joint : plant_->wheels) joint.MeasureLoad();
    for (JointHandle& joint : plant_->steering) joint.MeasureLoad();
  }

  void OnBrake(const msgs::Double& message) {
    if (!std::isfinite(message.data())) return;
    brake_ = std::clamp(message.data(), 0.0, 1.0);
    has_new_heartbeat_ = true;
  }

  void OnReset(const msgs::StringMsg&) { is_reset_ = true; }

  /// With no heartbeat, the request has no torque and the full brake.
  Request ReadRequest(bool has_heartbeat) const {
    Request request;
    request.drives = !settings_.is_ideal;
    for (int i = 0; i < 2; ++i) {
      request.steering_rates[i] =
          settings_.steering_scale * plant_->steering[i].Commanded<components::JointVelocityCmd>();
    }
    if (!has_heartbeat) return request;
    for (int i = 0; i < 4; ++i) {
      request.torques[i] = plant_->wheels[i].Commanded<components::JointForceCmd>();
    }
    request.brakes.fill(brake_);
    request.traction_control = settings_.traction_control;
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
  PlantSettings plant_settings_;
  RosSettings settings_;
  std::optional<Plant> plant_;
  std::optional<VehicleState> state_;
  std::optional<Telemetry> telemetry_;
  std::optional<WheelSpeedLoops> speed_loops_;
  bool on_terrain_ = true;
  double heartbeat_age_ = kHeartbeatTimeout;
  std::atomic<double> brake_ = 1;
  std::atomic<bool> has_new_heartbeat_ = false, is_reset_ = false;
  // This is last, so that its callbacks end before the other members are destroyed.
  transport::Node node_;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::VehicleSystem, panter::gazebo::System,
                  panter::VehicleSystem::ISystemConfigure, panter::VehicleSystem::ISystemPreUpdate,
                  panter::ISystemReset)
