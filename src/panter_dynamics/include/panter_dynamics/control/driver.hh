// Turns a command into torques, steering angles and braking. The ROS drive node and both engines
// use this same driver.
#pragma once

#include "panter_dynamics/control/heading.hh"
#include "panter_dynamics/control/skid.hh"
#include "panter_dynamics/control/speed_trace.hh"
#include "panter_dynamics/control/wheel_speed.hh"

namespace panter {

struct Driver {
  explicit Driver(const DriverSettings& settings);

  Ackermann geometry;
  SpeedControl speed_control;
  SkidControl skid_control;
  TraceControl trace_control;
  WheelSpeedControl wheel_speed_control;
  /// In hybrid mode, both are true.
  bool uses_steering, uses_skid;
  /// 1 for a driven wheel, and 0 for another.
  PerWheel<double> driven;
  double rolling_radius, half_track;  // m

  struct State {
    /// The steering angles that were last demanded (rad).
    PerSide steering{};
    SpeedControl::State speed{};
    SkidControl::State skid{};
    TraceControl::State trace{};
    WheelSpeedControl::State wheels{};
    /// See UpdateCurvatureError.
    double curvature_error = 0;
    /// The estimate of how much faster the treads move than the vehicle (m/s).
    double slip_speed = 0;
  };

  /// A torque command passes straight through, and resets the controllers.
  Demand Update(State& state, const TorqueCommand& command) const {
    state = {SteeringAngles(command.steering, command.is_centre_angle)};
    return {command.torques, state.steering, command.brakes};
  }

  /// A command of wheel speeds resets the other controllers.
  Demand Update(State& state, const WheelSpeedCommand& command, const MeasuredWheels& wheels,
                double dt) const {
    WheelSpeedControl::State loops = state.wheels;
    Demand demand = wheel_speed_control.Update(loops, command, wheels, dt);
    demand.steering = SteeringAngles(command.steering, command.is_centre_angle);
    state = {demand.steering};
    state.wheels = loops;
    return demand;
  }

  /// Returns the demand for the next `dt` seconds. `wheel_speeds` are in rad/s.
  Demand Update(State& state, const VelocityCommand& command, const PerWheel<double>& wheel_speeds,
                const MeasuredMotion& motion, double dt) const {
    state.wheels = {};
    UpdateSteering(state, command, motion, dt);
    const PerWheel<double> tread_speeds = TreadSpeeds(state, wheel_speeds);
    const double speed = EstimateSpeed(state, tread_speeds, motion, dt);
    const bool should_stop = command.speed == 0 && !(uses_skid && command.yaw_rate != 0);
    if (should_stop && speed_control.HoldsAtRest(state.speed, speed)) {
      state.skid = {};
      return FullBrake(state.steering);
    }
    const auto output =
        speed_control.Update(state.speed, command.speed, speed, state.slip_speed, dt);
    Demand demand = DistributeToWheels(state, output);
    if (uses_skid) {
      const auto [left, right] = motion.is_valid ? motion.steering : state.steering;
      const double steered = speed * geometry.CurvatureOfWheels(left, right);
      // Until the vehicle reaches the commanded speed, the yaw rate is scaled to keep the
      // curvature.
      const double speed_fraction = std::abs(command.speed) > kWalkingSpeed
                                        ? std::clamp(speed / command.speed, 0.0, 1.0)
                                        : 1.0;
      const double wanted = speed_fraction * command.yaw_rate;
      const double measured = motion.is_valid ? motion.yaw_rate : wanted;
      demand.torques = skid_control.Update(state.skid, {wanted, steered, measured}, tread_speeds,
                                           output.torque, speed_control.MaxTorque(speed), dt);
    }
    return demand;
  }

  /// `motion` must be valid.
  Demand Update(State& state, const TraceCommand& command, const PerWheel<double>& wheel_speeds,
                const MeasuredMotion& motion, double dt) const {
    state.wheels = {};
    if (command.has_steering) {
      state.steering = command.steering;
    } else {
      UpdateSteering(state, {command.speed, 0}, motion, dt);
    }
    const PerWheel<double> tread_speeds = TreadSpeeds(state, wheel_speeds);
    TraceControl::Slips slips;
    for (int i = 0; i < 4 && std::abs(motion.speed) > kWalkingSpeed; ++i) {
      const double hub_speed = motion.speed + (i % 2 ? 1 : -1) * motion.yaw_rate * half_track;
      slips.braking = std::max(slips.braking, (hub_speed - tread_speeds[i]) / motion.speed);
    }
    slips.sideslip = std::abs(motion.lateral_speed) / std::max(std::abs(motion.speed), kHighSpeed);
    // At high speed the tyres damp their own torsional oscillation. The controller can then use the
    // true speed, so that slip causes no error.
    const double estimate = EstimateSpeed(state, tread_speeds, motion, dt);
    const double weight = std::clamp(std::abs(motion.speed) / kHighSpeed - 1, 0.0, 1.0);
    const double speed = estimate + weight * (motion.speed - estimate);
    return DistributeToWheels(state, trace_control.Update(state.trace, command, speed, slips, dt));
  }

  /// Returns the left and right angles, within full lock. See TorqueCommand for the arguments.
  PerSide SteeringAngles(const PerSide& steering, bool is_centre_angle) const {
    const auto [left, right] = steering;
    const double lock = geometry.max_angle;
    return is_centre_angle ? geometry.WheelAngles(geometry.CurvatureOfAngle(left))
                           : PerSide{std::clamp(left, -lock, lock), std::clamp(right, -lock, lock)};
  }

 private:
  Demand DistributeToWheels(const State& state, SpeedControl::Output output) const {
    Demand demand{{}, state.steering};
    demand.brakes.fill(output.brake);
    for (int i = 0; i < 4; ++i) demand.torques[i] = driven[i] ? output.torque : 0;
    return demand;
  }

  /// Returns each tread's speed along the chassis (m/s). In a turn the front wheels run on a longer
  /// arc, which the cosine corrects.
  PerWheel<double> TreadSpeeds(const State& state, const PerWheel<double>& wheel_speeds) const {
    PerWheel<double> speeds;
    for (int i = 0; i < 4; ++i) {
      speeds[i] = wheel_speeds[i] * rolling_radius * (i < 2 ? std::cos(state.steering[i]) : 1);
    }
    return speeds;
  }

  /// A car cannot turn on the spot, so at zero speed its steering stays where it is.
  void UpdateSteering(State& state, const VelocityCommand& command, const MeasuredMotion& motion,
                      double dt) const {
    if (!uses_steering || (uses_skid && command.speed == 0 && command.yaw_rate != 0)) {
      state.steering = {};
    } else if (command.has_curvature) {
      state.steering = geometry.WheelAngles(command.curvature);
    } else if (command.speed != 0) {
      // In hybrid mode the skid control corrects the heading, so the steering does not.
      const bool corrects = motion.is_valid && !uses_skid;
      if (corrects) {
        state.curvature_error = UpdateCurvatureError(geometry, state.curvature_error, motion, dt);
      }
      state.steering =
          geometry.WheelAngles(command.yaw_rate / command.speed + corrects * state.curvature_error);
    }
  }

  /// Returns the speed of the middle of the rear axle: the median tread speed, minus the estimated
  /// slip. The median ignores one wheel that spins or locks, and averages left and right.
  double EstimateSpeed(State& state, PerWheel<double> speeds, const MeasuredMotion& motion,
                       double dt) const {
    // This sorting network puts the slowest first and the fastest last.
    for (const auto& [a, b] : {std::pair(0, 1), {2, 3}, {0, 2}, {1, 3}}) {
      if (speeds[a] > speeds[b]) std::swap(speeds[a], speeds[b]);
    }
    const double median = (speeds[1] + speeds[2]) / 2;
    if (motion.is_valid) {
      const double max_slip = std::max(kMaxSlipRatio * std::abs(motion.speed), kMaxSlipSpeed);
      const double true_speed =
          std::max(speeds[0] - max_slip, std::min(speeds[3] + max_slip, motion.speed));
      state.slip_speed += (median - true_speed - state.slip_speed) * dt / (kSlipFilterTime + dt);
    }
    return median - state.slip_speed;
  }

  /// The slip estimate has this time constant (s). The speed control itself uses the wheels' speed,
  /// because the wheels respond to their motors sooner than the body does.
  static constexpr double kSlipFilterTime = 0.25;
  /// Slip is compensated only up to this ratio or this speed (m/s). More would only spin the
  /// wheels.
  static constexpr double kMaxSlipRatio = 0.2, kMaxSlipSpeed = 0.3;
  static constexpr double kWalkingSpeed = 1, kHighSpeed = 8;  // m/s
};

}  // namespace panter
