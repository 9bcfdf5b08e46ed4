// Turns a command into a demand on the plant. The drive node and both engines use this.
#pragma once

#include "panter_dynamics/control/heading.hh"
#include "panter_dynamics/control/skid.hh"
#include "panter_dynamics/control/trace.hh"

namespace panter {

struct Driver : Law {
  using Law::Law;

  Ackermann geometry{values.Number("geometry.wheelbase"), values.Number("geometry.kingpin_width"),
                     values.Number("steering.max_angle")};
  SpeedControl speed_control{values};
  SkidControl skid_control{values};
  TraceControl trace_control{values};
  bool steers = values.Text("steering.mode") != "skid";
  bool skids = values.Text("steering.mode") != "ackermann";
  PerWheel<double> driven = values.Four("driven");
  double radius = values.Number("rolling_radius");
  double half_track = values.Number("geometry.track") / 2;

  struct State {
    PerSide steering{};
    SpeedControl::State speed{};
    SkidControl::State skid{};
    TraceControl::State trace{};
    double lost_curvature = 0, slip = 0;
  };

  /// The loops forget their past.
  Demand Ask(State& state, const TorqueCommand& command) const {
    state = {Angles(command.steering, command.is_centre_angle)};
    return {command.torques, state.steering, command.brakes};
  }

  /// For the next `dt` seconds. With no `course` the tyres are taken not to slip.
  Demand Ask(State& state, const VelocityCommand& command, const PerWheel<double>& spins,
             const std::optional<Course>& course, double dt) const {
    Steer(state, command, course, dt);
    const PerWheel<double> treads = Treads(state, spins);
    const double speed = Speed(state, treads, course, dt);
    const bool stops = command.speed == 0 && !(skids && command.yaw_rate != 0);
    if (stops && speed_control.Holds(state.speed, speed)) {
      state.skid = {};
      return {{}, state.steering};
    }
    const auto effort = speed_control.Update(state.speed, command.speed, speed, state.slip, dt);
    Demand demand = Spread(state, effort);
    if (skids) {
      const auto [left, right] = course ? PerSide{course->left, course->right} : state.steering;
      const double steered = speed * geometry.CurvatureOfWheels(left, right);
      // A yaw rate goes with its speed. Until the vehicle has that, the path's curve is kept.
      const double share = std::abs(command.speed) > kWalkingSpeed
                               ? std::clamp(speed / command.speed, 0.0, 1.0)
                               : 1.0;
      const double wanted = share * command.yaw_rate;
      demand.torques =
          skid_control.Update(state.skid, {wanted, steered, course ? course->yaw_rate : wanted},
                              treads, effort.torque, speed_control.MostTorque(speed), dt);
    }
    return demand;
  }

  Demand Ask(State& state, const TraceCommand& command, const PerWheel<double>& spins,
             const Course& course, double dt) const {
    if (command.steering) {
      state.steering = *command.steering;
    } else {
      Steer(state, {command.speed, 0}, course, dt);
    }
    const PerWheel<double> treads = Treads(state, spins);
    TraceControl::Feel feel;
    for (int i = 0; i < 4 && std::abs(course.speed) > kWalkingSpeed; ++i) {
      const double ground = course.speed + (i % 2 ? 1 : -1) * course.yaw_rate * half_track;
      feel.locking = std::max(feel.locking, (ground - treads[i]) / course.speed);
    }
    feel.drifting = std::abs(course.sideways) / std::max(std::abs(course.speed), kDampedSpeed);
    // At speed a tyre damps its own wind-up, so the loop can run on the truth, and slip is no
    // error.
    const double felt = Speed(state, treads, course, dt);
    const double trust = std::clamp(std::abs(course.speed) / kDampedSpeed - 1, 0.0, 1.0);
    const double speed = felt + trust * (course.speed - felt);
    return Spread(state, trace_control.Update(state.trace, command, speed, feel, dt));
  }

  /// With `is_centre_angle`, the first is that, and the second is not used.
  PerSide Angles(const PerSide& steering, bool is_centre_angle) const {
    const auto [left, right] = steering;
    const double lock = geometry.max_angle;
    return is_centre_angle ? geometry.WheelAngles(geometry.CurvatureOfAngle(left))
                           : PerSide{std::clamp(left, -lock, lock), std::clamp(right, -lock, lock)};
  }

  Demand Spread(const State& state, SpeedControl::Effort effort) const {
    Demand demand{{}, state.steering};
    demand.brakes.fill(effort.brake);
    for (int i = 0; i < 4; ++i) demand.torques[i] = driven[i] ? effort.torque : 0;
    return demand;
  }

  /// In a turn the front wheels run on a longer arc, which the cosine takes out.
  PerWheel<double> Treads(const State& state, const PerWheel<double>& spins) const {
    PerWheel<double> treads;
    for (int i = 0; i < 4; ++i) {
      treads[i] = spins[i] * radius * (i < 2 ? std::cos(state.steering[i]) : 1);
    }
    return treads;
  }

  /// A car cannot turn on the spot, so at zero speed its steering stays where it is.
  void Steer(State& state, const VelocityCommand& command, const std::optional<Course>& course,
             double dt) const {
    if (!steers || (skids && command.speed == 0 && command.yaw_rate != 0)) {
      state.steering = {};
    } else if (command.curvature) {
      state.steering = geometry.WheelAngles(*command.curvature);
    } else if (command.speed != 0) {
      // Where the wheels' speeds hold the heading, the steering need not.
      const bool learns = course && !skids;
      if (learns) state.lost_curvature = LostCurvature(geometry, state.lost_curvature, *course, dt);
      state.steering =
          geometry.WheelAngles(command.yaw_rate / command.speed + learns * state.lost_curvature);
    }
  }

  /// That of the middle of the rear axle: the four treads' median, less its slip. The median leaves
  /// out a wheel that spins or locks, and evens out left and right.
  double Speed(State& state, PerWheel<double> treads, const std::optional<Course>& course,
               double dt) const {
    for (const auto& [a, b] : {std::pair(0, 1), {2, 3}, {0, 2}, {1, 3}}) {
      if (treads[a] > treads[b]) std::swap(treads[a], treads[b]);
    }
    const double median = (treads[1] + treads[2]) / 2;
    if (course) {
      const double room = std::max(kMostSlip * std::abs(course->speed), kMostSlipSpeed);
      const double truth = std::max(treads[0] - room, std::min(treads[3] + room, course->speed));
      state.slip += (median - truth - state.slip) * dt / (kSlipTime + dt);
    }
    return median - state.slip;
  }

  /// The wheels' slip is followed over this long (s). The speed loop itself stays on the wheels,
  /// which answer their motors sooner than the body does.
  static constexpr double kSlipTime = 0.25;
  /// No more slip than this share of the speed, or this speed (m/s), is made up for. More only
  /// spins.
  static constexpr double kMostSlip = 0.2, kMostSlipSpeed = 0.3;
  static constexpr double kWalkingSpeed = 1, kDampedSpeed = 8;  // m/s
};

}  // namespace panter
