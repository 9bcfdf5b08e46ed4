// A Gazebo server inside this process, which steps only when it is told to.
#pragma once

#include <functional>
#include <ignition/gazebo/Server.hh>
#include <memory>
#include <string>

#include "plant/handles.hh"

namespace panter {

class Lockstep {
 public:
  /// `sdf` is a whole world. There is no reset: make another.
  explicit Lockstep(const std::string& sdf);
  ~Lockstep();

  /// Takes `steps` steps, calling `before` with the step's length (s) ahead of each.
  void Run(std::size_t steps, const std::function<void(double)>& before);

  /// Safe to read and write between runs.
  Ecm& Entities();
  ignition::gazebo::Model ModelNamed(const std::string& name);

 private:
  class Hook;
  std::shared_ptr<Hook> hook_;
  std::unique_ptr<ignition::gazebo::Server> server_;
};

/// A URDF's model as SDF, with the links on fixed joints merged.
std::string UrdfToSdf(const std::string& urdf);

}  // namespace panter
