// The Python methods of a Stepper, on either engine. panter_dynamics.pyi has their types.
#pragma once

#include <pybind11/numpy.h>

#include "panter_dynamics/engine/route_following.hh"
#include "panter_dynamics/engine/script.hh"
#include "panter_dynamics/python/conversions.hh"

namespace panter {

template <typename Item>
using Array = py::array_t<Item, py::array::c_style | py::array::forcecast>;

inline HeightGrid MakeHeightGrid(const Array<double>& heights, const Array<std::uint8_t>& codes) {
  return {{heights.data(), heights.data() + heights.size()},
          {codes.data(), codes.data() + codes.size()}};
}

template <typename Type>
py::dtype MakeDtype() {
  if constexpr (kHasFields<Type>) {
    const Type sample{};
    py::list names, formats, offsets;
    Type::ForEachField([&](const char* name, auto field) {
      names.append(name);
      formats.append(MakeDtype<std::decay_t<decltype(sample.*field)>>());
      offsets.append(reinterpret_cast<const char*>(&(sample.*field)) -
                     reinterpret_cast<const char*>(&sample));
    });
    return py::dtype(names, formats, offsets, sizeof(Type));
  } else if constexpr (kIsArray<Type>) {
    const auto item = MakeDtype<typename Type::value_type>();
    return py::dtype::from_args(py::make_tuple(item, py::make_tuple(std::tuple_size_v<Type>)));
  } else if constexpr (std::is_enum_v<Type>) {
    return py::dtype::of<std::underlying_type_t<Type>>();
  } else {
    return py::dtype::of<Type>();
  }
}

/// Returns the structured NumPy dtype that has the struct's own layout. It is made only once.
template <typename Struct>
py::dtype DtypeOf() {
  static const py::handle dtype = MakeDtype<Struct>().release();
  return py::reinterpret_borrow<py::dtype>(dtype);
}

template <typename Record>
py::array ToArray(const std::vector<Record>& records) {
  return py::array(DtypeOf<Record>(), {records.size()}, records.data());
}

/// Throws unless `array` has one dimension, and items of the struct's dtype.
template <typename Struct>
void CheckDtype(const py::array& array) {
  if (array.ndim() != 1 || !array.dtype().equal(DtypeOf<Struct>())) {
    throw py::type_error("the array has the wrong dtype or shape");
  }
}

template <typename Engine>
py::array Play(Stepper<Engine>& stepper, const py::array& script, std::size_t every,
               bool with_energy) {
  CheckDtype<ScriptLine>(script);
  if (every == 0) throw py::value_error("every must be at least 1");
  const py::array contiguous = py::array::ensure(script, py::array::c_style);
  const auto* lines = static_cast<const ScriptLine*>(contiguous.data());
  return ToArray(PlayScript(stepper, lines, contiguous.size(), every, with_energy));
}

template <typename Engine>
py::tuple Follow(Stepper<Engine>& stepper, const PurePursuit& pursuit, py::handle pursuit_state,
                 std::size_t count, std::size_t every, py::handle position_errors) {
  auto state = FromPython<PursuitState>(pursuit_state);
  const auto errors = FromPython<std::array<MapPoint, 2>>(position_errors);
  const py::array records = ToArray(FollowRoute(stepper, pursuit, state, count, every, errors));
  return py::make_tuple(records, ToPython(state));
}

template <typename Engine>
void SetGrid(Stepper<Engine>& stepper, py::handle settings, const Array<double>& heights,
             const Array<std::uint8_t>& codes) {
  stepper.SetGrid(FromPython<GridSettings>(settings), MakeHeightGrid(heights, codes));
}

template <typename Engine>
auto BindStepper(py::module_& module) {
  using Self = Stepper<Engine>;
  return py::class_<Self>(module, "Stepper")
      .def("drive_velocity",
           [](Self& self, double speed, double yaw_rate, long periods) -> int {
             return self.Drive(VelocityCommand{speed, yaw_rate}, periods);
           })
      .def("drive_torque",
           [](Self& self, PerWheel<double> torques, PerSide steering, bool is_centre_angle,
              PerWheel<double> brakes, long periods) -> int {
             return self.Drive(TorqueCommand{torques, steering, is_centre_angle, brakes}, periods);
           })
      .def("drive_wheel_speeds",
           [](Self& self, PerWheel<double> speeds, PerSide steering, bool is_centre_angle,
              PerWheel<bool> is_free, bool uses_brake, long periods) -> int {
             const WheelSpeedCommand command{speeds, steering, is_centre_angle, is_free,
                                             uses_brake};
             return self.Drive(command, periods);
           })
      .def("play", &Play<Engine>)
      .def("follow", &Follow<Engine>)
      .def("settle_one_period", &Self::SettleOnePeriod)
      .def("settle", &Self::Settle)
      .def("fail", &Self::Fail)
      .def("fault", [](const Self& self) -> int { return self.state.fault; })
      .def("read", [](const Self& self) { return ToPython(self.Read()); })
      .def("read_record",
           [](const Self& self) { return ToArray<StateRecord>({{self.Read(), self.state.fault}}); })
      .def("demand", [](const Self& self) { return ToPython(self.state.demand); })
      .def("set_grid", &SetGrid<Engine>)
      .def("set_velocity", &Self::SetVelocity)
      .def("set_pose", &Self::SetPose)
      .def("set_travel", &Self::SetTravel)
      .def("set_state_of_charge", &Self::SetStateOfCharge)
      .def("set_motor_temperatures", &Self::SetMotorTemperatures)
      .def("set_slope", [](Self& self, double slope) { self.state.road_slope.angle = slope; })
      .def("set_pull", [](Self& self, double force) { self.state.drawbar_force = force; })
      .def("set_extra_gravity", &Self::SetExtraGravity);
}

}  // namespace panter
