// The settings of a vehicle in Gazebo.
#pragma once

#include "panter_dynamics/parameters/vehicle_settings.hh"

namespace panter {

using PerSideNames = std::array<std::string, 2>;

// clang-format off
/// The names of the links and the joints in the vehicle's model.
#define PANTER_MODEL_NAME_FIELDS(X)      \
  X(PerWheel<std::string>, wheel_links)  \
  X(PerSideNames, knuckle_links)         \
  X(PerWheel<std::string>, wheel_joints) \
  X(PerWheel<std::string>, strut_joints) \
  X(PerSideNames, steering_joints)
PANTER_STRUCT(ModelNames, PANTER_MODEL_NAME_FIELDS);

#define PANTER_PLANT_FIELDS(X) \
  X(VehicleSettings, vehicle)  \
  X(GroundSettings, ground)    \
  X(ModelNames, names)
PANTER_STRUCT(PlantSettings, PANTER_PLANT_FIELDS);

/// What the ROS simulation needs besides. bringup_pkg's preparation/files.py writes these.
#define PANTER_ROS_FIELDS(X)                                                                     \
  X(bool, is_ideal)                     /* Gazebo's AckermannSteering drives, with no motors */  \
  X(bool, traction_control)                                                                      \
  X(unsigned, seed)                     /* Of the rendering sensors' noise */                    \
  X(double, steering_scale)             /* Multiplies gz_ros2_control's steering rates */        \
  X(std::string, topic_prefix)                                                                   \
  X(std::string, sensor_prefix)         /* Of the force-torque sensors' own topics */            \
  X(PerWheel<std::string>, wheel_names) /* In the topics of the hubs' wrenches */                \
  X(PerWheel<std::string>, hub_frames)                                                           \
  X(std::string, world_frame)                                                                    \
  X(std::string, footprint_frame)                                                                \
  X(std::string, base_frame)
PANTER_STRUCT(RosSettings, PANTER_ROS_FIELDS);
// clang-format on

}  // namespace panter
