// A Gazebo world inside this process, which steps only when it is told to.
#pragma once

#include <functional>
#include <ignition/gazebo/components/Model.hh>
#include <ignition/gazebo/components/Name.hh>
#include <memory>
#include <stdexcept>
#include <string>

#include "plant/handles.hh"

namespace panter {

/// There is no reset: make another.
class Lockstep {
 public:
  virtual ~Lockstep() = default;

  /// Takes `steps` steps, calling `before` with the step's length (s) ahead of each.
  virtual void Run(std::size_t steps, const std::function<void(double)>& before) = 0;
  /// Has the engine take up the commands that set a pose or a velocity, with no time passing.
  virtual void Refresh() = 0;
  /// Safe to read and write between runs.
  virtual Ecm& Entities() = 0;

  ignition::gazebo::Model ModelNamed(const std::string& name) {
    namespace components = ignition::gazebo::components;
    const ignition::gazebo::Model model(
        Entities().EntityByComponents(components::Model(), components::Name(name)));
    if (!model.Valid(Entities())) throw std::runtime_error("the world has no model " + name);
    return model;
  }
};

/// A whole Gazebo server, for a window or for a world with systems and models of its own. The first
/// in a process will not step until its network discovery has run for two seconds.
std::unique_ptr<Lockstep> ServedWorld(const std::string& sdf);

/// Gazebo's entities and its physics system alone. It opens no socket, and gives the same numbers.
std::unique_ptr<Lockstep> BareWorld(const std::string& sdf);

}  // namespace panter
