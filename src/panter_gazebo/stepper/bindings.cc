// The Python module panter_gazebo. python/panter_gazebo.pyi gives its types.
#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include "panter_dynamics/python/stepper_binding.hh"
#include "stepper/bare_world.hh"
#include "stepper/engine.hh"
#include "stepper/served_world.hh"
#include "stepper/stage.hh"

using namespace panter;

namespace {

/// Returns a URDF's model as SDF. Links that are joined by fixed joints are merged.
std::string UrdfToSdf(const std::string& urdf) {
  const auto document = std::make_shared<sdf::SDF>();
  sdf::init(document);
  sdf::Errors errors;
  if (!sdf::readString(urdf, document, errors)) {
    throw std::runtime_error("cannot convert the URDF" +
                             (errors.empty() ? "" : ": " + errors.front().Message()));
  }
  return document->Root()->ToString("");
}

std::unique_ptr<Lockstep> MakeWorld(const std::string& sdf, bool with_server) {
  if (with_server) return std::make_unique<ServedWorld>(sdf);
  return std::make_unique<BareWorld>(sdf);
}

/// Swings one joint under `torque(time, angle, speed)`. Returns the angle after each step.
std::vector<double> SwingJoint(const std::string& sdf, const std::string& model,
                               const std::string& name, std::size_t steps,
                               const std::function<double(double, double, double)>& torque) {
  BareWorld world(sdf);
  JointHandle joint(world.Entities(), world.ModelNamed(model).JointByName(world.Entities(), name));
  std::vector<double> angles;
  while (angles.size() < steps) {
    world.Run(1, [&](double dt) {
      joint.CommandForce(torque(angles.size() * dt, joint.Read().position, joint.Read().speed));
    });
    angles.push_back(joint.Read().position);
  }
  return angles;
}

}  // namespace

PYBIND11_MODULE(panter_gazebo, module) {
  module.def("urdf_to_sdf", &UrdfToSdf);
  module.def("forget_mesh",
             [](const std::string& path) { common::MeshManager::Instance()->RemoveMesh(path); });
  module.def("swing_joint", &SwingJoint);
  BindStepper<GazeboEngine>(module).def(py::init(
      [](const std::string& sdf, bool with_server, const std::string& model, py::handle given) {
        const auto settings = FromPython<PlantSettings>(given);
        return std::make_unique<Stepper<GazeboEngine>>(
            StepperModel(settings.vehicle), MakeWorld(sdf, with_server), model, settings);
      }));
  py::class_<Stage>(module, "Stage")
      .def(py::init<const std::string&, const std::string&>())
      .def("show", &Stage::Show)
      .def("picture",
           [](Stage& stage, double timeout) { return py::bytes(stage.Picture(timeout)); });
  py::class_<Lockstep>(module, "Lockstep")
      .def(py::init(&MakeWorld))
      .def("run", [](Lockstep& world, std::size_t steps) { world.Run(steps, [](double) {}); })
      .def("position", [](Lockstep& world, const std::string& model) {
        const auto pose = gazebo::worldPose(world.ModelNamed(model).Entity(), world.Entities());
        return ToTriple(convert(pose.Pos()));
      });
}
