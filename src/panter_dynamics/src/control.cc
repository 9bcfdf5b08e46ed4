// Sets up the driver and its controllers from their settings.
#include "panter_dynamics/control/driver.hh"

namespace panter {

Ackermann::Ackermann(double given_wheelbase, double given_kingpin_width, double given_max_angle)
    : wheelbase(given_wheelbase),
      kingpin_width(given_kingpin_width),
      max_angle(given_max_angle),
      max_curvature(1 / (wheelbase / std::tan(max_angle) + kingpin_width / 2)),
      max_centre_angle(std::atan(wheelbase * max_curvature)) {}

SpeedControl::SpeedControl(const DriverSettings& settings) {
  // The bandwidth (rad/s) is well below the tyres' torsional frequency. It is also at most this
  // fraction of the motors' own bandwidth.
  constexpr double kMaxBandwidth = 6, kMotorBandwidthFraction = 0.5;
  // The motor's lag and the output filter together are at least this long (s).
  constexpr double kMinLag = 0.02;

  const MotorSettings& motor = settings.motor;
  const double radius = settings.rolling_radius, driven_wheels = Sum(settings.driven);
  bandwidth = std::min(kMaxBandwidth, kMotorBandwidthFraction / std::max(motor.lag, 1e-6));
  gain =
      bandwidth * (settings.mass * radius + Sum(settings.wheel_inertias) / radius) / driven_wheels;
  filter_time = std::max(0.0, kMinLag - motor.lag);
  max_torque = settings.max_wheel_torque;
  max_regenerating_torque = max_torque * motor.regeneration;
  full_brake_torque = std::max(1.0, settings.total_brake_torque / driven_wheels);
  max_torque_times_speed = settings.max_motor_power * radius;
  top_speed = motor.top_speed;
}

SkidControl::SkidControl(const DriverSettings& settings)
    : driven(settings.driven),
      wheel_inertias(settings.wheel_inertias),
      rolling_radius(settings.rolling_radius),
      half_track(settings.geometry.track / 2),
      half_skid_track(settings.skid_track / 2),
      top_speed(settings.motor.top_speed) {
  // A wheel's loop has this fraction of the bandwidth that its motor and its sampling allow.
  constexpr double kBandwidthFraction = 0.6, kSamplingDelay = 0.015;
  bandwidth = kBandwidthFraction / (settings.motor.lag + kSamplingDelay);
}

TraceControl::TraceControl(const DriverSettings& settings) : feedback(settings) {
  const double radius = settings.rolling_radius, driven_wheels = Sum(settings.driven);
  inertia_gain = feedback.gain / feedback.bandwidth;
  slope_gain = settings.mass * settings.gravity * radius / driven_wheels;
  drag_gain = settings.drag_factor * radius / driven_wheels;
}

WheelSpeedControl::WheelSpeedControl(const DriverSettings& settings)
    : driven(settings.driven),
      wheel_inertias(settings.wheel_inertias),
      rolling_radius(settings.rolling_radius),
      max_torque(settings.max_wheel_torque),
      max_speed(settings.motor.top_speed / rolling_radius) {
  // The loops are tuned for this control period (s). With more gain on the torque than this, a slow
  // motor would always be asked for its limit.
  constexpr double kPeriod = 0.01, kMaxTorqueGain = 8;
  // These are the fractions: of the torque loop's bandwidth for a free wheel, of that for the fast
  // estimate, and of a gripping wheel's bandwidth for the slow estimate.
  constexpr double kFreeFraction = 0.6, kFastFraction = 0.7, kSlowFraction = 0.2;

  const double response = -std::expm1(-kPeriod / std::max(settings.motor.lag, 1e-6));
  torque_gain = std::min(kMaxTorqueGain, 1 / response);
  bandwidth = kFreeFraction * torque_gain * response / kPeriod;
  fast_bandwidth = kFastFraction * bandwidth;
  const double vehicle_inertia = settings.mass * rolling_radius * rolling_radius / Sum(driven);
  for (int i = 0; i < 4; ++i) {
    // The compensator's pole is at the gripping wheel's natural frequency. That gives a damping
    // ratio of at least a half.
    const double inertia_ratio = wheel_inertias[i] / (wheel_inertias[i] + vehicle_inertia);
    const double pole = std::sqrt(inertia_ratio * bandwidth * fast_bandwidth);
    slow_weights[i] = std::min(1.0, pole / fast_bandwidth);
    slow_bandwidths[i] = kSlowFraction * pole;
  }
}

Driver::Driver(const DriverSettings& settings)
    : geometry(settings.geometry.wheelbase, settings.geometry.kingpin_width,
               settings.steering.max_angle),
      speed_control(settings),
      skid_control(settings),
      trace_control(settings),
      wheel_speed_control(settings),
      uses_steering(settings.steering.mode != SteeringMode::kSkid),
      uses_skid(settings.steering.mode != SteeringMode::kAckermann),
      driven(settings.driven),
      rolling_radius(settings.rolling_radius),
      half_track(settings.geometry.track / 2) {}

}  // namespace panter
