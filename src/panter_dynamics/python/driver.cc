// The Python module panter_driver, which the ROS nodes use too. panter_driver.pyi has its types.
#include "panter_dynamics/control/driver.hh"

#include "panter_dynamics/control/pure_pursuit.hh"
#include "panter_dynamics/python/conversions.hh"

using namespace panter;

namespace {

struct DriverWithState {
  Driver driver;
  Driver::State state{};
};

/// `motion` is None, or has the attributes of panter_control's MeasuredMotion.
MeasuredMotion ReadMotion(py::handle motion) {
  if (motion.is_none()) return {};
  const auto number = [&](const char* name) { return motion.attr(name).cast<double>(); };
  return {true, number("speed"), number("yaw_rate"), {number("left"), number("right")}};
}

void BindDriver(py::module_& module) {
  py::class_<Ackermann>(module, "Ackermann")
      .def(py::init<double, double, double>())
      .def_readonly("wheelbase", &Ackermann::wheelbase)
      .def_readonly("kingpin_width", &Ackermann::kingpin_width)
      .def_readonly("max_angle", &Ackermann::max_angle)
      .def_readonly("max_curvature", &Ackermann::max_curvature)
      .def_readonly("max_centre_angle", &Ackermann::max_centre_angle)
      .def("wheel_angles", [](const Ackermann& self,
                              double curvature) { return ToPython(self.WheelAngles(curvature)); })
      .def("curvature_of_angle", &Ackermann::CurvatureOfAngle)
      .def("curvature_of_wheels", &Ackermann::CurvatureOfWheels);
  py::class_<DriverWithState>(module, "Driver")
      .def(py::init([](py::handle settings) {
        return DriverWithState{Driver(FromPython<DriverSettings>(settings))};
      }))
      .def("by_torque",
           [](DriverWithState& self, PerWheel<double> torques, PerSide steering,
              bool is_centre_angle, PerWheel<double> brakes) {
             const TorqueCommand command{torques, steering, is_centre_angle, brakes};
             return ToPython(self.driver.Update(self.state, command));
           })
      .def("by_velocity",
           [](DriverWithState& self, double speed, double yaw_rate, std::optional<double> curvature,
              PerWheel<double> wheel_speeds, py::handle motion, double dt) {
             const VelocityCommand command{speed, yaw_rate, !!curvature, curvature.value_or(0)};
             return ToPython(
                 self.driver.Update(self.state, command, wheel_speeds, ReadMotion(motion), dt));
           });
}

/// The state passes as a dict, so that Python can copy it, and many vehicles can share one route.
void BindPurePursuit(py::module_& module) {
  py::class_<PurePursuit>(module, "PurePursuit")
      .def(py::init(
          [](py::handle settings) { return PurePursuit(FromPython<PursuitSettings>(settings)); }))
      .def_static("initial_state", [] { return ToPython(PursuitState()); })
      .def("command", [](const PurePursuit& self, py::handle given_state, double x, double y,
                         double yaw, double speed) {
        auto state = FromPython<PursuitState>(given_state);
        const auto command = self.Command(state, {x, y}, yaw, speed);
        return py::make_tuple(command, ToPython(state));
      });
}

}  // namespace

PYBIND11_MODULE(panter_driver, module) {
  BindDriver(module);
  BindPurePursuit(module);
}
