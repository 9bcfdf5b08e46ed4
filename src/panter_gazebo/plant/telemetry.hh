// What the plant tells the ROS bridge: joint states, hub wrenches, ground truth and the battery.
#pragma once

#include <chrono>
#include <ignition/transport/Node.hh>
#include <string>
#include <vector>

#include "plant/plant.hh"

namespace panter {

class Telemetry {
 public:
  Telemetry(ignition::transport::Node& node, const Figures& figures, Plant& plant);

  /// Call before the plant's step, with the time of the state that the step starts from.
  void Publish(std::chrono::nanoseconds time);

 private:
  void PublishJoints(std::chrono::nanoseconds time);
  void PublishHubWrenches(std::chrono::nanoseconds time);
  void PublishCourse();
  void PublishGroundTruth(std::chrono::nanoseconds time);
  void PublishBattery(std::chrono::nanoseconds time);

  const Plant& plant_;
  bool ideal_;
  std::string frame_prefix_, world_frame_;
  std::vector<std::string> hub_frames_, wheel_joints_, steering_joints_, strut_joints_;
  double voltage_, capacity_;
  std::vector<ignition::transport::Node::Publisher> hubs_;
  ignition::transport::Node::Publisher joints_, course_, ground_truth_, battery_;
};

}  // namespace panter
