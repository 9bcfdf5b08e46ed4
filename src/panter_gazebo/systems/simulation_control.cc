// The Gazebo system behind the simulation_interfaces services: it reads, places, removes and resets
// models, and pauses and steps the world. It also resets in place of Gazebo: see undo_reset.cc.
//
// A request and its reply are each one line of text, and begin with the same number N.
//
//   Request                  Reply
//   N state                  N ok paused|playing
//   N pause | play | step K  N ok
//   N get NAME               N ok TIME, and 13 numbers: position, quaternion (x, y, z, w), linear
//                            velocity and angular velocity
//   N set 13 NUMBERS NAME    the same as for get, after the model has moved
//   N list                   N ok, and each model's name after a tab
//   N remove NAME            N ok, after the model has been removed
//   N reset STATE SPAWNED    N ok. STATE resets the poses, and SPAWNED removes spawned models.
//                            Each is 1 or 0.
//
// In place of "ok", "unknown" says that no model has that name, and "fixed" that it is static.
#include <deque>
#include <iomanip>
#include <mutex>
#include <optional>

#include "adapter/handles.hh"

namespace panter {

class SimulationControl : public gazebo::System,
                          public gazebo::ISystemConfigure,
                          public gazebo::ISystemPreUpdate,
                          public ISystemReset {
 public:
  void Configure(const Entity& world, const std::shared_ptr<const sdf::Element>&, Ecm& ecm,
                 gazebo::EventManager& events) override {
    world_ = world;
    on_reset_ = events.Connect<ResetRequested>([this] { is_reset_requested_ = true; });
    control_service_ = transport::TopicUtils::AsValidTopic(
        "/world/" + ecm.Component<components::Name>(world)->Data() + "/control");
    replies_ = node_.Advertise<msgs::StringMsg>("/panter/control/replies");
    resets_ = node_.Advertise<msgs::StringMsg>("/panter/resets");
    gazebo_resets_ = node_.Advertise<msgs::StringMsg>("/panter/control/gazebo_resets");
    clock_ = node_.Advertise<msgs::Clock>("/panter/clock");
    node_.Subscribe("/panter/control/requests", &SimulationControl::OnRequest, this);
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    RecordInitialStates(ecm);
    // A velocity command acts at every step until it is removed.
    for (const Entity model : std::exchange(models_with_velocity_command_, {})) {
      ecm.RemoveComponent<components::LinearVelocityCmd>(model);
      ecm.RemoveComponent<components::AngularVelocityCmd>(model);
    }
    if (std::exchange(is_reset_requested_, false)) {
      ResetModels(true, true, ecm);
      gazebo_resets_.Publish(msgs::StringMsg());
    }
    PublishClock(info);
    if (!pending_reply_) StartNextRequest(info, ecm);
    if (!pending_reply_ || ++updates_since_request_ < kUpdatesToTakeEffect) return;
    if (const auto reply = pending_reply_(info, ecm)) {
      msgs::StringMsg message;
      message.set_data(request_number_ + " " + *reply);
      replies_.Publish(message);
      pending_reply_ = nullptr;
    }
  }

  /// The initial states must outlive Harmonic's reset.
  void Reset(const gazebo::UpdateInfo&, Ecm&) override {}

 private:
  /// The physics system holds a commanded pose for two updates, so a reply waits for the third.
  static constexpr int kUpdatesToTakeEffect = 3;
  using Reply = std::optional<std::string>;
  /// It returns the reply when the request has taken effect, and nothing before that.
  using PendingReply = std::function<Reply(const gazebo::UpdateInfo&, Ecm&)>;

  struct InitialState {
    math::Pose3d pose;
    bool was_spawned;
  };

  void OnRequest(const msgs::StringMsg& message) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(message.data());
  }

  /// ROS gets this clock, because Gazebo's own topic shows zero for one update after its reset.
  void PublishClock(const gazebo::UpdateInfo& info) {
    msgs::Clock message;
    *message.mutable_sim() = msgs::Convert(info.simTime);
    clock_.Publish(message);
  }

  void RecordInitialStates(const Ecm& ecm) {
    if (!ecm.HasNewEntities() && has_updated_) return;
    for (const Entity model : ecm.ChildrenByComponents(world_, components::Model())) {
      initial_states_.try_emplace(model, InitialState{gazebo::worldPose(model, ecm), has_updated_});
    }
    has_updated_ = true;
  }

  void StartNextRequest(const gazebo::UpdateInfo& now, Ecm& ecm) {
    std::unique_lock lock(mutex_);
    if (requests_.empty()) return;
    std::istringstream words(requests_.front());
    requests_.pop_front();
    lock.unlock();
    words.imbue(std::locale::classic());
    std::string command;
    words >> request_number_ >> command;
    updates_since_request_ = 0;
    if (command == "get" || command == "set") {
      pending_reply_ = GetOrSetState(words, command == "set", ecm);
    } else if (command == "list") {
      pending_reply_ = FixedReply("ok" + ModelNames(ecm));
    } else if (command == "remove") {
      pending_reply_ = Remove(NamedModel(words, ecm), ecm);
    } else if (command == "reset") {
      bool state = false, spawned = false;
      words >> state >> spawned;
      ResetModels(state, spawned, ecm);
      pending_reply_ = FixedReply("ok");
    } else if (command == "pause" || command == "play" || command == "step") {
      std::uint32_t steps = 0;
      words >> steps;
      pending_reply_ = PauseOrStep(command != "play", steps, now);
    } else {
      pending_reply_ = FixedReply(now.paused ? "ok paused" : "ok playing");
    }
  }

  static PendingReply FixedReply(const std::string& reply) {
    return [reply](const auto&, auto&) { return reply; };
  }

  PendingReply PauseOrStep(bool pause, std::uint32_t steps, const gazebo::UpdateInfo& now) {
    if (steps > 0 && !now.paused) return FixedReply("playing");
    msgs::WorldControl request;
    request.set_pause(pause);
    request.set_multi_step(steps);
    node_.Request(control_service_, request, +[](const msgs::Boolean&, const bool) {});
    const auto last = steps > 0 ? now.iterations + steps : 0;
    return [pause, last](const gazebo::UpdateInfo& info, Ecm&) {
      return info.paused == pause && info.iterations >= last ? Reply("ok") : std::nullopt;
    };
  }

  /// Returns the model whose name is the rest of the line.
  Entity NamedModel(std::istream& words, const Ecm& ecm) const {
    std::string name;
    std::getline(words >> std::ws, name);
    return ecm.EntityByComponents(components::ParentEntity(world_), components::Model(),
                                  components::Name(name));
  }

  std::string ModelNames(const Ecm& ecm) const {
    std::string names;
    for (const Entity model : ecm.ChildrenByComponents(world_, components::Model())) {
      names += "\t" + gazebo::Model(model).Name(ecm);
    }
    return names;
  }

  PendingReply Remove(Entity model, Ecm& ecm) {
    if (model == gazebo::kNullEntity) return FixedReply("unknown");
    const bool was_spawned = !initial_states_.count(model) || initial_states_.at(model).was_spawned;
    if (gazebo::Model(model).Static(ecm) && !was_spawned) return FixedReply("fixed");
    ecm.RequestRemoveEntity(model);
    return FixedReply("ok");
  }

  PendingReply GetOrSetState(std::istream& words, bool is_set_request, Ecm& ecm) {
    std::array<double, 13> v{};
    for (std::size_t i = 0; is_set_request && i < v.size(); ++i) words >> v[i];
    const Entity model = NamedModel(words, ecm);
    if (model == gazebo::kNullEntity) return FixedReply("unknown");
    const Entity link = gazebo::Model(model).CanonicalLink(ecm);
    const bool is_fixed = gazebo::Model(model).Static(ecm) || link == gazebo::kNullEntity;
    if (is_set_request && is_fixed) return FixedReply("fixed");
    if (is_set_request) {
      SetState(model, {{v[0], v[1], v[2]}, {v[6], v[3], v[4], v[5]}}, {v[7], v[8], v[9]},
               {v[10], v[11], v[12]}, ecm);
    }
    if (!is_fixed) Probe::Attach(ecm, link);
    return [model, link, is_fixed](const gazebo::UpdateInfo& info, Ecm& later) -> Reply {
      if (!later.HasEntity(model)) return "unknown";
      const math::Pose3d pose = gazebo::worldPose(model, later);
      const Motion motion = is_fixed ? Motion() : Probe(later, link).Read();
      std::ostringstream reply;
      reply.imbue(std::locale::classic());
      reply << std::setprecision(15) << "ok "
            << std::chrono::duration<double>(info.simTime - info.dt).count() << " "
            << convert(pose.Pos()).transpose() << " " << convert(pose.Rot()).coeffs().transpose()
            << " " << motion.VelocityAt(convert(pose.Pos()) - motion.position).transpose() << " "
            << motion.angular_velocity.transpose();
      return reply.str();
    };
  }

  /// Sets a model's pose and velocities, which are in the world's axes, and stops its joints.
  void SetState(Entity model, const math::Pose3d& pose, const math::Vector3d& linear,
                const math::Vector3d& angular, Ecm& ecm) {
    gazebo::Model(model).SetWorldPoseCmd(ecm, pose);
    const math::Quaterniond world_to_model = pose.Rot().Inverse();
    ecm.SetComponentData<components::LinearVelocityCmd>(model, world_to_model * linear);
    ecm.SetComponentData<components::AngularVelocityCmd>(model, world_to_model * angular);
    models_with_velocity_command_.push_back(model);
    for (const Entity joint : gazebo::Model(model).Joints(ecm)) {
      if (ecm.Component<components::JointAxis>(joint)) {
        ecm.SetComponentData<components::JointVelocityReset>(joint, {0.0});
      }
    }
  }

  void ResetModels(bool state, bool spawned, Ecm& ecm) {
    for (const auto& [entity, start] : initial_states_) {
      if (!ecm.HasEntity(entity)) continue;
      gazebo::Model model(entity);
      // A vehicle always counts as spawned, but a reset must keep it.
      const bool is_vehicle = model.LinkByName(ecm, "base_footprint") != gazebo::kNullEntity;
      if (spawned && start.was_spawned && !is_vehicle) {
        ecm.RequestRemoveEntity(entity);
      } else if (state && !model.Static(ecm)) {
        SetState(entity, start.pose, {}, {}, ecm);
        for (const Entity joint : model.Joints(ecm)) {
          // A wheel, whose joint has no limit, keeps its angle so that its encoder shows no jump.
          const auto* axis = ecm.Component<components::JointAxis>(joint);
          if (axis && !(is_vehicle && axis->Data().Upper() > 1e3)) {
            ecm.SetComponentData<components::JointPositionReset>(joint, {0.0});
          }
        }
      }
    }
    if (state) resets_.Publish(msgs::StringMsg());
  }

  Entity world_ = gazebo::kNullEntity;
  std::string control_service_, request_number_;
  std::map<Entity, InitialState> initial_states_;
  std::vector<Entity> models_with_velocity_command_;
  PendingReply pending_reply_;
  common::ConnectionPtr on_reset_;
  int updates_since_request_ = 0;
  bool has_updated_ = false, is_reset_requested_ = false;
  std::mutex mutex_;
  std::deque<std::string> requests_;
  transport::Node::Publisher replies_, resets_, gazebo_resets_, clock_;
  // This member is last, so that it is destroyed first and no callback uses a destroyed member.
  transport::Node node_;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::SimulationControl, panter::gazebo::System,
                  panter::SimulationControl::ISystemConfigure,
                  panter::SimulationControl::ISystemPreUpdate, panter::ISystemReset)
