// Tests the fast engine without Python, so that it can run under the sanitizers. test_sanitizers.py
// builds this, and gives it a file with the settings of a vehicle on rough ground.
#include <cstdio>
#include <fstream>
#include <random>

#include "panter_dynamics/control/pure_pursuit.hh"
#include "panter_dynamics/engine/batch.hh"
#include "panter_dynamics/parameters/text_reader.hh"

using namespace panter;

namespace {

int failures = 0;

void Expect(bool holds, const char* what) {
  std::printf("%s: %s\n", holds ? "ok" : "FAILED", what);
  failures += !holds;
}

FastEngineSettings ReadSettings(const char* path) {
  std::ifstream file(path);
  ByName<std::string> text;
  for (std::string key, value; getline(file, key, '=') && getline(file, value);) text[key] = value;
  return TextReader(text).Read<FastEngineSettings>("settings");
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

Totals TotalsOf(const FastModel& model, const MassSettings& masses, const Kinematics& now) {
  Totals totals;
  totals.Add(model.vehicle.chassis, now.chassis);
  for (int i = 0; i < 4; ++i) {
    const Eigen::Vector3d kingpin = Lane(model.vehicle.suspension.kingpin, i);
    Motion knuckle = Lane(KnuckleMotions(model.vehicle, now), i);
    MassProperties carrier = CombineParts(masses.carriers[i]);
    carrier.centre -= kingpin;
    // The knuckle's inertia about its kingpin turns with the steering, and the rest does not.
    const double turning = masses.knuckle_inertias[i][2];
    carrier.inertia(2, 2) -= turning;
    totals.Add(carrier, {knuckle.position, knuckle.velocity, now.chassis.angular_velocity,
                         now.chassis.rotation});
    totals.Add({0, {0, 0, 0}, Eigen::Vector3d(0, 0, turning).asDiagonal()}, knuckle);
    Motion hub = knuckle.At(Lane(model.vehicle.wheels.hub_offset, i));
    hub.angular_velocity += now.wheels.speed[i] * hub.rotation.col(1);
    totals.Add(model.multibody.bodies.wheels[i], hub);
  }
  return totals;
}

/// With no external force, momentum and energy must be conserved while every joint moves.
void TumbleInSpace(const FastModel& model, const MassSettings& masses) {
  Multibody free = model.multibody;
  free.max_steering_torque[0] = free.max_steering_torque[1] = 0;
  free.max_travel = free.max_steering_angle = HUGE_VAL;
  Multibody::State state;
  state.now.chassis.angular_velocity = {2, -1, 1.5};
  for (int i = 0; i < 4; ++i) {
    state.now.struts.speed[i] = 1 - 0.7 * i;
    state.now.wheels.speed[i] = 10.0 * i - 5;
    state.now.steering.speed[i / 2] = 4 - 2.0 * i;
  }
  const Totals before = TotalsOf(model, masses, state.now);
  for (int step = 0; step < 5000; ++step) Integrate(free, state, {}, {0, 0, 0}, 2e-5);
  const Totals after = TotalsOf(model, masses, state.now);
  Expect(after.linear.isApprox(before.linear, 2e-5), "momentum is conserved");
  Expect(after.angular.isApprox(before.angular, 2e-5), "angular momentum is conserved");
  Expect(std::abs(after.energy / before.energy - 1) < 2e-5, "energy is conserved");
}

/// Some vehicles start upside down, on the terrain's edge or beyond it. All get extreme commands.
std::vector<StateRecord> DriveBatch(const std::shared_ptr<const FastModel>& model, double east_edge,
                                    std::size_t threads) {
  std::vector<Pose> poses;
  for (int i = 0; i < 10; ++i) {
    const double x = i < 8 ? 12.0 * i : east_edge + 50 * (i - 8);
    poses.push_back({x, 0, model->ground.Height(x, 0) + 2 * (i == 3), 3.0 * (i == 3), 0, 1.0 * i});
  }
  Batch batch(std::vector(poses.size(), model), poses, threads);
  const bool some[10] = {true, false, true};
  std::mt19937 random(0);
  std::uniform_real_distribution<double> any(-1, 1);
  for (std::size_t round = 0; round < 2 * kPartNames.size(); ++round) {
    const double a = any(random), b = any(random);
    if (round % 2) {
      batch.Drive([&](std::size_t i) { return VelocityCommand{a * i, b * 1e308}; }, 5);
      batch.Fail(round / 2, some);
    } else {
      const TorqueCommand command{{1e308 * a, 500 * b, 0, 400}, {a, b}, b > 0, {0, 1, 0, 0.5}};
      batch.Drive([&](std::size_t) { return command; }, 5);
    }
    if (round == 7) batch.Reset(some);
  }
  std::thread other([&] { batch.Reset(some); });
  batch.Fail(0, some);
  other.join();
  const Batch::Records records = batch.Read();
  return {records.get(), records.get() + batch.Size()};
}

bool AreEqual(const StateRecord& a, const StateRecord& b) {
  bool are_equal = a.fault == b.fault;
  Outputs::ForEachField(
      [&](const char*, auto field) { are_equal &= a.state.*field == b.state.*field; });
  return are_equal;
}

void Diverge(const std::shared_ptr<const FastModel>& model) {
  FastStepper stepper = MakeFastStepper(model, {});
  stepper.SetVelocity({NAN, 0, 0}, {0, HUGE_VAL, 0}, {});
  Expect(stepper.Drive(VelocityCommand{1, 0}, 5) == kDiverged, "NaN is a divergence");
}

void FollowStraightRoute() {
  const PurePursuit pursuit(
      {{{0, 0}, {10, 0}}, {0, 10}, {2, 2}, {0, 0}, 10, 2, 1, 6, 1.5, 2, 0, 0, 1});
  PursuitState state;
  for (const double x : {-1e9, -5.0, 4.0, double(NAN), 9.0, 10.0}) {
    pursuit.Command(state, {x, 0.5}, 0, 1);
  }
  Expect(state.finished && state.progress == 10 && state.error == 0.5, "the goal is reached");
}

}  // namespace

int main(int, char** arguments) {
  const FastEngineSettings settings = ReadSettings(arguments[1]);
  const auto model =
      std::make_shared<const FastModel>(settings, WorldData(), AvailableInstructionSets().back());
  TumbleInSpace(*model, settings.masses);
  const double east_edge = settings.ground.grid->bounds[2];
  const auto parallel = DriveBatch(model, east_edge, 4), serial = DriveBatch(model, east_edge, 1);
  Expect(std::equal(parallel.begin(), parallel.end(), serial.begin(), AreEqual),
         "threads change nothing");
  Expect(parallel.back().fault == kLeftTerrain, "a vehicle beyond the edge has a fault");
  Diverge(model);
  FollowStraightRoute();
  return failures;
}
