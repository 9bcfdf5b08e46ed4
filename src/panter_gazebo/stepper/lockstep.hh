// A Gazebo world inside this process, which steps only when it is told to.
#pragma once

#include "gazebo.hh"

namespace panter {

/// It cannot be reset. To start again, make a new one.
class Lockstep {
 public:
  virtual ~Lockstep() = default;

  /// Takes `steps` steps, and calls `before` with the step's length (s) before each.
  virtual void Run(std::size_t steps, const std::function<void(double)>& before) = 0;
  /// Makes the engine apply the commands that set a pose or a velocity. No time passes.
  virtual void Refresh() = 0;
  /// The entities may be read and written between two calls of `Run`.
  virtual Ecm& Entities() = 0;

  gazebo::Model ModelNamed(const std::string& name) {
    const gazebo::Model model(
        Entities().EntityByComponents(components::Model(), components::Name(name)));
    if (!model.Valid(Entities())) throw std::runtime_error("the world has no model " + name);
    return model;
  }
};

}  // namespace panter
