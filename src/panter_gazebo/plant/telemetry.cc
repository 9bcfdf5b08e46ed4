#include "plant/telemetry.hh"

#include <ignition/msgs/battery_state.pb.h>
#include <ignition/msgs/model.pb.h>
#include <ignition/msgs/odometry.pb.h>
#include <ignition/msgs/twist.pb.h>
#include <ignition/msgs/wrench.pb.h>

#include <ignition/gazebo/Conversions.hh>
#include <ignition/math/eigen3/Conversions.hh>
#include <ignition/msgs/Utility.hh>

namespace panter {
namespace {

namespace msgs = ignition::msgs;
using namespace std::chrono_literals;

void Set(msgs::Vector3d* message, const Eigen::Vector3d& vector) {
  msgs::Set(message, ignition::math::eigen3::convert(vector));
}

void AddEntry(msgs::Header* header, const std::string& key, const std::string& value) {
  auto* entry = header->add_data();
  entry->set_key(key);
  entry->add_value(value);
}

template <typename Message>
Message Stamped(std::chrono::nanoseconds time, const std::string& frame) {
  Message message;
  *message.mutable_header()->mutable_stamp() = msgs::Convert(time);
  AddEntry(message.mutable_header(), "frame_id", frame);
  return message;
}

/// A Fortress sensor runs at every step until it has made up for all the readings that it missed
/// since time zero, before its spawn included. This passes on only those that are due.
void RelayAt100Hz(ignition::transport::Node& node, const std::string& sensor) {
  auto publisher = node.Advertise<msgs::Wrench>(sensor + "/force_torque");
  std::function<void(const msgs::Wrench&)> relay = [publisher](const msgs::Wrench& wrench) mutable {
    if (msgs::Convert(wrench.header().stamp()) % 10ms == 0ns) publisher.Publish(wrench);
  };
  node.Subscribe(sensor + "/unthrottled", relay);
}

}  // namespace

Telemetry::Telemetry(ignition::transport::Node& node, const Figures& figures, Plant& plant)
    : plant_(plant),
      ideal_(figures.Number("ideal") != 0),
      frame_prefix_(figures.Has("frame_prefix") ? figures.Text("frame_prefix") : ""),
      world_frame_(figures.Text("world_frame")),
      hub_frames_(figures.Words("hub_frames")),
      wheel_joints_(figures.Words("wheel_joints")),
      steering_joints_(figures.Words("steering_joints")),
      strut_joints_(figures.Words("strut_joints")),
      voltage_(figures.Number("battery_voltage")),
      capacity_(figures.Number("battery_capacity")) {
  const std::string& prefix = figures.Text("topic_prefix");
  for (const std::string& name : figures.Words("wheel_names")) {
    hubs_.push_back(node.Advertise<msgs::Wrench>(prefix + "/" + name + "/wrench"));
  }
  for (const std::string& joint : wheel_joints_) {
    RelayAt100Hz(node, prefix + "/" + joint + "/sensor/force_torque_sensor");
  }
  for (Wheel& wheel : plant.wheels) wheel.Joint().Instrument();
  for (JointHandle& joint : plant.steering_joints) joint.Instrument();
  joints_ = node.Advertise<msgs::Model>(prefix + "/joint_states");
  course_ = node.Advertise<msgs::Twist>(prefix + "/course");
  ground_truth_ = node.Advertise<msgs::Odometry>(prefix + "/ground_truth");
  // With no motor model there is no true figure to give.
  if (!ideal_) battery_ = node.Advertise<msgs::BatteryState>(prefix + "/battery");
}

void Telemetry::Publish(std::chrono::nanoseconds time) {
  if (time % 10ms == 0ns) {
    PublishCourse();
    PublishJoints(time);
    PublishHubWrenches(time);
  }
  if (time % 20ms == 0ns) PublishGroundTruth(time);
  if (time % 100ms == 0ns && battery_) PublishBattery(time);
}

void Telemetry::PublishJoints(std::chrono::nanoseconds time) {
  auto message = Stamped<msgs::Model>(time, "");
  const auto add = [&](const std::string& name, const JointHandle& handle, double effort) {
    msgs::Joint* joint = message.add_joint();
    joint->set_name(name);
    joint->mutable_axis1()->set_position(handle.Position());
    joint->mutable_axis1()->set_velocity(handle.Speed());
    joint->mutable_axis1()->set_force(effort);
  };
  for (std::size_t i = 0; i < wheel_joints_.size(); ++i) {
    const Wheel& wheel = plant_.wheels[i];
    // With no motor model, the torque is whatever the engine needed to hold the speed.
    add(wheel_joints_[i], wheel.Joint(),
        ideal_ ? wheel.Joint().Transmitted().torque.y() : wheel.Reading().motor_torque);
  }
  for (std::size_t i = 0; i < steering_joints_.size(); ++i) {
    const JointHandle& joint = plant_.steering_joints[i];
    add(steering_joints_[i], joint, joint.Transmitted().torque.z());
  }
  for (std::size_t i = 0; i < strut_joints_.size(); ++i) {
    add(strut_joints_[i], plant_.strut_joints[i], -plant_.strut_forces[i]);
  }
  joints_.Publish(message);
}

/// A force-torque sensor in the parent's frame cannot give this: the engine reports the load in the
/// axes that the wheel had a step ago, so the sensor's is turned by the angle spun since.
void Telemetry::PublishHubWrenches(std::chrono::nanoseconds time) {
  for (std::size_t i = 0; i < hubs_.size(); ++i) {
    const Wrench wrench = plant_.wheels[i].OnKnuckle();
    auto message = Stamped<msgs::Wrench>(time, frame_prefix_ + hub_frames_[i]);
    Set(message.mutable_force(), wrench.force);
    Set(message.mutable_torque(), wrench.torque);
    hubs_[i].Publish(message);
  }
}

/// For the drive node: the speed and the yaw rate.
void Telemetry::PublishCourse() {
  const Motion body = plant_.probe.Read();
  msgs::Twist message;
  message.mutable_linear()->set_x(body.velocity.dot(body.rotation.col(0)));
  message.mutable_angular()->set_z(body.angular_velocity.dot(body.rotation.col(2)));
  course_.Publish(message);
}

void Telemetry::PublishGroundTruth(std::chrono::nanoseconds time) {
  const Motion body = plant_.probe.Read();
  auto message = Stamped<msgs::Odometry>(time, world_frame_);
  AddEntry(message.mutable_header(), "child_frame_id", frame_prefix_ + "base_footprint");
  Set(message.mutable_pose()->mutable_position(), body.position);
  msgs::Set(message.mutable_pose()->mutable_orientation(),
            ignition::math::eigen3::convert(Eigen::Quaterniond(body.rotation)));
  Set(message.mutable_twist()->mutable_linear(), body.rotation.transpose() * body.velocity);
  Set(message.mutable_twist()->mutable_angular(),
      body.rotation.transpose() * body.angular_velocity);
  ground_truth_.Publish(message);
}

/// In the units and signs of sensor_msgs/BatteryState, since the bridge converts nothing.
void Telemetry::PublishBattery(std::chrono::nanoseconds time) {
  const double power = plant_.battery.Power(), share = plant_.battery.StateOfCharge();
  const double ampere_hours = capacity_ / voltage_ / 3600;
  auto message = Stamped<msgs::BatteryState>(time, frame_prefix_ + "base_link");
  message.set_voltage(voltage_);
  message.set_current(-power / voltage_);
  message.set_charge(share * ampere_hours);
  message.set_capacity(ampere_hours);
  message.set_percentage(share);
  message.set_power_supply_status(share >= 1  ? msgs::BatteryState::FULL
                                  : power < 0 ? msgs::BatteryState::CHARGING
                                              : msgs::BatteryState::DISCHARGING);
  battery_.Publish(message);
}

}  // namespace panter
