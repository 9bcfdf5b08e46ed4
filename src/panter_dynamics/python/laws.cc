// Each law alone, as on a rig, for the Python module panter_dynamics.
#include <pybind11/eigen.h>
#include <pybind11/stl.h>

#include "panter_dynamics/vehicle/step.hh"

namespace py = pybind11;
using namespace panter;

namespace {

using Map = const Values::Map&;

/// A law with a state of its own.
template <typename Kind>
struct Rig {
  Kind law;
  typename Kind::State state{};
};

void BindTyre(py::module_& module) {
  py::class_<MagicFormula>(module, "MagicFormula")
      .def(py::init([](Map all) { return MagicFormula(Values(all)); }))
      .def("forces", &MagicFormula::Forces)
      .def("stiffness",
           [](MagicFormula& tyre, double load) { return tyre.GripAt(load).stiffness; });
  py::class_<Rig<Tread>>(module, "Tread")
      .def(py::init([](Map all, double mass) { return Rig<Tread>{{Values(all), mass}}; }))
      .def("step", [](Rig<Tread>& rig, double load, Eigen::Array2d sliding, double speed,
                      Eigen::Array2d friction, double dt) {
        return rig.law.Step(rig.state, load, sliding, speed, 0, {friction[0], friction[1], 0}, dt);
      });
  py::class_<Ground>(module, "Ground")
      .def(py::init([](Map all) { return Ground(Values(all)); }))
      .def("height", &Ground::Height);
  module.def("carcass_force",
             [](Map all, Ground& ground, Eigen::Vector3d hub, Eigen::Vector3d axle) {
               const Carcass carcass{Values(all)};
               const auto dent = carcass.Press(ground, hub, axle);
               if (!dent) return Eigen::Vector3d(0, 0, 0);
               return (carcass.Bear(*dent, axle, {0, 0, 0}).load * dent->normal).eval();
             });
}

/// One wheel, held upright and moved at will, as in a soil bin.
struct HeldWheel {
  Wheel wheel;
  Ground ground;
  Wheel::State state{};
  Rut rut{}, no_rut{};

  /// The force and the torque on it, and its sinkage.
  auto Advance(const Eigen::Vector3d& place, const Eigen::Vector3d& velocity, double spin,
               double dt) {
    const Eigen::Vector3d zero(0, 0, 0);
    const Wrench load =
        wheel
            .Roll(state, {ground, ground.solids(), rut, no_rut, 0},
                  {place - wheel.offset, velocity}, {zero, zero, zero, zero}, 0, {0, spin, {}}, dt)
            .wrench;
    return std::make_tuple(load.force, state.rolling_torque - load.torque.y(),
                           state.sinkage.Depth());
  }
};

void BindWheel(py::module_& module) {
  py::class_<HeldWheel>(module, "Wheel")
      .def(py::init([](Map all, Ground ground, double inertia) {
        const MassProperties body{1, {0, 0, 0}, inertia * Eigen::Matrix3d::Identity()};
        return HeldWheel{{Values(all), body}, ground};
      }))
      .def("step", &HeldWheel::Advance);
}

void BindCorner(py::module_& module) {
  using MotorRig = Rig<Motor>;
  py::class_<Strut>(module, "Strut")
      .def(py::init([](Map all, int wheel) { return Strut{Values(all).OfWheel(wheel)}; }))
      .def("force", &Strut::Force);
  py::class_<MotorRig>(module, "Motor")
      .def(py::init([](Map all) {
        const Motor motor{Values(all)};
        return MotorRig{motor, motor.Start()};
      }))
      .def("step", [](MotorRig& rig, double request, double speed,
                      double dt) { return rig.law.Step(rig.state, request, speed, dt); })
      .def("work",
           [](MotorRig& rig, double torque, double speed, double dt) {
             rig.law.Work(rig.state, torque, speed, dt);
             return rig.state.temperature;
           })
      .def("electrical_power", [](MotorRig& rig, double torque, double speed) {
        return rig.law.ElectricalPower(torque, speed);
      });
  py::class_<Rig<ShaftFriction>>(module, "ShaftFriction")
      .def(py::init(
          [](double inertia, double viscous) { return Rig<ShaftFriction>{{inertia, viscous}}; }))
      .def("step", [](Rig<ShaftFriction>& rig, double speed, double limit, double dt) {
        const auto torques = rig.law.Step(rig.state, speed, limit, dt);
        return torques.viscous + torques.dry;
      });
}

/// The whole step, level at a height and a speed, with its joints held still.
struct HeldVehicle {
  Parameters parameters;
  Ground ground;
  State state{parameters};

  auto Advance(double height, double speed, double torque, double dt) {
    Kinematics now{};
    now.chassis.position.z() = height;
    now.chassis.velocity.x() = speed;
    const Forces forces = Step(parameters, ground, now, {{torque, torque}, {}, {}}, state, dt);
    Eigen::Vector3d tyres = Eigen::Vector3d::Zero();
    for (const Wrench& wheel : forces.wheels) tyres += wheel.force;
    return std::make_pair(tyres, forces.axles);
  }
};

}  // namespace

void BindLaws(py::module_& module) {
  BindTyre(module);
  BindWheel(module);
  BindCorner(module);
  py::class_<HeldVehicle>(module, "Vehicle")
      .def(py::init([](Map all, Ground ground, double chassis, double wheel) {
        const auto ball = [](double mass) {
          return MassProperties{mass, {0, 0, 0}, mass * Eigen::Matrix3d::Identity()};
        };
        const auto each = ball(wheel);
        return HeldVehicle{{Values(all), ball(chassis), {each, each, each, each}}, ground};
      }))
      .def("step", &HeldVehicle::Advance)
      .def("copy", [](HeldVehicle& rig) { return rig; });
}
