// A Gazebo world inside this process, which steps only when it is told to.
#pragma once

#include "gazebo.hh"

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

  gazebo::Model ModelNamed(const std::string& name) {
    const gazebo::Model model(
        Entities().EntityByComponents(components::Model(), components::Name(name)));
    if (!model.Valid(Entities())) throw std::runtime_error("the world has no model " + name);
    return model;
  }
};

}  // namespace panter
