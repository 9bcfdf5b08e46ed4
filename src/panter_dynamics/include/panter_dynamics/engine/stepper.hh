// Runs one vehicle in lockstep, on either engine: its driver, its clock and its faults.
#pragma once

#include <utility>

#include "panter_dynamics/control/driver.hh"
#include "panter_dynamics/engine/measured_wheels.hh"
#include "panter_dynamics/engine/outputs.hh"
#include "panter_dynamics/engine/road_slope.hh"
#include "panter_dynamics/vehicle/energy_balance.hh"

namespace panter {

/// x, y, z (m), and roll, pitch and yaw (rad).
using Pose = std::array<double, 6>;

/// The parts that can fail, in the order of the numbers that `Stepper::Fail` takes.
constexpr std::array kPartNames{"motor.front_left", "motor.front_right", "motor.rear_left",
                                "motor.rear_right", "brake.front_left",  "brake.front_right",
                                "brake.rear_left",  "brake.rear_right",  "steering"};

/// The constants that a Stepper needs, other than its engine's.
struct StepperModel {
  explicit StepperModel(const VehicleSettings& settings);

  Driver driver;
  TimingSettings timing;
  double gravity;  // m/s²
  /// The rear axle's height above base_footprint (m).
  double hitch_height;
  bool traction_control_in_torque_mode, traction_control_in_velocity_mode;
};

/// `Engine` must have the public methods of FastEngine.
template <typename Engine>
class Stepper {
 public:
  template <typename... Arguments>
  explicit Stepper(const StepperModel& model, Arguments&&... engine_arguments)
      : engine(std::forward<Arguments>(engine_arguments)...), model_(model) {}

  Engine engine;

  /// This has no pointers. Together with the engine's state, a copy of it is a snapshot.
  struct State {
    VehicleState vehicle;
    Driver::State driver{};
    Demand demand = FullBrake();
    /// The chassis' motion at the start of the last physics step.
    Motion last_motion{};
    /// Test rigs set these three. The drawbar pulls the rear axle towards -x (N).
    Eigen::Vector3d extra_gravity{0, 0, 0};
    RoadSlope road_slope{};
    double drawbar_force = 0;
    long periods = 0;
    double last_dt = 1, distance = 0;
    /// The greatest force of the ground on the chassis in the last control period (N).
    double chassis_contact = 0;
    Fault fault = kNoFault;
  } state{VehicleState(engine.model())};

  /// Applies a command for so many control periods, or until a fault. If `energy` is not null, the
  /// work done is added to it.
  ///
  /// It is never inlined, so a vehicle alone and in a batch run the same code and round alike.
  template <typename Command>
  [[gnu::noinline]] Fault Drive(const Command& command, long periods,
                                EnergyBalance* energy = nullptr) {
    for (state.fault = kNoFault; periods > 0 && !state.fault; --periods) {
      const Demand& demand = state.demand = UpdateDriver(command);
      // Wheel speeds count as torque mode, because a skid turn needs slip.
      const bool traction_control =
          std::is_same_v<Command, TorqueCommand> || std::is_same_v<Command, WheelSpeedCommand>
              ? model_.traction_control_in_torque_mode
              : model_.traction_control_in_velocity_mode;
      Request request{demand.torques, {}, demand.brakes, traction_control};
      // This is the law of gz_ros2_control's position interface, which also runs once per period.
      for (int i = 0; i < 2; ++i) {
        const double error = demand.steering[i] - engine.Now().steering.position[i];
        request.steering_rates[i] = model_.timing.steering_gain * error;
      }
      const Eigen::Vector3d from = engine.Now().chassis.position;
      RunPeriod(request, energy);
      state.road_slope.Advance(engine.Now().chassis, from);
      ++state.periods;
      state.fault = CheckFault();
    }
    return state.fault;
  }

  /// Runs one period with the brake on and with extra damping on the chassis. The clock, the
  /// distance and the battery do not advance. Returns the greatest speed that remains (m/s, rad/s).
  [[gnu::noinline]] double SettleOnePeriod() {
    Request parked;
    parked.is_settling = true;
    RunPeriod(parked, nullptr);
    state.vehicle.battery = engine.model().battery.InitialState();
    const Kinematics& now = engine.Now();
    // The next step will add the last step's distance, and this cancels it.
    state.distance = -LastStepDistance();
    double speed = std::max(now.chassis.velocity.norm(), now.chassis.angular_velocity.norm());
    for (int i = 0; i < 4; ++i) speed = std::max(speed, std::abs(now.struts.speed[i]));
    return speed;
  }

  /// Lets the vehicle come to rest. Call it after one `SettleOnePeriod`.
  ///
  /// Returns false if it does not, because it is falling or the ground is too steep to hold it. It
  /// then starts from rest at `start`.
  [[gnu::noinline]] bool Settle(const Pose& start) {
    for (int period = 0, quiet = 0; period < kMaxSettlingPeriods; ++period) {
      quiet = SettleOnePeriod() < kSettledSpeed ? quiet + 1 : 0;
      if (quiet == kSettledPeriods) return true;
    }
    if (HasDiverged()) {
      state.fault = kDiverged;
      return false;
    }
    const double moved = (engine.Now().chassis.position - Eigen::Vector3d(start.data())).norm();
    const double sinkage = state.vehicle.wheels.sinkage.Depth()[2];
    if (engine.ground().is_known() && moved > 0.1 + sinkage) {
      SetPose(start);
      state.vehicle.wheels.sinkage = {};
    }
    SetVelocity({}, {}, {});
    return false;
  }

  /// `part` is an index into kPartNames.
  void Fail(std::size_t part) {
    if (part == kPartNames.size() - 1) {
      state.vehicle.steering_is_stuck = true;
      return;
    }
    Driveline::State& driveline = state.vehicle.driveline;
    (part < 4 ? driveline.motor_works : driveline.brake_works)[part % 4] = 0;
  }

  [[gnu::noinline]] Outputs Read() const {
    const Kinematics& now = engine.Now();
    const Motion &body = now.chassis, &last = state.last_motion;
    const Battery::State& battery = state.vehicle.battery;
    const Eigen::Matrix3d to_body = body.rotation.transpose();
    const Motion on_road = state.road_slope.MotionOnRoad(body);
    const Eigen::Matrix3d& r = on_road.rotation;
    const Eigen::Vector3d acceleration = (body.velocity - last.velocity) / state.last_dt;
    const Eigen::Vector3d gravity = ExtraGravity() - model_.gravity * Eigen::Vector3d::UnitZ();

    Outputs out;
    out.time = state.periods / model_.timing.periods_per_second;
    out.position = ToTriple(on_road.position);
    out.velocity = ToTriple(on_road.velocity);
    out.roll = std::atan2(r(2, 1), r(2, 2));
    out.pitch = std::asin(std::clamp(-r(2, 0), -1.0, 1.0));
    out.yaw = std::atan2(r(1, 0), r(0, 0));
    out.speed = on_road.velocity.dot(r.col(0));
    out.distance = state.distance + LastStepDistance();
    out.angular_velocity = ToTriple(to_body * body.angular_velocity);
    out.yaw_rate = out.angular_velocity[2];
    out.angular_acceleration =
        ToTriple(to_body * (body.angular_velocity - last.angular_velocity) / state.last_dt);
    out.specific_force = ToTriple(to_body * (acceleration - gravity));
    out.chassis_contact = state.chassis_contact;
    out.steering = SteeringAngles();
    out.brake = *std::max_element(state.demand.brakes.begin(), state.demand.brakes.end());
    out.energy = battery.energy_drawn;
    out.power = battery.power;
    out.voltage = battery.voltage;
    out.current = battery.current;
    out.state_of_charge = engine.model().battery.StateOfCharge(battery);
    out.battery_empty = battery.is_cut_off;
    out.wheel_speeds = WheelSpeeds();
    out.wheel_torques = state.vehicle.driveline.torque.ToArray();
    out.motor_temperatures = state.vehicle.driveline.motor.temperature.ToArray();
    out.suspension_travel = now.struts.position.ToArray();
    const Wheels::State& wheels = state.vehicle.wheels;
    out.wheel_loads = wheels.load.ToArray();
    out.wheel_slips = wheels.SlipRatio().ToArray();
    out.rolling_radii = wheels.rolling_radius.ToArray();
    out.grip_used = wheels.tread.grip_used.ToArray();
    out.sinkage = wheels.sinkage.Depth().ToArray();
    out.cambers = (Lanes(-1, 1, -1, 1) * asin(clamp(wheels.sin_camber, -1, 1))).ToArray();
    return out;
  }

  const Driver& driver() const { return model_.driver; }

  /// Replaces the terrain's heights, so that a long trip needs only the ground near the vehicle.
  void SetGrid(const GridSettings& settings, HeightGrid grid) {
    engine.SetGround(engine.ground().WithGrid(settings, std::move(grid)));
    state.vehicle.chassis_contact.ForgetGround();
  }

  // Test rigs use the following methods. Velocities are in the chassis' axes.
  void SetVelocity(const Triple& linear, const Triple& angular,
                   const PerWheel<double>& wheel_speeds) {
    Teleport([&] { engine.SetVelocity(linear, angular, wheel_speeds); });
  }
  void SetPose(const Pose& pose) {
    Teleport([&] { engine.SetPose(pose); });
  }
  void SetTravel(const PerWheel<double>& travel) {
    Teleport([&] { engine.SetTravel(travel); });
  }
  void SetExtraGravity(const Triple& gravity) { state.extra_gravity = ToVector(gravity); }
  void SetStateOfCharge(double fraction) {
    state.vehicle.battery = engine.model().battery.StateAt(fraction);
  }
  void SetMotorTemperatures(const PerWheel<double>& temperatures) {
    state.vehicle.driveline.motor.temperature = temperatures;
  }

 private:
  /// With the dampers, this rate (1/s) makes the body on its springs about critically damped.
  static constexpr double kSettlingDamping = 10;
  /// The vehicle has settled when nothing has moved faster than this (m/s) for so many periods.
  static constexpr double kSettledSpeed = 2e-4;
  static constexpr int kSettledPeriods = 10, kMaxSettlingPeriods = 300;
  /// No real vehicle moves this fast (m/s, rad/s).
  static constexpr double kDivergedSpeed = 1000;
  /// If only Gazebo knows the ground, a vehicle that falls this fast (m/s) has passed its edge.
  static constexpr double kFallingSpeed = 30;

  Demand UpdateDriver(const TorqueCommand& command) {
    return model_.driver.Update(state.driver, command);
  }

  Demand UpdateDriver(const WheelSpeedCommand& command) {
    const MeasuredWheels wheels = MeasureWheels(engine.Now(), state.vehicle);
    const double period = 1 / model_.timing.periods_per_second;
    return model_.driver.Update(state.driver, command, wheels, period);
  }

  template <typename Command>
  Demand UpdateDriver(const Command& command) {
    const Motion& body = engine.Now().chassis;
    const MeasuredMotion motion{true, body.velocity.dot(body.rotation.col(0)),
                                body.angular_velocity.dot(body.rotation.col(2)), SteeringAngles(),
                                body.velocity.dot(body.rotation.col(1))};
    const double period = 1 / model_.timing.periods_per_second;
    return model_.driver.Update(state.driver, command, WheelSpeeds(), motion, period);
  }

  void RunPeriod(const Request& request, EnergyBalance* energy) {
    state.chassis_contact = 0;
    const auto compute_forces = [&](const Kinematics& now, double dt) {
      state.distance += (now.chassis.position - state.last_motion.position).norm();
      state.last_motion = now.chassis;
      state.last_dt = dt;
      Forces forces =
          engine.step_function()(engine.model(), engine.ground(), now, request, state.vehicle, dt);
      state.chassis_contact = std::max(state.chassis_contact, forces.chassis_contact);
      if (energy) AddWork(*energy, engine.model(), now, state.vehicle, forces, dt);
      if (state.drawbar_force != 0) {
        forces.chassis.Add({-state.drawbar_force, 0, 0},
                           model_.hitch_height * now.chassis.rotation.col(2));
      }
      if (request.is_settling) AddSettlingDamping(forces.chassis, now.chassis);
      return forces;
    };
    engine.Run(model_.timing.steps_per_period, ExtraGravity(), compute_forces);
  }

  Eigen::Vector3d ExtraGravity() const {
    return state.extra_gravity +
           state.road_slope.ExtraGravity(engine.Now().chassis, model_.gravity);
  }

  void AddSettlingDamping(Wrench& load, const Motion& motion) const {
    const MassProperties& body = engine.model().chassis;
    const Eigen::Matrix3d& r = motion.rotation;
    Wrench momentum{{0, 0, 0}, r * body.inertia * r.transpose() * motion.angular_velocity};
    momentum.Add(body.mass * motion.VelocityAt(r * body.centre), r * body.centre);
    load.force -= kSettlingDamping * momentum.force;
    load.torque -= kSettlingDamping * momentum.torque;
  }

  Fault CheckFault() const {
    const Motion& body = engine.Now().chassis;
    if (HasDiverged()) return kDiverged;
    const bool is_falling = !engine.ground().is_known() && body.velocity.z() < -kFallingSpeed;
    const bool is_on_terrain = IsOnTerrain(engine.ground(), body, state.vehicle);
    return is_falling || !is_on_terrain ? kLeftTerrain : kNoFault;
  }

  bool HasDiverged() const {
    const Kinematics& now = engine.Now();
    const double speed = now.chassis.velocity.norm() + now.chassis.angular_velocity.norm() +
                         Sum(abs(now.wheels.speed)) / 4;
    return !(speed < kDivergedSpeed && now.chassis.position.allFinite());
  }

  PerWheel<double> WheelSpeeds() const { return engine.Now().wheels.speed.ToArray(); }

  PerSide SteeringAngles() const {
    const Lanes& angles = engine.Now().steering.position;
    return {angles[0], angles[1]};
  }

  double LastStepDistance() const {
    return (engine.Now().chassis.position - state.last_motion.position).norm();
  }

  /// Makes a change that must count neither as distance driven nor as acceleration.
  template <typename Change>
  void Teleport(Change change) {
    state.distance += LastStepDistance();
    change();
    state.vehicle.ForgetLastSpeeds();
    state.last_motion = engine.Now().chassis;
  }

  StepperModel model_;
};

}  // namespace panter
