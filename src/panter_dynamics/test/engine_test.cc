// The fast engine alone, for the sanitizers. test_sanitizers.py builds it, and gives it a file of
// values on rough ground.
#include <cstdio>
#include <random>

#include "panter_dynamics/control/pursuit.hh"
#include "panter_dynamics/engine/fleet.hh"

using namespace panter;

namespace {

int failures = 0;

void Expect(bool holds, const char* what) {
  std::printf("%s: %s\n", holds ? "ok" : "FAILED", what);
  failures += !holds;
}

Values Read(const char* path) {
  std::ifstream file(path);
  Values::Map all;
  for (std::string key, value; getline(file, key, '=') && getline(file, value);) all[key] = value;
  return Values(all);
}

/// Linear momentum, angular momentum about the origin, and energy, summed body by body.
struct Totals {
  Eigen::Vector3d linear{0, 0, 0}, angular{0, 0, 0};
  double energy = 0;

  void Add(const MassProperties& body, const Motion& frame) {
    const Motion centre = frame.At(body.centre);
    const Eigen::Vector3d spin =
        frame.rotation * body.inertia * frame.rotation.transpose() * frame.angular_velocity;
    linear += body.mass * centre.velocity;
    angular += body.mass * centre.position.cross(centre.velocity) + spin;
    energy += (body.mass * centre.velocity.squaredNorm() + spin.dot(frame.angular_velocity)) / 2;
  }
};

Totals TotalsOf(const FastModel& model, const Kinematics& now) {
  Totals totals;
  totals.Add(model.parameters.chassis, now.chassis);
  for (int i = 0; i < 4; ++i) {
    const Eigen::Vector3d kingpin = model.parameters.corners[i].kingpin;
    Motion knuckle = KnuckleMotion(model.parameters, now, i);
    MassProperties carrier = Joined(model.values, "bodies.carrier" + std::to_string(i));
    carrier.centre -= kingpin;
    // The knuckle's inertia about its kingpin turns with the steering, and the rest does not.
    const double turning = model.values.Vector("bodies.knuckle_inertias", i).z();
    carrier.inertia(2, 2) -= turning;
    totals.Add(carrier, {knuckle.position, knuckle.velocity, now.chassis.angular_velocity,
                         now.chassis.rotation});
    totals.Add({0, {0, 0, 0}, Eigen::Vector3d(0, 0, turning).asDiagonal()}, knuckle);
    Motion hub = knuckle.At(model.parameters.corners[i].wheel->offset);
    hub.angular_velocity += now.wheels[i].speed * hub.rotation.col(1);
    totals.Add(model.parameters.wheels[i], hub);
  }
  return totals;
}

/// With every joint moving and nothing acting on it, what it has must last.
void TumbleInSpace(const FastModel& model) {
  Multibody free = model.multibody;
  free.steering_torque = 0;
  free.ranges.fill(HUGE_VAL);
  Multibody::State state;
  state.now.chassis.angular_velocity = {2, -1, 1.5};
  for (int i = 0; i < 4; ++i) {
    state.now.struts[i].speed = 1 - 0.7 * i;
    state.now.wheels[i].speed = 10.0 * i - 5;
    state.now.steering[i / 2].speed = 4 - 2.0 * i;
  }
  const Totals before = TotalsOf(model, state.now);
  for (int step = 0; step < 5000; ++step) free.Step(state, {}, {0, 0, 0}, 2e-5);
  const Totals after = TotalsOf(model, state.now);
  Expect(after.linear.isApprox(before.linear, 2e-5), "momentum is kept");
  Expect(after.angular.isApprox(before.angular, 2e-5), "angular momentum is kept");
  Expect(std::abs(after.energy / before.energy - 1) < 2e-5, "energy is kept");
}

/// Some start upside down, on the terrain's edge or beyond it, and all are driven wildly.
std::vector<double> DriveFleet(const std::shared_ptr<const FastModel>& model, std::size_t threads) {
  std::vector<Pose> poses;
  for (int i = 0; i < 10; ++i) {
    const double x = i < 8 ? 12.0 * i : model->values.Number("ground.bounds", 2) + 50 * (i - 8);
    poses.push_back({x, 0, model->ground.Height(x, 0) + 2 * (i == 3), 3.0 * (i == 3), 0, 1.0 * i});
  }
  Fleet fleet(std::vector(poses.size(), model), poses, threads);
  const bool some[10] = {true, false, true};
  std::mt19937 random(0);
  std::uniform_real_distribution<double> any(-1, 1);
  for (int round = 0; round < 2 * kParts; ++round) {
    const double a = any(random), b = any(random);
    if (round % 2) {
      fleet.Drive([&](std::size_t i) { return VelocityCommand{a * i, b * 1e308}; }, 5);
      fleet.Fail(round / 2, some);
    } else {
      const TorqueCommand command{{1e308 * a, 500 * b, 0, 400}, {a, b}, b > 0, {0, 1, 0, 0.5}};
      fleet.Drive([&](std::size_t) { return command; }, 5);
    }
    if (round == 7) fleet.Reset(some);
  }
  std::vector<double> rows(fleet.Size() * fleet.Width());
  std::thread other([&] { fleet.Reset(some); });
  fleet.Fail(0, some);
  other.join();
  fleet.Read(rows.data());
  return rows;
}

void GoWrong(const std::shared_ptr<const FastModel>& model) {
  FastStepper stepper = MakeFastStepper(model, {});
  stepper.SetVelocity({NAN, 0, 0}, {0, HUGE_VAL, 0}, {});
  Expect(stepper.Drive(VelocityCommand{1, 0}, 5) == kDiverged, "NaN is a divergence");
}

void Pursue() {
  const Pursuit pursuit{{{{0, 0}, {10, 0}}, {0, 10}}, {2, 2}, {0, 0}, 10, 2, 1, 6, 1.5, 2, 0};
  Pursuit::State state;
  for (const double x : {-1e9, -5.0, 4.0, double(NAN), 9.0, 10.0}) {
    pursuit.Command(state, {x, 0.5}, 0, 1);
  }
  Expect(state.finished && state.progress == 10 && state.error == 0.5, "the goal is reached");
}

}  // namespace

int main(int, char** arguments) {
  const auto model = std::make_shared<const FastModel>(Read(arguments[1]), Scenery());
  TumbleInSpace(*model);
  const std::vector<double> rows = DriveFleet(model, 4);
  Expect(rows == DriveFleet(model, 1), "threads change nothing");
  Expect(rows.back() == kLeftTerrain, "one beyond the edge is marked");
  GoWrong(model);
  Pursue();
  return failures;
}
