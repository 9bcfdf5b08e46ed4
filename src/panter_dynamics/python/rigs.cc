// Test rigs for the Python module panter_dynamics: each runs one force model by itself.
// A rig gives all four wheels the same input. It returns the front left wheel's result, unless it
// is told another wheel.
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
      .def("forces",
           [](MagicFormula& tyre, double load, double kappa, double alpha, double gamma) {
             return load <= 0 ? Eigen::Array2d(0, 0)
                              : Lane(tyre.Forces(load, kappa, alpha, gamma), 0);
           })
      .def("stiffness", [](MagicFormula& tyre, double load) {
        return Lane(tyre.PeakAndStiffnessAt(load).stiffness, 0);
      });
  py::class_<Rig<TransientSlip>>(module, "TransientSlip")
      .def(py::init([](py::handle vehicle, double mass) {
        return Rig<TransientSlip>{{ReadVehicle(vehicle).wheels, mass}};
      }))
      .def("step", [](Rig<TransientSlip>& rig, double load, Eigen::Array2d slip_velocity,
                      double speed, Eigen::Array2d friction, double dt) {
        const Surface one{friction[0], friction[1], 0};
        const Surfaces all({one, one, one, one});
        return Lane(
            rig.model.Step(rig.state, load, slip_velocity.cast<Lanes>(), speed, 0, all, dt).force,
            0);
      });
  py::class_<Ground>(module, "Ground")
      .def(py::init([](py::handle ground, py::handle vehicle) {
        return Ground(FromPython<GroundSettings>(ground), ReadVehicle(vehicle).surfaces);
      }))
      .def("height", &Ground::Height);
  module.def("carcass_force", [](py::handle vehicle, Ground& ground, Eigen::Vector3d hub,
                                 Eigen::Vector3d given_axle) {
    const VehicleSettings settings = ReadVehicle(vehicle);
    const Carcass carcass(settings.wheels, settings.timing.step);
    const Vector3L axle = given_axle.cast<Lanes>();
    const Penetration found = carcass.FindPenetration(ground, hub.cast<Lanes>(), axle);
    const ContactPoint contact = carcass.ContactFor(found, axle, {0, 0, 1}, {0, 0, 0});
    return Lane(contact.load * contact.normal, 0);
  });
}

/// One upright wheel whose motion is prescribed, as in a soil bin.
struct WheelRig {
  Wheels wheels;
  Ground ground;
  Wheels::State state{};
  Ruts ruts{};

  /// Returns the force on the wheel, the torque that it needs, and its sinkage.
  auto Step(const Eigen::Vector3d& position, const Eigen::Vector3d& velocity, double wheel_speed,
            double dt) {
    // The rear wheels are held in the air and far away, so that they leave no rut in its path.
    const Lanes away(0, 0, 1e3, 1e3);
    const Vector3L hub = position.cast<Lanes>() + Vector3L(0, away, away), zero(0, 0, 0);
    const Wheels::Load load =
        wheels.WheelLoad(state, {ground, ground.obstacles(), ruts},
                         {hub - wheels.hub_offset, velocity.cast<Lanes>()},
                         {zero, zero, zero, zero}, 0, {0, wheel_speed}, {}, dt);
    return std::make_tuple(Lane(load.wrench.force, 0),
                           (state.rolling_torque - load.wrench.torque.y())[0],
                           state.sinkage.Depth()[0]);
  }
};

void BindWheel(py::module_& module) {
  py::class_<WheelRig>(module, "Wheel")
      .def(py::init([](py::handle vehicle, Ground ground, double inertia) {
        const VehicleSettings settings = ReadVehicle(vehicle);
        return WheelRig{{settings.wheels, inertia, settings.timing.step, settings.driver.gravity},
                        ground};
      }))
      .def("step", &WheelRig::Step);
}

struct StrutRig {
  Struts struts;
  int wheel;

  double Force(double travel, double speed, double opposite_travel) const {
    Lanes travels = opposite_travel;
    travels[wheel] = travel;
    return struts.Force(travels, speed)[wheel];
  }
};

void BindCorner(py::module_& module) {
  using MotorRig = Rig<Motor>;
  py::class_<StrutRig>(module, "Strut")
      .def(py::init([](py::handle vehicle, int wheel) {
        if (wheel < 0 || wheel > 3) throw py::index_error("there is no such wheel");
        const VehicleSettings settings = ReadVehicle(vehicle);
        return StrutRig{Suspension(settings.suspension, settings.driver.geometry.track).struts,
                        wheel};
      }))
      .def("force", &StrutRig::Force);
  py::class_<MotorRig>(module, "Motor")
      .def(py::init([](py::handle vehicle) {
        const VehicleSettings settings = ReadVehicle(vehicle);
        const Motor motor(settings.driveline, settings.timing.step);
        return MotorRig{motor, motor.InitialState()};
      }))
      .def("step", [](MotorRig& rig, double request, double speed,
                      double dt) { return rig.model.Step(rig.state, request, speed, dt)[0]; })
      .def("heat",
           [](MotorRig& rig, double torque, double speed, double dt) {
             rig.model.DrawPower(rig.state, torque, speed, dt);
             return rig.state.temperature[0];
           })
      .def("electrical_power", [](MotorRig& rig, double torque, double speed) {
        return rig.model.ElectricalPower(torque, speed)[0];
      });
  py::class_<Rig<ShaftFriction>>(module, "ShaftFriction")
      .def(py::init(
          [](double inertia, double viscous) { return Rig<ShaftFriction>{{inertia, viscous}}; }))
      .def("step", [](Rig<ShaftFriction>& rig, double speed, double limit, double dt) {
        const auto torques = rig.model.Step(rig.state, speed, limit, dt);
        return (torques.viscous + torques.dry)[0];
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
    return std::make_pair(Sum(forces.wheels.force), forces.axles.ToArray());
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
