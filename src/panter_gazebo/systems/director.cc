// The Gazebo system behind the simulation_interfaces services: it reads, places, removes and resets
// models, and pauses and steps the world. It also carries out Gazebo's own reset.
//
// A request is a line of words, and its reply is another. Each begins with the same number.
//
//   N state                  N ok paused|playing
//   N pause | play | step K  N ok
//   N get NAME               N ok SECONDS, the place, the quaternion and the two velocities
//   N set 13 NUMBERS NAME    the same, once it is there
//   N list                   N ok, and each model's name after a tab
//   N remove NAME            N ok, once it is gone
//   N reset STATE SPAWNED    N ok. Each scope is 1 or 0.
#include <deque>
#include <iomanip>
#include <mutex>
#include <optional>

#include "adapter/handles.hh"

namespace panter {

class Director : public gazebo::System,
                 public gazebo::ISystemConfigure,
                 public gazebo::ISystemPreUpdate {
 public:
  void Configure(const Entity& world, const std::shared_ptr<const sdf::Element>&, Ecm& ecm,
                 gazebo::EventManager&) override {
    world_ = world;
    control_ = transport::TopicUtils::AsValidTopic(
        "/world/" + ecm.Component<components::Name>(world)->Data() + "/control");
    replies_ = node_.Advertise<msgs::StringMsg>("/panter/director/replies");
    resets_ = node_.Advertise<msgs::StringMsg>("/panter/resets");
    rewinds_ = node_.Advertise<msgs::StringMsg>("/panter/director/rewinds");
    clock_ = node_.Advertise<msgs::Clock>("/panter/clock");
    node_.Subscribe("/panter/director/requests", &Director::OnRequest, this);
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    NoteStarts(ecm);
    // Left in place, these would hold each model at that velocity.
    for (const Entity model : std::exchange(pushed_, {})) {
      ecm.RemoveComponent<components::LinearVelocityCmd>(model);
      ecm.RemoveComponent<components::AngularVelocityCmd>(model);
    }
    if (UndoRewind(info)) {
      Reset(true, true, ecm);
      rewinds_.Publish(msgs::StringMsg());
    }
    PublishClock(info);
    if (!finish_) Begin(info, ecm);
    if (!finish_ || ++updates_ < kUpdatesToTakeEffect) return;
    if (const auto reply = finish_(info, ecm)) {
      msgs::StringMsg message;
      message.set_data(number_ + " " + *reply);
      replies_.Publish(message);
      finish_ = nullptr;
    }
  }

 private:
  /// The physics system keeps a new pose for two updates.
  static constexpr int kUpdatesToTakeEffect = 3;
  using Reply = std::optional<std::string>;
  using Finish = std::function<Reply(const gazebo::UpdateInfo&, Ecm&)>;

  struct Start {
    math::Pose3d pose;
    bool was_spawned;
  };

  void OnRequest(const msgs::StringMsg& message) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(message.data());
  }

  /// Fortress's own reset only sets the time back to zero. Its sensors and gz_ros2_control would
  /// then stop until the old time came again, and the physics would take one large negative step.
  /// `info` is the server's own clock, so this makes that update an ordinary step. It must run
  /// before any other system uses the time. Returns whether the time had been set back.
  bool UndoRewind(const gazebo::UpdateInfo& info) {
    const bool is_rewound = info.dt.count() < 0;
    if (is_rewound) {
      auto& clock = const_cast<gazebo::UpdateInfo&>(info);
      clock.dt = info.paused ? step_.zero() : step_;
      clock.simTime = last_update_.simTime + clock.dt;
      clock.iterations = last_update_.iterations + !info.paused;
    }
    if (!info.paused) step_ = info.dt;
    last_update_ = info;
    return is_rewound;
  }

  /// ROS gets this clock, because Gazebo's own topic shows zero for one update after its reset.
  void PublishClock(const gazebo::UpdateInfo& info) {
    msgs::Clock message;
    *message.mutable_sim() = msgs::Convert(info.simTime);
    clock_.Publish(message);
  }

  void NoteStarts(const Ecm& ecm) {
    if (!ecm.HasNewEntities() && has_begun_) return;
    for (const Entity model : ecm.ChildrenByComponents(world_, components::Model())) {
      starts_.try_emplace(model, Start{gazebo::worldPose(model, ecm), has_begun_});
    }
    has_begun_ = true;
  }

  void Begin(const gazebo::UpdateInfo& now, Ecm& ecm) {
    std::unique_lock lock(mutex_);
    if (requests_.empty()) return;
    std::istringstream words(requests_.front());
    requests_.pop_front();
    lock.unlock();
    words.imbue(std::locale::classic());
    std::string verb;
    words >> number_ >> verb;
    updates_ = 0;
    if (verb == "get" || verb == "set") {
      finish_ = Locate(words, verb == "set", ecm);
    } else if (verb == "list") {
      finish_ = Saying("ok" + ModelNames(ecm));
    } else if (verb == "remove") {
      finish_ = Remove(NamedModel(words, ecm), ecm);
    } else if (verb == "reset") {
      bool state = false, spawned = false;
      words >> state >> spawned;
      Reset(state, spawned, ecm);
      finish_ = Saying("ok");
    } else if (verb == "pause" || verb == "play" || verb == "step") {
      std::uint32_t steps = 0;
      words >> steps;
      finish_ = Control(verb != "play", steps, now);
    } else {
      finish_ = Saying(now.paused ? "ok paused" : "ok playing");
    }
  }

  static Finish Saying(const std::string& reply) {
    return [reply](const auto&, auto&) { return reply; };
  }

  Finish Control(bool pause, std::uint32_t steps, const gazebo::UpdateInfo& now) {
    if (steps > 0 && !now.paused) return Saying("playing");
    msgs::WorldControl request;
    request.set_pause(pause);
    request.set_multi_step(steps);
    node_.Request(control_, request, +[](const msgs::Boolean&, const bool) {});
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

  Finish Remove(Entity model, Ecm& ecm) {
    if (model == gazebo::kNullEntity) return Saying("unknown");
    const bool was_spawned = !starts_.count(model) || starts_.at(model).was_spawned;
    if (gazebo::Model(model).Static(ecm) && !was_spawned) return Saying("fixed");
    ecm.RequestRemoveEntity(model);
    return Saying("ok");
  }

  Finish Locate(std::istream& words, bool moves, Ecm& ecm) {
    std::array<double, 13> v{};
    for (std::size_t i = 0; moves && i < v.size(); ++i) words >> v[i];
    const Entity model = NamedModel(words, ecm);
    if (model == gazebo::kNullEntity) return Saying("unknown");
    const Entity link = gazebo::Model(model).CanonicalLink(ecm);
    const bool is_fixed = gazebo::Model(model).Static(ecm) || link == gazebo::kNullEntity;
    if (moves && is_fixed) return Saying("fixed");
    if (moves) {
      Place(model, {{v[0], v[1], v[2]}, {v[6], v[3], v[4], v[5]}}, {v[7], v[8], v[9]},
            {v[10], v[11], v[12]}, ecm);
    }
    if (!is_fixed) probes_.try_emplace(model, ecm, link);
    return [this, model, is_fixed](const gazebo::UpdateInfo& info, Ecm& later) -> Reply {
      if (!later.HasEntity(model)) return "unknown";
      const math::Pose3d pose = gazebo::worldPose(model, later);
      const Motion motion = is_fixed ? Motion() : probes_.at(model).Read();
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

  /// The velocities are in the world's axes.
  void Place(Entity model, const math::Pose3d& pose, const math::Vector3d& linear,
             const math::Vector3d& angular, Ecm& ecm) {
    gazebo::Model(model).SetWorldPoseCmd(ecm, pose);
    const math::Quaterniond to_own = pose.Rot().Inverse();
    ecm.SetComponentData<components::LinearVelocityCmd>(model, to_own * linear);
    ecm.SetComponentData<components::AngularVelocityCmd>(model, to_own * angular);
    pushed_.push_back(model);
    for (const Entity joint : gazebo::Model(model).Joints(ecm)) {
      if (ecm.Component<components::JointAxis>(joint)) {
        ecm.SetComponentData<components::JointVelocityReset>(joint, {0.0});
      }
    }
  }

  void Reset(bool state, bool spawned, Ecm& ecm) {
    for (const auto& [entity, start] : starts_) {
      if (!ecm.HasEntity(entity)) continue;
      gazebo::Model model(entity);
      // Every vehicle is spawned, the launch's own too, and a reset must leave it to drive.
      const bool is_vehicle = model.LinkByName(ecm, "base_footprint") != gazebo::kNullEntity;
      if (spawned && start.was_spawned && !is_vehicle) {
        ecm.RequestRemoveEntity(entity);
      } else if (state && !model.Static(ecm)) {
        Place(entity, start.pose, {}, {}, ecm);
        for (const Entity joint : model.Joints(ecm)) {
          // A wheel keeps its angle, as its encoder would.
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
  std::string control_, number_;
  std::map<Entity, Start> starts_;
  std::map<Entity, Probe> probes_;
  std::vector<Entity> pushed_;
  Finish finish_;
  gazebo::UpdateInfo last_update_;
  std::chrono::steady_clock::duration step_{};
  int updates_ = 0;
  bool has_begun_ = false;
  std::mutex mutex_;
  std::deque<std::string> requests_;
  transport::Node::Publisher replies_, resets_, rewinds_, clock_;
  // Last, so that its callbacks end before the rest goes.
  transport::Node node_;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::Director, panter::gazebo::System, panter::Director::ISystemConfigure,
                  panter::Director::ISystemPreUpdate)
