// The Python module panter_gazebo: the stepper, and the force laws so that tests reach the very
// code that the simulation runs. python/panter_gazebo.pyi gives its types.
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <ignition/common/MeshManager.hh>
#include <ignition/gazebo/Util.hh>
#include <ignition/gazebo/config.hh>
#include <sdf/parser.hh>

#include "stepper/joint_rig.hh"
#include "stepper/stepper.hh"

namespace py = pybind11;
using namespace panter;

namespace {

using Pair = std::array<double, 2>;

template <std::size_t N>
py::tuple Tuple(const std::array<double, N>& values) {
  py::tuple tuple(N);
  for (std::size_t i = 0; i < N; ++i) tuple[i] = values[i];
  return tuple;
}

py::tuple Tuple(const Eigen::Array2d& values) { return Tuple(Pair{values.x(), values.y()}); }

/// In the order of the fields of panter.State.
py::tuple Fields(const Reading& r) {
  return py::make_tuple(Tuple(r.position), r.rpy[0], r.rpy[1], r.rpy[2], r.speed,
                        r.angular_velocity[2], Tuple(r.steering), Tuple(r.wheel_speeds),
                        Tuple(r.wheel_torques), Tuple(r.wheel_loads), Tuple(r.suspension_travel),
                        r.energy, r.power, r.state_of_charge, Tuple(r.velocity), r.distance,
                        Tuple(r.wheel_slips), Tuple(r.rolling_radii), r.chassis_contact,
                        Tuple(r.specific_force), Tuple(r.angular_velocity),
                        Tuple(r.angular_acceleration), Tuple(r.grip_used), r.battery_empty);
}

/// A URDF's model as SDF, with the links on fixed joints merged.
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

std::unique_ptr<Lockstep> WorldOf(const std::string& sdf, bool served) {
  return served ? ServedWorld(sdf) : BareWorld(sdf);
}

void BindStepper(py::module_& module) {
  module.attr("GAZEBO_VERSION") = IGNITION_GAZEBO_VERSION_FULL;
  module.def("urdf_to_sdf", &UrdfToSdf);
  module.def("forget_mesh", [](const std::string& path) {
    ignition::common::MeshManager::Instance()->RemoveMesh(path);
  });
  module.def("swing_joint", &SwingJoint);
  py::class_<Stepper>(module, "Stepper")
      .def(py::init([](const std::string& sdf, bool served, const std::string& model,
                       const Figures& figures) {
        return std::make_unique<Stepper>(WorldOf(sdf, served), model, figures);
      }))
      .def("advance", &Stepper::Advance)
      .def("settle", &Stepper::Settle)
      .def("read", [](const Stepper& stepper) { return Fields(stepper.Read()); })
      .def("wheel_speeds", &Stepper::WheelSpeeds)
      .def("course", &Stepper::Course)
      .def("is_sound", &Stepper::IsSound)
      .def("set_velocity", &Stepper::SetVelocity)
      .def("set_pose", &Stepper::SetPose)
      .def("set_travel", &Stepper::SetTravel)
      .def("set_extra_gravity", &Stepper::SetExtraGravity);
  py::class_<Lockstep>(module, "Lockstep")
      .def(py::init(&WorldOf))
      .def("run", [](Lockstep& lockstep, std::size_t steps) { lockstep.Run(steps, [](double) {}); })
      .def("position", [](Lockstep& lockstep, const std::string& model) {
        const auto at =
            ignition::gazebo::worldPose(lockstep.ModelNamed(model).Entity(), lockstep.Entities());
        return Tuple(Triple{at.X(), at.Y(), at.Z()});
      });
}

void BindTyre(py::module_& module) {
  py::class_<MagicFormula>(module, "MagicFormula")
      .def(py::init<const Figures&>())
      .def("forces",
           [](const MagicFormula& tyre, double load, double slip, double tan_angle,
              double sin_camber) { return Tuple(tyre.Forces(load, slip, tan_angle, sin_camber)); })
      .def("stiffness", [](const MagicFormula& tyre, double load) {
        return Tuple(tyre.GripAt(load).stiffness);
      });
  py::class_<Tread>(module, "Tread")
      .def(py::init<const Figures&, int, double>())
      .def("step",
           [](Tread& tread, double load, Pair sliding, double speed, Pair friction, double dt) {
             return Tuple(tread.Step(load, {sliding[0], sliding[1]}, speed, 0,
                                     {friction[0], friction[1], 0}, dt));
           });
  py::class_<Ground>(module, "Ground")
      .def(py::init<const Figures&>())
      .def("height", &Ground::Height);
  py::class_<Carcass>(module, "Carcass")
      .def(py::init<const Figures&, int>())
      .def("force", [](const Carcass& carcass, const Ground& ground, Triple hub, Triple axle) {
        const auto at = carcass.Press(ground, Eigen::Vector3d(hub.data()),
                                      Eigen::Vector3d(axle.data()), Eigen::Vector3d::Zero());
        const Eigen::Vector3d force =
            at ? (at->load * at->normal).eval() : Eigen::Vector3d(0, 0, 0);
        return Tuple(Triple{force.x(), force.y(), force.z()});
      });
}

void BindCorner(py::module_& module) {
  py::class_<Strut>(module, "Strut")
      .def(py::init<const Figures&, int>())
      .def("force", &Strut::Force);
  py::class_<Motor>(module, "Motor")
      .def(py::init<const Figures&, int>())
      .def("step", [](Motor& motor, double request, double speed,
                      double dt) { return motor.Step(request, speed, dt); })
      .def("electrical_power", &Motor::ElectricalPower);
  py::class_<ShaftFriction>(module, "ShaftFriction")
      .def(py::init<double, double>())
      .def("step", [](ShaftFriction& friction, double speed, double limit, double dt) {
        const auto torques = friction.Step(speed, limit, dt);
        return torques.viscous + torques.dry;
      });
}

}  // namespace

PYBIND11_MODULE(panter_gazebo, module) {
  py::class_<Figures>(module, "Figures").def(py::init<std::map<std::string, std::string>>());
  BindStepper(module);
  BindTyre(module);
  BindCorner(module);
}
