// The Python module panter_dynamics: the fast engine, and the laws alone.
// panter_dynamics.pyi has the types of what is not for tests alone.
#include <pybind11/numpy.h>

#include <cstring>

#include "panter_dynamics/engine/fleet.hh"
#include "panter_dynamics/python/stepper_methods.hh"

namespace py = pybind11;
using namespace panter;

void BindLaws(py::module_& module);

namespace {

using Model = std::shared_ptr<FastModel>;

template <typename Item>
const Item* Checked(const Array<Item>& array, std::size_t size) {
  if (static_cast<std::size_t>(array.size()) != size) throw py::value_error("the wrong size");
  return array.data();
}

template <std::size_t width>
std::array<double, width> Row(const double* rows, std::size_t i) {
  std::array<double, width> row;
  std::copy_n(rows + i * width, width, row.begin());
  return row;
}

Scenery SceneryOf(const Array<double>& heights, const Array<std::uint8_t>& codes,
                  const Array<double>& triangles) {
  const std::size_t count = triangles.size() / Solids::kRow;
  return {std::make_shared<Grid>(Grid{{heights.data(), heights.data() + heights.size()},
                                      {codes.data(), codes.data() + codes.size()}}),
          count ? std::make_shared<Solids>(triangles.data(), count) : nullptr};
}

struct Snapshot {
  FastStepper::Memory stepper;
  FastEngine::Memory engine;
};

void BindOne(py::module_& module) {
  py::class_<Scenery>(module, "Scenery").def(py::init(&SceneryOf));
  py::class_<FastModel, Model>(module, "Model")
      .def(py::init([](const Values::Map& values, const Scenery& scenery) {
        return std::make_shared<FastModel>(Values(values), scenery);
      }));
  BindStepper<FastEngine>(module)
      .def(py::init([](Model model, Pose pose) { return MakeFastStepper(model, pose); }))
      .def("save",
           [](const FastStepper& self) {
             const Snapshot snapshot{self.memory, self.engine.memory};
             return py::bytes(reinterpret_cast<const char*>(&snapshot), sizeof snapshot);
           })
      .def("load", [](FastStepper& self, const std::string& bytes) {
        Snapshot snapshot{self.memory, self.engine.memory};
        if (bytes.size() != sizeof snapshot) throw py::value_error("the wrong size");
        std::memcpy(static_cast<void*>(&snapshot), bytes.data(), sizeof snapshot);
        self.memory = snapshot.stepper;
        self.engine.memory = snapshot.engine;
      });
}

void BindMany(py::module_& module) {
  using Numbers = const Array<double>&;
  using Unlocked = py::gil_scoped_release;
  py::class_<Fleet>(module, "Fleet")
      .def(py::init([](std::vector<Model> models, std::vector<Pose> poses, std::size_t threads) {
        const Unlocked unlocked;
        return new Fleet({models.begin(), models.end()}, poses, threads);
      }))
      .def("drive_velocity",
           [](Fleet& self, Numbers speeds, Numbers yaw_rates, long periods) {
             const double *v = Checked(speeds, self.Size()), *w = Checked(yaw_rates, self.Size());
             const Unlocked unlocked;
             self.Drive([=](std::size_t i) { return VelocityCommand{v[i], w[i]}; }, periods);
           })
      .def("drive_torque",
           [](Fleet& self, Numbers torques, Numbers steering, bool is_centre_angle, Numbers brakes,
              long periods) {
             const double *t = Checked(torques, 4 * self.Size()),
                          *s = Checked(steering, 2 * self.Size()),
                          *b = Checked(brakes, 4 * self.Size());
             const auto command_of = [=](std::size_t i) {
               return TorqueCommand{Row<4>(t, i), Row<2>(s, i), is_centre_angle, Row<4>(b, i)};
             };
             const Unlocked unlocked;
             self.Drive(command_of, periods);
           })
      .def("reset", [](Fleet& self, Array<bool> mask) { self.Reset(Checked(mask, self.Size())); })
      .def("fail", [](Fleet& self, int part,
                      Array<bool> mask) { self.Fail(part, Checked(mask, self.Size())); })
      .def("read", [](Fleet& self) {
        Array<double> rows({self.Size(), self.Width()});
        double* data = rows.mutable_data();
        {
          const Unlocked unlocked;
          self.Read(data);
        }
        return rows;
      });
}

}  // namespace

PYBIND11_MODULE(panter_dynamics, module) {
  BindLaws(module);
  BindOne(module);
  BindMany(module);
}
