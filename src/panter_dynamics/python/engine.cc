// The Python module panter_dynamics: the fast engine. panter_dynamics.pyi has its types.
#include <cstring>

#include "panter_dynamics/engine/batch.hh"
#include "panter_dynamics/python/stepper_binding.hh"

using namespace panter;

void BindRigs(py::module_& module);

namespace {

using Model = std::shared_ptr<FastModel>;

template <typename Item>
const Item* DataOfSize(const Array<Item>& array, std::size_t size) {
  if (static_cast<std::size_t>(array.size()) != size) throw py::value_error("the wrong size");
  return array.data();
}

template <std::size_t width>
std::array<double, width> Row(const double* rows, std::size_t i) {
  std::array<double, width> row;
  std::copy_n(rows + i * width, width, row.begin());
  return row;
}

WorldData MakeWorldData(const Array<double>& heights, const Array<std::uint8_t>& codes,
                        const Array<double>& triangles) {
  const std::size_t count = triangles.size() / Obstacles::kRowSize;
  return {std::make_shared<HeightGrid>(MakeHeightGrid(heights, codes)),
          count ? std::make_shared<Obstacles>(triangles.data(), count) : nullptr};
}

/// Returns each state of an array as a dict. NumPy's `tolist` would leave arrays inside them.
py::list StatesAsDicts(const py::array& states) {
  CheckDtype<Outputs>(states);
  py::list dicts;
  for (py::ssize_t i = 0; i < states.size(); ++i) {
    dicts.append(ToPython(*static_cast<const Outputs*>(states.data(i))));
  }
  return dicts;
}

void BindLayouts(py::module_& module) {
  module.attr("SCRIPT_LINE") = DtypeOf<ScriptLine>();
  module.attr("STATE") = DtypeOf<Outputs>();
  module.attr("VELOCITY") = static_cast<int>(kVelocityCommand);
  module.attr("TORQUE") = static_cast<int>(kTorqueCommand);
  module.attr("TRACE") = static_cast<int>(kTraceCommand);
  module.attr("WHEEL_SPEEDS") = static_cast<int>(kWheelSpeedCommand);
  module.attr("DIVERGED") = static_cast<int>(kDiverged);
  module.attr("LEFT_TERRAIN") = static_cast<int>(kLeftTerrain);
  module.attr("PARTS") = ToPython(kPartNames);
  py::list instruction_sets;
  for (const InstructionSet& each : AvailableInstructionSets()) instruction_sets.append(each.name);
  module.attr("INSTRUCTION_SETS") = py::tuple(instruction_sets);
  module.def("states_as_dicts", &StatesAsDicts);
  module.def("settings_as_read", [](py::handle settings) {
    return ToPython(FromPython<FastEngineSettings>(settings));
  });
}

struct Snapshot {
  FastStepper::State stepper;
  Multibody::State engine;
};

py::bytes SaveSnapshot(const FastStepper& vehicle) {
  const Snapshot snapshot{vehicle.state, vehicle.engine.state};
  return py::bytes(reinterpret_cast<const char*>(&snapshot), sizeof snapshot);
}

void LoadSnapshot(FastStepper& vehicle, const std::string& bytes) {
  Snapshot snapshot{vehicle.state, vehicle.engine.state};
  if (bytes.size() != sizeof snapshot) throw py::value_error("the wrong size");
  std::memcpy(static_cast<void*>(&snapshot), bytes.data(), sizeof snapshot);
  vehicle.state = snapshot.stepper;
  vehicle.engine.state = snapshot.engine;
}

void BindOneVehicle(py::module_& module) {
  py::class_<WorldData>(module, "WorldData").def(py::init(&MakeWorldData));
  py::class_<FastModel, Model>(module, "Model")
      .def(py::init([](py::handle settings, const WorldData& world, std::size_t instruction_set) {
        return std::make_shared<FastModel>(FromPython<FastEngineSettings>(settings), world,
                                           AvailableInstructionSets().at(instruction_set));
      }));
  BindStepper<FastEngine>(module)
      .def(py::init([](Model model, Pose pose) { return MakeFastStepper(model, pose); }))
      .def("save", &SaveSnapshot)
      .def("load", &LoadSnapshot);
}

/// Returns an array that shares the batch's present records, and keeps them alive.
py::array ReadBatch(Batch& batch) {
  Batch::Records* records;
  {
    // This may wait for another thread's drive, and Python's other threads must go on meanwhile.
    const py::gil_scoped_release unlocked;
    records = new Batch::Records(batch.Read());
  }
  const py::capsule owner(records, [](void* each) { delete static_cast<Batch::Records*>(each); });
  return py::array(DtypeOf<StateRecord>(), {batch.Size()}, records->get(), owner);
}

void BindBatch(py::module_& module) {
  using Numbers = const Array<double>&;
  using Unlocked = py::gil_scoped_release;
  py::class_<Batch>(module, "Batch")
      .def(py::init([](std::vector<Model> models, std::vector<Pose> poses, std::size_t threads) {
        const Unlocked unlocked;
        return new Batch({models.begin(), models.end()}, poses, threads);
      }))
      .def("drive_velocity",
           [](Batch& self, Numbers speeds, Numbers yaw_rates, long periods) {
             const double* v = DataOfSize(speeds, self.Size());
             const double* w = DataOfSize(yaw_rates, self.Size());
             const Unlocked unlocked;
             self.Drive([=](std::size_t i) { return VelocityCommand{v[i], w[i]}; }, periods);
           })
      .def("drive_torque",
           [](Batch& self, Numbers torques, Numbers steering, bool is_centre_angle, Numbers brakes,
              long periods) {
             const double* t = DataOfSize(torques, 4 * self.Size());
             const double* s = DataOfSize(steering, 2 * self.Size());
             const double* b = DataOfSize(brakes, 4 * self.Size());
             const auto command_of = [=](std::size_t i) {
               return TorqueCommand{Row<4>(t, i), Row<2>(s, i), is_centre_angle, Row<4>(b, i)};
             };
             const Unlocked unlocked;
             self.Drive(command_of, periods);
           })
      .def("drive_wheel_speeds",
           [](Batch& self, Numbers speeds, Numbers steering, bool is_centre_angle, long periods) {
             const double* w = DataOfSize(speeds, 4 * self.Size());
             const double* s = DataOfSize(steering, 2 * self.Size());
             const auto command_of = [=](std::size_t i) {
               return WheelSpeedCommand{Row<4>(w, i), Row<2>(s, i), is_centre_angle};
             };
             const Unlocked unlocked;
             self.Drive(command_of, periods);
           })
      .def("set_start", &Batch::SetStart)
      .def("reset",
           [](Batch& self, Array<bool> mask) { self.Reset(DataOfSize(mask, self.Size())); })
      .def("fail", [](Batch& self, std::size_t part,
                      Array<bool> mask) { self.Fail(part, DataOfSize(mask, self.Size())); })
      .def("save",
           [](Batch& self) {
             std::vector<py::bytes> snapshots;
             self.ForEachVehicle(
                 [&](std::size_t, FastStepper& each) { snapshots.push_back(SaveSnapshot(each)); });
             return snapshots;
           })
      .def("load",
           [](Batch& self, const std::vector<std::string>& snapshots) {
             self.ForEachVehicle(
                 [&](std::size_t i, FastStepper& each) { LoadSnapshot(each, snapshots.at(i)); });
           })
      .def("read", &ReadBatch);
}

}  // namespace

PYBIND11_MODULE(panter_dynamics, module) {
  BindRigs(module);
  BindLayouts(module);
  BindOneVehicle(module);
  BindBatch(module);
}
