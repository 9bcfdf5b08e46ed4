// The Python module panter_driver, which the ROS nodes use too. panter_driver.pyi has the types.
#include "panter_dynamics/control/driver.hh"

#include <pybind11/complex.h>
#include <pybind11/stl.h>

#include "panter_dynamics/control/pursuit.hh"

namespace py = pybind11;
using namespace panter;

namespace {

struct Driving {
  Driver driver;
  Driver::State state{};
};

py::tuple AsTuple(const PerSide& sides) { return py::make_tuple(sides[0], sides[1]); }

py::tuple AsTuple(const Demand& demand) {
  return py::make_tuple(py::tuple(py::cast(demand.torques)), AsTuple(demand.steering),
                        demand.brakes[0]);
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
                              double curvature) { return AsTuple(self.WheelAngles(curvature)); })
      .def("curvature_of_angle", &Ackermann::CurvatureOfAngle)
      .def("curvature_of_wheels", &Ackermann::CurvatureOfWheels);
  py::class_<Driving>(module, "Driver")
      .def(py::init([](const Values::Map& values) { return Driving{Driver(Values(values))}; }))
      .def("by_torque",
           [](Driving& self, PerWheel<double> torques, PerSide steering, bool is_centre_angle,
              PerWheel<double> brakes) {
             return AsTuple(self.driver.Ask(
                 self.state, TorqueCommand{torques, steering, is_centre_angle, brakes}));
           })
      .def("by_velocity",
           [](Driving& self, double speed, double yaw_rate, std::optional<double> curvature,
              PerWheel<double> spins, std::optional<std::array<double, 4>> seen, double dt) {
             std::optional<Course> course;
             if (seen) course = Course{(*seen)[0], (*seen)[1], (*seen)[2], (*seen)[3]};
             return AsTuple(
                 self.driver.Ask(self.state, {speed, yaw_rate, curvature}, spins, course, dt));
           });
}

/// The state passes as a tuple, so that Python can copy it, and many vehicles can share one route.
void BindPursuit(py::module_& module) {
  using List = std::vector<double>;
  py::class_<Pursuit>(module, "Pursuit")
      .def(py::init([](std::vector<Place> points, List stations, List speeds, List look_aheads,
                       double spacing, double sideways, double along, double turning_radius,
                       double corner_speed, double goal_radius, double final_bearing) {
        return Pursuit{{points, stations}, speeds,       look_aheads, spacing,      sideways, along,
                       turning_radius,     corner_speed, goal_radius, final_bearing};
      }))
      .def("command", [](const Pursuit& self, Pursuit::Memory memory, double x, double y,
                         double yaw, double speed) {
        Pursuit::State state = Pursuit::Recalled(memory);
        const auto command = self.Command(state, {x, y}, yaw, speed);
        return std::pair(command, Pursuit::Kept(state));
      });
}

}  // namespace

PYBIND11_MODULE(panter_driver, module) {
  BindDriver(module);
  BindPursuit(module);
}
