// Every Gazebo header and namespace that this package uses. Fortress has the `gz` names too.
#pragma once

#include <gz/common/MeshManager.hh>
#include <gz/math/Rand.hh>
#include <gz/math/eigen3/Conversions.hh>
#include <gz/msgs.hh>
#include <gz/sim/Events.hh>
#include <gz/sim/Link.hh>
#include <gz/sim/Model.hh>
#include <gz/sim/SdfEntityCreator.hh>
#include <gz/sim/Server.hh>
#include <gz/sim/SystemLoader.hh>
#include <gz/sim/Util.hh>
#include <gz/sim/components/AngularVelocity.hh>
#include <gz/sim/components/AngularVelocityCmd.hh>
#include <gz/sim/components/ExternalWorldWrenchCmd.hh>
#include <gz/sim/components/Inertial.hh>
#include <gz/sim/components/JointAxis.hh>
#include <gz/sim/components/JointForceCmd.hh>
#include <gz/sim/components/JointPosition.hh>
#include <gz/sim/components/JointPositionReset.hh>
#include <gz/sim/components/JointTransmittedWrench.hh>
#include <gz/sim/components/JointVelocity.hh>
#include <gz/sim/components/JointVelocityCmd.hh>
#include <gz/sim/components/JointVelocityReset.hh>
#include <gz/sim/components/LinearVelocity.hh>
#include <gz/sim/components/LinearVelocityCmd.hh>
#include <gz/sim/components/Model.hh>
#include <gz/sim/components/Name.hh>
#include <gz/sim/components/ParentEntity.hh>
#include <gz/sim/components/Physics.hh>
#include <gz/sim/components/PhysicsCmd.hh>
#include <gz/sim/components/Pose.hh>
#include <gz/sim/rendering/Events.hh>
#include <gz/transport/Node.hh>
#include <sdf/sdf.hh>
#ifdef PANTER_IS_PLUGIN
#include <gz/common/SystemPaths.hh>
#include <gz/plugin/Loader.hh>
#include <gz/plugin/Register.hh>
#endif

#ifdef PANTER_GAZEBO_fortress
#define PANTER_ADD_PLUGIN IGNITION_ADD_PLUGIN
#define PANTER_LOG_ERROR ignerr
#define PANTER_LIBRARY_PREFIX "ignition-gazebo"
#else
#define PANTER_ADD_PLUGIN GZ_ADD_PLUGIN
#define PANTER_LOG_ERROR gzerr
#define PANTER_LIBRARY_PREFIX "gz-sim"
#endif

namespace panter {

namespace gazebo = gz::sim;
namespace components = gazebo::components;
namespace common = gz::common;
namespace math = gz::math;
namespace msgs = gz::msgs;
namespace plugin = gz::plugin;
namespace transport = gz::transport;
using gazebo::Entity;
using math::eigen3::convert;
using Ecm = gazebo::EntityComponentManager;

#ifdef PANTER_GAZEBO_fortress
/// Fortress never tells a system of a reset, because its reset changes only the time.
struct ISystemReset {
  virtual ~ISystemReset() = default;
  virtual void Reset(const gazebo::UpdateInfo&, Ecm&) = 0;
};

/// Fortress's reset keeps the entities, so there is nothing to save.
struct SavedEntities {
  void Save(const Ecm&) {}
  void Restore(Ecm&) const {}
};
#else
/// A reset replaces every component, so a system must then drop its pointers to them. Harmonic
/// destroys each system that lacks this interface, and loads it again.
using gazebo::ISystemReset;

/// A copy of the world's entities and their components.
class SavedEntities {
 public:
  void Save(const Ecm& ecm) { copy_.CopyFrom(ecm); }

  void Restore(Ecm& ecm) const {
    if (copy_.EntityCount() > 0) ecm.ResetTo(copy_);
  }

 private:
  Ecm copy_;
};
#endif

/// UndoReset emits this event when a user has asked Gazebo for a reset.
using ResetRequested = common::EventT<void(), struct ResetRequestedTag>;

constexpr char kPhysicsLibrary[] = PANTER_LIBRARY_PREFIX "-physics-system";
constexpr char kPhysicsSystem[] = "gz::sim::systems::Physics";

}  // namespace panter
