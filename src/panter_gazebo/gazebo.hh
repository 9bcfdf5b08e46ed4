// Every Gazebo header and namespace that this package uses. Later versions rename them all.
#pragma once

#include <ignition/common/MeshManager.hh>
#include <ignition/gazebo/Events.hh>
#include <ignition/gazebo/Link.hh>
#include <ignition/gazebo/Model.hh>
#include <ignition/gazebo/SdfEntityCreator.hh>
#include <ignition/gazebo/Server.hh>
#include <ignition/gazebo/SystemLoader.hh>
#include <ignition/gazebo/Util.hh>
#include <ignition/gazebo/components/AngularVelocity.hh>
#include <ignition/gazebo/components/AngularVelocityCmd.hh>
#include <ignition/gazebo/components/ExternalWorldWrenchCmd.hh>
#include <ignition/gazebo/components/Inertial.hh>
#include <ignition/gazebo/components/JointAxis.hh>
#include <ignition/gazebo/components/JointForceCmd.hh>
#include <ignition/gazebo/components/JointPosition.hh>
#include <ignition/gazebo/components/JointPositionReset.hh>
#include <ignition/gazebo/components/JointTransmittedWrench.hh>
#include <ignition/gazebo/components/JointVelocity.hh>
#include <ignition/gazebo/components/JointVelocityCmd.hh>
#include <ignition/gazebo/components/JointVelocityReset.hh>
#include <ignition/gazebo/components/LinearVelocity.hh>
#include <ignition/gazebo/components/LinearVelocityCmd.hh>
#include <ignition/gazebo/components/Model.hh>
#include <ignition/gazebo/components/Name.hh>
#include <ignition/gazebo/components/ParentEntity.hh>
#include <ignition/gazebo/components/Physics.hh>
#include <ignition/gazebo/components/Pose.hh>
#include <ignition/gazebo/rendering/Events.hh>
#include <ignition/math/Rand.hh>
#include <ignition/math/eigen3/Conversions.hh>
#include <ignition/msgs.hh>
#include <ignition/transport/Node.hh>
#include <sdf/sdf.hh>
#ifdef PANTER_IS_PLUGIN
#include <ignition/common/SystemPaths.hh>
#include <ignition/plugin/Loader.hh>
#include <ignition/plugin/Register.hh>
#endif

#define PANTER_ADD_PLUGIN IGNITION_ADD_PLUGIN
#define PANTER_LOG_ERROR ignerr

namespace panter {

namespace gazebo = ignition::gazebo;
namespace components = gazebo::components;
namespace common = ignition::common;
namespace math = ignition::math;
namespace msgs = ignition::msgs;
namespace plugin = ignition::plugin;
namespace transport = ignition::transport;
using gazebo::Entity;
using math::eigen3::convert;
using Ecm = gazebo::EntityComponentManager;

constexpr char kPhysicsLibrary[] = "ignition-gazebo-physics-system";
constexpr char kPhysicsSystem[] = "gz::sim::systems::Physics";

}  // namespace panter
