// The Gazebo system of the ROS simulation. It follows gz_ros2_control in the model, takes the
// efforts and steering rates written there as requests, and leaves what the vehicle can give.
#include <ignition/msgs/double.pb.h>

#include <atomic>
#include <ignition/common/Console.hh>
#include <ignition/gazebo/System.hh>
#include <ignition/math/Rand.hh>
#include <ignition/plugin/Register.hh>
#include <ignition/transport/Node.hh>
#include <optional>

#include "plant/plant.hh"
#include "plant/telemetry.hh"

namespace panter {

namespace gazebo = ignition::gazebo;

class VehicleSystem : public gazebo::System,
                      public gazebo::ISystemConfigure,
                      public gazebo::ISystemPreUpdate {
 public:
  void Configure(const Entity& model, const std::shared_ptr<const sdf::Element>& sdf, Ecm&,
                 gazebo::EventManager&) override {
    std::map<std::string, std::string> values;
    for (auto item = sdf->FindElement("figure"); item; item = item->GetNextElement("figure")) {
      values[item->Get<std::string>("name")] = item->Get<std::string>();
    }
    model_ = model;
    figures_.emplace(values);
    ideal_ = figures_->Number("ideal") != 0;
    traction_control_ = figures_->Number("traction_control") != 0;
    steering_scale_ = figures_->Number("steering_scale");
    // The rendering sensors draw their noise from this, and Fortress has no option for it.
    ignition::math::Rand::Seed(figures_->Number("seed"));
    node_.Subscribe(figures_->Text("topic_prefix") + "/brake", &VehicleSystem::OnBrake, this);
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    // Fortress keeps a system running after its model has been removed.
    if (info.paused || !ecm.HasEntity(model_)) return;
    // A spawned model gets its pose only after Configure.
    if (!plant_) {
      plant_.emplace(ecm, model_, *figures_);
      telemetry_.emplace(node_, *figures_, *plant_);
    }
    const double dt = std::chrono::duration<double>(info.dt).count();
    silence_ = heard_.exchange(false) ? 0 : silence_ + dt;
    const bool alive = silence_ < kHeartbeatTimeout;

    telemetry_->Publish(info.simTime - info.dt);
    plant_->Carry(dt);
    if (!ideal_) {
      plant_->Drive(Requested(alive), dt);
    } else if (!alive) {
      // AckermannSteering has no timeout of its own.
      for (Wheel& wheel : plant_->wheels) wheel.Joint().CommandSpeed(0);
    }
    WarnOnLeavingTerrain();
  }

 private:
  /// Seconds of simulated time without a brake message after which the vehicle stops.
  static constexpr double kHeartbeatTimeout = 0.5;

  static double FiniteOrZero(double value) { return std::isfinite(value) ? value : 0; }

  void OnBrake(const ignition::msgs::Double& message) {
    if (!std::isfinite(message.data())) return;
    brake_ = std::clamp(message.data(), 0.0, 1.0);
    heard_ = true;
  }

  Request Requested(bool alive) const {
    Request request;
    for (int i = 0; i < 2; ++i) {
      request.steering_rates[i] =
          steering_scale_ * FiniteOrZero(plant_->steering_joints[i].CommandedSpeed());
    }
    if (!alive) return request;
    for (int i = 0; i < 4; ++i) {
      request.torques[i] = FiniteOrZero(plant_->wheels[i].Joint().CommandedForce());
    }
    request.brake = brake_;
    request.traction_control = traction_control_;
    return request;
  }

  void WarnOnLeavingTerrain() {
    const bool was_on_terrain = std::exchange(on_terrain_, plant_->IsOnTerrain());
    if (on_terrain_ || !was_on_terrain) return;
    const Eigen::Vector3d place = plant_->probe.Read().position;
    ignerr << "Panter has left the terrain at x = " << place.x() << " m, y = " << place.y()
           << " m. Drive back, or launch again." << std::endl;
  }

  Entity model_ = gazebo::kNullEntity;
  std::optional<Figures> figures_;
  std::optional<Plant> plant_;
  std::optional<Telemetry> telemetry_;
  bool ideal_ = false, traction_control_ = false, on_terrain_ = true;
  double steering_scale_ = 1, silence_ = kHeartbeatTimeout;
  std::atomic<double> brake_ = 1;
  std::atomic<bool> heard_ = false;
  // Last, so that its callbacks end before the rest goes.
  ignition::transport::Node node_;
};

}  // namespace panter

IGNITION_ADD_PLUGIN(panter::VehicleSystem, ignition::gazebo::System,
                    panter::VehicleSystem::ISystemConfigure,
                    panter::VehicleSystem::ISystemPreUpdate)
