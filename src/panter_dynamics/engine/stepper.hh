// The vehicle in lockstep on either engine: its driver, its clock, and how its run stands.
#pragma once

#include <tuple>
#include <utility>

#include "panter_dynamics/control/driver.hh"
#include "panter_dynamics/engine/hill.hh"
#include "panter_dynamics/vehicle/ledger.hh"

// The fast engine's build makes one function of a whole period: see CMakeLists.txt.
#ifndef PANTER_HOT
#define PANTER_HOT
#endif

namespace panter {

using Triple = std::array<double, 3>;
/// x, y, z, roll, pitch and yaw.
using Pose = std::array<double, 6>;

inline Triple ToTriple(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

enum Fault { kNone, kDiverged, kLeftTerrain };

/// The parts that can fail: four motors, four brakes, and the steering.
constexpr int kParts = 9;

/// An engine has the members of `FastEngine`.
template <typename Engine>
class Stepper {
 public:
  template <typename... Arguments>
  explicit Stepper(const Values& values, Arguments&&... of_engine)
      : engine(std::forward<Arguments>(of_engine)...), rules_{values} {}

  Engine engine;

  /// Plain data. With the engine's own, it is all that a run depends on.
  struct Memory {
    State laws;
    Driver::State driver{};
    Demand demand{};
    Motion before{};
    Eigen::Vector3d extra_gravity{0, 0, 0};
    Hill hill{};
    /// A rig's pull (N) towards -x, at the middle of the rear axle.
    double pull = 0;
    long periods = 0;
    double dt = 1, distance = 0, chassis_contact = 0;
    Fault fault = kNone;
  } memory{State(engine.parameters())};

  /// Obeys for so many control periods, or until a fault. One copy serves a vehicle alone and in a
  /// fleet, so the compiler cannot round them differently.
  template <typename Command>
  [[gnu::noinline]] Fault Drive(const Command& command, long periods, Ledger* ledger = nullptr) {
    for (memory.fault = kNone; periods > 0 && !memory.fault; --periods) {
      const Demand& demand = memory.demand = Ask(command);
      constexpr bool by_speed = !std::is_same_v<Command, TorqueCommand>;
      Request request{demand.torques, {}, demand.brakes, rules_.limits_slip[by_speed]};
      // The law of gz_ros2_control's position interface, which also samples once a period.
      for (int i = 0; i < 2; ++i) {
        const double error = demand.steering[i] - engine.Now().steering[i].position;
        request.steering_rates[i] = rules_.steering_gain * error;
      }
      const Eigen::Vector3d from = engine.Now().chassis.position;
      Run(request, false, ledger);
      memory.hill.Move(engine.Now().chassis, from);
      ++memory.periods;
      memory.fault = Look();
    }
    return memory.fault;
  }

  /// Runs one period with the brake on and the chassis damped, as if by the hands that set it down.
  /// Returns the speed (m/s) of whatever still moves most.
  [[gnu::noinline]] double Lower() {
    Request parked;
    parked.is_being_set_down = true;
    Run(parked, true, nullptr);
    memory.laws.battery = engine.parameters().battery.Start();
    const Kinematics& now = engine.Now();
    // The distance counts from here. The last step's share is still to be added.
    memory.distance = -LastStride();
    double speed = std::max(now.chassis.velocity.norm(), now.chassis.angular_velocity.norm());
    for (const Joint& strut : now.struts) speed = std::max(speed, std::abs(strut.speed));
    return speed;
  }

  /// After the first `Lower`. False if it does not come to rest, since it is falling or on ground
  /// too steep to hold it. It then starts from rest where it was put, all the same.
  [[gnu::noinline]] bool Settle(const Pose& put) {
    for (int period = 0, quiet = 0; period < kMostSettlingPeriods; ++period) {
      quiet = Lower() < kSettledSpeed ? quiet + 1 : 0;
      if (quiet == kSettledPeriods) return true;
    }
    if (HasDiverged()) {
      memory.fault = kDiverged;
      return false;
    }
    const double moved = (engine.Now().chassis.position - Eigen::Vector3d(put.data())).norm();
    const double sunk = memory.laws.wheels[2].sinkage.Depth();
    if (rules_.ground_is_known && moved > 0.1 + sunk) {
      SetPose(put);
      for (Wheel::State& wheel : memory.laws.wheels) wheel.sinkage = {};
    }
    SetVelocity({}, {}, {});
    return false;
  }

  void Fail(int part) {
    if (part == kParts - 1) {
      memory.laws.steering_is_stuck = true;
      return;
    }
    Driveline::State& driveline = memory.laws.drivelines.at(part % 4);
    (part < 4 ? driveline.motor_works : driveline.brake_works) = false;
  }

  /// The fields of panter.State, in their order.
  [[gnu::noinline]] auto Read() const {
    const Kinematics& now = engine.Now();
    const Motion &body = now.chassis, &before = memory.before;
    const State& state = memory.laws;
    const Eigen::Matrix3d to_body = body.rotation.transpose();
    const Motion seen = memory.hill.OnRoad(body);
    const Eigen::Matrix3d& r = seen.rotation;
    const Eigen::Vector3d acceleration = (body.velocity - before.velocity) / memory.dt;
    const Eigen::Vector3d gravity = ExtraGravity() - rules_.gravity * Eigen::Vector3d::UnitZ();
    const Triple spin = ToTriple(to_body * body.angular_velocity);
    const PerWheel<double>& brakes = memory.demand.brakes;
    PerWheel<double> torques, loads, travels, slips, radii, grips, temperatures, sinkages, cambers;
    for (int i = 0; i < 4; ++i) {
      torques[i] = state.drivelines[i].torque;
      loads[i] = state.wheels[i].load;
      travels[i] = now.struts[i].position;
      slips[i] = state.wheels[i].SlipRatio();
      radii[i] = state.wheels[i].radius;
      grips[i] = state.wheels[i].tread.grip_used;
      temperatures[i] = state.drivelines[i].motor.temperature;
      sinkages[i] = state.wheels[i].sinkage.Depth();
      cambers[i] = (i % 2 ? 1 : -1) * std::asin(std::clamp(state.wheels[i].lean, -1.0, 1.0));
    }
    return std::make_tuple(
        memory.periods / rules_.periods_a_second, ToTriple(seen.position),
        std::atan2(r(2, 1), r(2, 2)), std::asin(std::clamp(-r(2, 0), -1.0, 1.0)),
        std::atan2(r(1, 0), r(0, 0)), seen.velocity.dot(r.col(0)), spin[2],
        PerSide{now.steering[0].position, now.steering[1].position}, Spins(), torques, loads,
        travels, state.battery.drawn, state.battery.power,
        engine.parameters().battery.StateOfCharge(state.battery), ToTriple(seen.velocity),
        memory.distance + LastStride(), slips, radii, memory.chassis_contact,
        ToTriple(to_body * (acceleration - gravity)), spin,
        ToTriple(to_body * (body.angular_velocity - before.angular_velocity) / memory.dt), grips,
        state.battery.is_cut_off, *std::max_element(brakes.begin(), brakes.end()), temperatures,
        state.battery.voltage, state.battery.current, sinkages, cambers);
  }

  const Driver& driver() const { return rules_.driver; }

  // What a test rig can do. Velocities are in the chassis' axes.
  void SetVelocity(const Triple& linear, const Triple& angular, const PerWheel<double>& spins) {
    Rig([&] { engine.SetVelocity(linear, angular, spins); });
  }
  void SetPose(const Pose& pose) {
    Rig([&] { engine.SetPose(pose); });
  }
  void SetTravel(const PerWheel<double>& travel) {
    Rig([&] { engine.SetTravel(travel); });
  }
  void SetExtraGravity(const Triple& gravity) {
    memory.extra_gravity = Eigen::Vector3d(gravity.data());
  }
  void SetStateOfCharge(double fraction) {
    memory.laws.battery = engine.parameters().battery.StartAt(fraction);
  }
  void SetMotorTemperatures(const PerWheel<double>& temperatures) {
    for (int i = 0; i < 4; ++i) memory.laws.drivelines[i].motor.temperature = temperatures[i];
  }

 private:
  /// With the dampers' own, this (1/s) about critically damps the body on its springs.
  static constexpr double kSettlingDamping = 10;
  /// It has settled once nothing has moved faster than this (m/s) for so many periods.
  static constexpr double kSettledSpeed = 2e-4;
  static constexpr int kSettledPeriods = 10, kMostSettlingPeriods = 300;
  /// Nothing real moves this fast (m/s, rad/s).
  static constexpr double kDivergedSpeed = 1000;
  /// Where only Gazebo knows the ground its edge is unknown, but nothing on the ground sinks this
  /// fast (m/s).
  static constexpr double kFallingSpeed = 30;

  struct Rules : Law {
    using Law::Law;

    Driver driver{values};
    int steps_per_period = values.Number("steps_per_period");
    double periods_a_second = values.Number("periods_a_second");
    double steering_gain = values.Number("steering_gain");
    double gravity = values.Number("gravity");
    double hitch = values.Number("wheels.radius") - values.Number("footprint_height");
    bool ground_is_known = values.Number("ground.is_known");
    /// In torque mode, and in velocity mode.
    std::array<bool, 2> limits_slip{values.Number("limits_slip", 0) != 0,
                                    values.Number("limits_slip", 1) != 0};
  };

  Demand Ask(const TorqueCommand& command) { return rules_.driver.Ask(memory.driver, command); }

  template <typename Command>
  Demand Ask(const Command& command) {
    const Kinematics& now = engine.Now();
    const Motion& body = now.chassis;
    const Course course{body.velocity.dot(body.rotation.col(0)),
                        body.angular_velocity.dot(body.rotation.col(2)), now.steering[0].position,
                        now.steering[1].position, body.velocity.dot(body.rotation.col(1))};
    return rules_.driver.Ask(memory.driver, command, Spins(), course, 1 / rules_.periods_a_second);
  }

  PANTER_HOT void Run(const Request& request, bool damped, Ledger* ledger) {
    memory.chassis_contact = 0;
    const auto forces_of = [&](const Kinematics& now, double dt) {
      memory.distance += (now.chassis.position - memory.before.position).norm();
      memory.before = now.chassis;
      memory.dt = dt;
      Forces forces = Step(engine.parameters(), engine.ground(), now, request, memory.laws, dt);
      memory.chassis_contact = std::max(memory.chassis_contact, forces.chassis_contact);
      if (ledger) ledger->Add(engine.parameters(), now, memory.laws, forces, dt);
      if (memory.pull != 0) {
        forces.chassis.Add({-memory.pull, 0, 0}, rules_.hitch * now.chassis.rotation.col(2));
      }
      if (damped) Damp(forces.chassis, now.chassis);
      return forces;
    };
    engine.Run(rules_.steps_per_period, ExtraGravity(), forces_of);
  }

  Eigen::Vector3d ExtraGravity() const {
    return memory.extra_gravity + memory.hill.ExtraGravity(engine.Now().chassis, rules_.gravity);
  }

  void Damp(Wrench& load, const Motion& motion) const {
    const MassProperties& body = engine.parameters().chassis;
    const Eigen::Matrix3d& turn = motion.rotation;
    Wrench hands{{0, 0, 0}, turn * body.inertia * turn.transpose() * motion.angular_velocity};
    hands.Add(body.mass * motion.VelocityAt(turn * body.centre), turn * body.centre);
    load.force -= kSettlingDamping * hands.force;
    load.torque -= kSettlingDamping * hands.torque;
  }

  Fault Look() {
    const Motion& body = engine.Now().chassis;
    if (HasDiverged()) return kDiverged;
    const bool falls = !rules_.ground_is_known && body.velocity.z() < -kFallingSpeed;
    return falls || !IsOnTerrain(engine.ground(), body, memory.laws) ? kLeftTerrain : kNone;
  }

  bool HasDiverged() const {
    const Kinematics& now = engine.Now();
    double motion = now.chassis.velocity.norm() + now.chassis.angular_velocity.norm();
    for (const Joint& wheel : now.wheels) motion += std::abs(wheel.speed) / 4;
    return !(motion < kDivergedSpeed && now.chassis.position.allFinite());
  }

  PerWheel<double> Spins() const {
    const PerWheel<Joint>& wheels = engine.Now().wheels;
    return {wheels[0].speed, wheels[1].speed, wheels[2].speed, wheels[3].speed};
  }

  double LastStride() const {
    return (engine.Now().chassis.position - memory.before.position).norm();
  }

  /// What a rig does is neither a distance driven nor an acceleration.
  template <typename Change>
  void Rig(Change change) {
    memory.distance += LastStride();
    change();
    memory.before = engine.Now().chassis;
  }

  Rules rules_;
};

}  // namespace panter
