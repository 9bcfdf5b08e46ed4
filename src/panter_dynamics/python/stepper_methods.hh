// What Python can do with a Stepper, on either engine. panter_dynamics.pyi has the types.
#pragma once

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "panter_dynamics/engine/script.hh"
#include "panter_dynamics/engine/trip.hh"

namespace panter {

template <typename Value>
auto AsField(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return std::apply([](auto... items) { return pybind11::make_tuple(items...); }, value);
  }
}

template <typename Item>
using Array = pybind11::array_t<Item, pybind11::array::c_style | pybind11::array::forcecast>;

template <typename Engine>
Array<double> PlayArray(Stepper<Engine>& self, const Array<double>& lines, std::size_t every,
                        bool keeps_ledger) {
  if (lines.ndim() != 2 || lines.shape(1) * sizeof(double) != sizeof(Line) || every == 0) {
    throw pybind11::value_error("the wrong size");
  }
  const std::size_t count = lines.shape(0), width = RowWidth(self) + kAfterState;
  Array<double> rows({count / every + 1, width});
  const std::size_t written = Play(self, reinterpret_cast<const Line*>(lines.data()), count, every,
                                   keeps_ledger, rows.mutable_data());
  rows.resize({written, width}, false);
  return rows;
}

template <typename Engine>
auto FollowArray(Stepper<Engine>& self, const Pursuit& pursuit, const Pursuit::Memory& memory,
                 std::size_t count, std::size_t every) {
  const std::size_t width = RowWidth(self) + kAfterTripState;
  Array<double> rows({count, width});
  Pursuit::State state = Pursuit::Recalled(memory);
  rows.resize({Follow(self, pursuit, state, count, every, rows.mutable_data()), width}, false);
  return std::pair(rows, Pursuit::Kept(state));
}

template <typename Engine>
auto BindStepper(pybind11::module_& module) {
  using Self = Stepper<Engine>;
  const auto tuple = [](const auto&... fields) { return pybind11::make_tuple(AsField(fields)...); };
  return pybind11::class_<Self>(module, "Stepper")
      .def("drive_velocity",
           [](Self& self, double speed, double yaw_rate, long periods) -> int {
             return self.Drive(VelocityCommand{speed, yaw_rate}, periods);
           })
      .def("drive_torque",
           [](Self& self, PerWheel<double> torques, PerSide steering, bool is_centre_angle,
              PerWheel<double> brakes, long periods) -> int {
             return self.Drive(TorqueCommand{torques, steering, is_centre_angle, brakes}, periods);
           })
      .def("play", &PlayArray<Engine>)
      .def("follow", &FollowArray<Engine>)
      .def("lower", &Self::Lower)
      .def("settle", &Self::Settle)
      .def("fail", &Self::Fail)
      .def("fault", [](const Self& self) -> int { return self.memory.fault; })
      .def("read", [tuple](const Self& self) { return std::apply(tuple, self.Read()); })
      .def("demand",
           [tuple](const Self& self) {
             const Demand& demand = self.memory.demand;
             return tuple(demand.torques, demand.steering);
           })
      .def("set_velocity", &Self::SetVelocity)
      .def("set_pose", &Self::SetPose)
      .def("set_travel", &Self::SetTravel)
      .def("set_state_of_charge", &Self::SetStateOfCharge)
      .def("set_motor_temperatures", &Self::SetMotorTemperatures)
      .def("set_slope", [](Self& self, double slope) { self.memory.hill.slope = slope; })
      .def("set_pull", [](Self& self, double pull) { self.memory.pull = pull; })
      .def("set_extra_gravity", &Self::SetExtraGravity);
}

}  // namespace panter
