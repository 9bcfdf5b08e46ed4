// Test rigs for the Python module panter_dynamics: each runs one force model by itself.
// A rig that takes a vehicle's settings uses the front left corner, unless it is told another.
#include <pybind11/eigen.h>

#include "panter_dynamics/python/conversions.hh"
#include "panter_dynamics/vehicle/step.hh"

using namespace panter;

namespace {

/// A model together with its state.
template <typename Model>
struct Rig {
  Model model;
  typename Model::State state{};
};

VehicleSettings ReadVehicle(py::handle settings) { return FromPython<VehicleSettings>(settings); }

void BindTyre(py::module_& module) {
  py::class_<MagicFormula>(module, "MagicFormula")
      .def(py::init(
          [](py::handle tyre) { return MagicFormula(FromPython<MagicFormulaSettings>(tyre)); }))
      .def("forces", &MagicFormula::Forces)
      .def("stiffness",
           [](MagicFormula& tyre, double load) { return tyre.PeakAndStiffnessAt(load).stiffness; });
  py::class_<Rig<TransientSlip>>(module, "TransientSlip")
      .def(py::init([](py::handle vehicle, double mass) {
        return Rig<TransientSlip>{{ReadVehicle(vehicle).corners[0].wheel, mass}};
      }))
      .def("step", [](Rig<TransientSlip>& rig, double load, Eigen::Array2d slip_velocity,
                      double speed, Eigen::Array2d friction, double dt) {
        const Surface surface{friction[0], friction[1], 0};
        return rig.model.Step(rig.state, load, slip_velocity, speed, 0, surface, dt);
      });
  py::class_<Ground>(module, "Ground")
      .def(py::init([](py::handle ground, py::handle vehicle) {
        return Ground(FromPython<GroundSettings>(ground), ReadVehicle(vehicle).surfaces);
      }))
      .def("height", &Ground::Height);
  module.def("carcass_force",
             [](py::handle vehicle, Ground& ground, Eigen::Vector3d hub, Eigen::Vector3d axle) {
               const VehicleSettings settings = ReadVehicle(vehicle);
               const Carcass carcass(settings.corners[0].wheel, settings.timing.step);
               const Penetration found = carcass.FindPenetration(ground, hub, axle);
               if (!found.touches) return Eigen::Vector3d(0, 0, 0);
               return (carcass.ContactFor(found, axle, {0, 0, 0}).load * found.normal).eval();
             });
}

/// One upright wheel whose motion is prescribed, as in a soil bin.
struct WheelRig {
  Wheel wheel;
  Ground ground;
  Wheel::State state{};
  Rut rut{}, no_rut{};

  /// Returns the force on the wheel, the torque that it needs, and its sinkage.
  auto Step(const Eigen::Vector3d& position, const Eigen::Vector3d& velocity, double wheel_speed,
            double dt) {
    const Eigen::Vector3d zero(0, 0, 0);
    const Wheel::Load load = wheel.WheelLoad(state, {ground, ground.obstacles(), rut, no_rut, 0},
                                             {position - wheel.hub_offset, velocity},
                                             {zero, zero, zero, zero}, 0, {0, wheel_speed, {}}, dt);
    return std::make_tuple(load.wrench.force, state.rolling_torque - load.wrench.torque.y(),
                           state.sinkage.Depth());
  }
};

void BindWheel(py::module_& module) {
  py::class_<WheelRig>(module, "Wheel")
      .def(py::init([](py::handle vehicle, Ground ground, double inertia) {
        const VehicleSettings settings = ReadVehicle(vehicle);
        const MassProperties body{1, {0, 0, 0}, inertia * Eigen::Matrix3d::Identity()};
        return WheelRig{
            {settings.corners[0].wheel, body, settings.timing.step, settings.driver.gravity},
            ground};
      }))
      .def("step", &WheelRig::Step);
}

void BindCorner(py::module_& module) {
  using MotorRig = Rig<Motor>;
  py::class_<Strut>(module, "Strut")
      .def(py::init([](py::handle vehicle, int wheel) {
        const VehicleSettings settings = ReadVehicle(vehicle);
        const CornerSettings& corner = settings.corners.at(wheel);
        return Strut(corner.strut, corner.preload, settings.driver.geometry.track);
      }))
      .def("force", &Strut::Force);
  py::class_<MotorRig>(module, "Motor")
      .def(py::init([](py::handle vehicle) {
        const VehicleSettings settings = ReadVehicle(vehicle);
        const Motor motor(settings.corners[0].driveline, settings.timing.step);
        return MotorRig{motor, motor.InitialState()};
      }))
      .def("step", [](MotorRig& rig, double request, double speed,
                      double dt) { return rig.model.Step(rig.state, request, speed, dt); })
      .def("heat",
           [](MotorRig& rig, double torque, double speed, double dt) {
             rig.model.DrawPower(rig.state, torque, speed, dt);
             return rig.state.temperature;
           })
      .def("electrical_power", [](MotorRig& rig, double torque, double speed) {
        return rig.model.ElectricalPower(torque, speed);
      });
  py::class_<Rig<ShaftFriction>>(module, "ShaftFriction")
      .def(py::init(
          [](double inertia, double viscous) { return Rig<ShaftFriction>{{inertia, viscous}}; }))
      .def("step", [](Rig<ShaftFriction>& rig, double speed, double limit, double dt) {
        const auto torques = rig.model.Step(rig.state, speed, limit, dt);
        return torques.viscous + torques.dry;
      });
}

/// The whole vehicle, held level at a given height and speed, with its joints locked.
struct VehicleRig {
  VehicleModel model;
  Ground ground;
  VehicleState state{model};

  /// Returns the total force of the tyres, and the torque about each axle.
  auto Advance(double height, double speed, double torque, double dt) {
    Kinematics now{};
    now.chassis.position.z() = height;
    now.chassis.velocity.x() = speed;
    const Forces forces = Step(model, ground, now, {{torque, torque}, {}, {}}, state, dt);
    Eigen::Vector3d tyres = Eigen::Vector3d::Zero();
    for (const Wrench& wheel : forces.wheels) tyres += wheel.force;
    return std::make_pair(tyres, forces.axles);
  }
};

}  // namespace

void BindRigs(py::module_& module) {
  BindTyre(module);
  BindWheel(module);
  BindCorner(module);
  py::class_<VehicleRig>(module, "Vehicle")
      .def(py::init([](py::handle vehicle, Ground ground, double chassis_mass, double wheel_mass) {
        const auto ball = [](double mass) {
          return MassProperties{mass, {0, 0, 0}, mass * Eigen::Matrix3d::Identity()};
        };
        const auto wheel = ball(wheel_mass);
        return VehicleRig{{ReadVehicle(vehicle), ball(chassis_mass), {wheel, wheel, wheel, wheel}},
                          ground};
      }))
      .def("step", &VehicleRig::Advance)
      .def("copy", [](VehicleRig& rig) { return rig; });
}
