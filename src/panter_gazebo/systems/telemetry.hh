// Publishes the joint states, the hubs' wrenches, the ground truth, the battery's state and the
// motors' temperatures as Gazebo topics, for the ROS bridge.
#pragma once

#include "adapter/plant.hh"

namespace panter {

using namespace std::chrono_literals;

class Telemetry {
 public:
  /// The plant must measure the loads of its wheel and steering joints.
  Telemetry(transport::Node& node, const Plant& plant, const VehicleState& state,
            const ModelNames& names, const RosSettings& settings)
      : plant_(plant), state_(state), names_(names), settings_(settings) {
    const std::string& prefix = settings.topic_prefix;
    for (const std::string& name : settings.wheel_names) {
      hubs_.push_back(node.Advertise<msgs::Wrench>(prefix + "/" + name + "/wrench"));
    }
    for (const std::string& joint : names_.wheel_joints) {
      RelayAt100Hz(node, settings.sensor_prefix + "/" + joint,
                   prefix + "/" + joint + "/sensor/force_torque_sensor/force_torque");
    }
    joints_ = node.Advertise<msgs::Model>(prefix + "/joint_states");
    course_ = node.Advertise<msgs::Twist>(prefix + "/course");
    ground_truth_ = node.Advertise<msgs::Odometry>(prefix + "/ground_truth");
    // With no motor model there is no true value to give.
    if (settings_.is_ideal) return;
    battery_ = node.Advertise<msgs::BatteryState>(prefix + "/battery");
    temperatures_ = node.Advertise<msgs::Quaternion>(prefix + "/motor_temperatures");
  }

  /// Call this before the plant's step, with the time and the kinematics at the step's start.
  void Publish(std::chrono::nanoseconds time, const Kinematics& now) {
    time_ = time;
    if (time % 10ms == 0ns) {
      PublishCourse(now.chassis);
      PublishJoints();
      PublishHubWrenches(now);
    }
    if (time % 20ms == 0ns) PublishGroundTruth(now.chassis);
    if (time % 100ms == 0ns && battery_) {
      PublishBattery();
      PublishTemperatures();
    }
  }

 private:
  /// A Fortress sensor runs at every step until it has made up for all the readings that it missed
  /// since time zero, before its spawn included. This passes on only those that are due.
  static void RelayAt100Hz(transport::Node& node, const std::string& from, const std::string& to) {
    auto publisher = node.Advertise<msgs::Wrench>(to);
    std::function<void(const msgs::Wrench&)> relay = [publisher](const auto& wrench) mutable {
      if (msgs::Convert(wrench.header().stamp()) % 10ms == 0ns) publisher.Publish(wrench);
    };
    node.Subscribe(from, relay);
  }

  static void AddEntry(msgs::Header* header, const std::string& key, const std::string& value) {
    auto* entry = header->add_data();
    entry->set_key(key);
    entry->add_value(value);
  }

  template <typename Message>
  Message Stamped(const std::string& frame) const {
    Message message;
    *message.mutable_header()->mutable_stamp() = msgs::Convert(time_);
    AddEntry(message.mutable_header(), "frame_id", frame);
    return message;
  }

  void PublishJoints() {
    auto message = Stamped<msgs::Model>("");
    const auto add = [&](const std::string& name, const Joint& state, double effort) {
      msgs::Joint* joint = message.add_joint();
      joint->set_name(name);
      joint->mutable_axis1()->set_position(state.position);
      joint->mutable_axis1()->set_velocity(state.speed);
      joint->mutable_axis1()->set_force(effort);
    };
    for (int i = 0; i < 4; ++i) {
      const Joint wheel = plant_.wheels[i].Read();
      // With no motor model, the torque is whatever the engine needed to hold the speed.
      add(names_.wheel_joints[i], wheel,
          settings_.is_ideal ? wheel.load.torque.y() : state_.driveline.torque[i]);
    }
    for (int i = 0; i < 2; ++i) {
      const Joint steering = plant_.steering[i].Read();
      add(names_.steering_joints[i], steering, steering.load.torque.z());
    }
    const Forces& forces = plant_.forces;
    for (int i = 0; i < 4; ++i) {
      add(names_.strut_joints[i], plant_.struts[i].Read(), forces.struts[i] - forces.jacking[i]);
    }
    joints_.Publish(message);
  }

  /// A force-torque sensor in the parent's frame cannot give this: the engine reports the load in
  /// the axes that the wheel had a step ago, so the sensor's reading is rotated by one step's spin.
  void PublishHubWrenches(const Kinematics& now) {
    const Wrenches wrenches = state_.wheels.LoadOnKnuckle(now.wheel_loads);
    for (int i = 0; i < 4; ++i) {
      const Wrench wrench = Lane(wrenches, i);
      auto message = Stamped<msgs::Wrench>(settings_.hub_frames[i]);
      Set(message.mutable_force(), wrench.force);
      Set(message.mutable_torque(), wrench.torque);
      hubs_[i].Publish(message);
    }
  }

  /// The drive node's controllers use this speed and yaw rate.
  void PublishCourse(const Motion& body) {
    msgs::Twist message;
    message.mutable_linear()->set_x(body.velocity.dot(body.rotation.col(0)));
    message.mutable_angular()->set_z(body.angular_velocity.dot(body.rotation.col(2)));
    course_.Publish(message);
  }

  void PublishGroundTruth(const Motion& body) {
    auto message = Stamped<msgs::Odometry>(settings_.world_frame);
    AddEntry(message.mutable_header(), "child_frame_id", settings_.footprint_frame);
    Set(message.mutable_pose()->mutable_position(), body.position);
    msgs::Set(message.mutable_pose()->mutable_orientation(),
              convert(Eigen::Quaterniond(body.rotation)));
    Set(message.mutable_twist()->mutable_linear(), body.rotation.transpose() * body.velocity);
    Set(message.mutable_twist()->mutable_angular(),
        body.rotation.transpose() * body.angular_velocity);
    ground_truth_.Publish(message);
  }

  /// This uses the units and signs of sensor_msgs/BatteryState, since the bridge converts nothing.
  void PublishBattery() {
    const Battery& battery = plant_.model.battery;
    const double power = state_.battery.power;
    const double state_of_charge = battery.StateOfCharge(state_.battery);
    auto message = Stamped<msgs::BatteryState>(settings_.base_frame);
    message.set_voltage(state_.battery.voltage);
    message.set_current(-state_.battery.current);
    message.set_charge(state_of_charge * battery.ampere_hours);
    message.set_capacity(battery.ampere_hours);
    message.set_percentage(state_of_charge);
    message.set_power_supply_status(state_of_charge >= 1 ? msgs::BatteryState::FULL
                                    : power < 0          ? msgs::BatteryState::CHARGING
                                                         : msgs::BatteryState::DISCHARGING);
    battery_.Publish(message);
  }

  /// The bridge has no standard message for an array, so a quaternion carries the four numbers.
  void PublishTemperatures() {
    const Lanes& temperature = state_.driveline.motor.temperature;
    msgs::Quaternion message;
    message.set_x(temperature[0]);
    message.set_y(temperature[1]);
    message.set_z(temperature[2]);
    message.set_w(temperature[3]);
    temperatures_.Publish(message);
  }

  const Plant& plant_;
  const VehicleState& state_;
  const ModelNames& names_;
  const RosSettings& settings_;
  std::chrono::nanoseconds time_{};
  std::vector<transport::Node::Publisher> hubs_;
  transport::Node::Publisher joints_, course_, ground_truth_, battery_, temperatures_;
};

}  // namespace panter
