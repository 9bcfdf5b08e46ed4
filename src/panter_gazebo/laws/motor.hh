// One motor with its gearbox. Torques and speeds are those of the wheel.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "laws/figures.hh"

namespace panter {

struct TorqueRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

class Motor {
 public:
  Motor(const Figures& figures, int wheel)
      : max_torque_(figures.Number("motor_torque", wheel)),
        max_power_(figures.Number("motor_power")),
        top_speed_(figures.Number("motor_top_speed")),
        lag_(figures.Number("motor_lag")),
        efficiency_(figures.Number("motor_efficiency")) {}

  /// What the motor can give at this speed.
  TorqueRange Envelope(double speed) const {
    const double limit = std::min(max_torque_, max_power_ / std::max(std::abs(speed), 1e-9));
    // DART treats a joint velocity limit as a brake of unlimited strength, so top speed is a taper.
    const double taper = std::clamp(1 - (std::abs(speed) / top_speed_ - 1) / kTaperSpan, 0.0, 1.0);
    return speed > 0 ? TorqueRange{-limit, limit * taper} : TorqueRange{-limit * taper, limit};
  }

  /// The torque for the next `dt` seconds. It rises with a lag, but the limits cut it at once.
  double Step(double request, double speed, double dt, TorqueRange allowed = {}) {
    const TorqueRange envelope = Envelope(speed);
    const double target = std::clamp(request, envelope.least, envelope.most);
    const double least = std::max(envelope.least, allowed.least);
    const double most = std::min(envelope.most, allowed.most);
    const double closed = lag_ > 0 ? -std::expm1(-dt / lag_) : 1.0;
    // The mean over the step: its last value would lead by half a step.
    const double mean = target + (torque_ - target) * closed * lag_ / dt;
    torque_ = std::clamp(torque_ + (target - torque_) * closed, least, most);
    return std::clamp(mean, least, most);
  }

  /// Drawn from the battery (W); negative when regenerating.
  double ElectricalPower(double torque, double speed) const {
    const double power = torque * speed;
    return power > 0 ? power / efficiency_ : power * efficiency_;
  }

 private:
  static constexpr double kTaperSpan = 0.05;

  double max_torque_, max_power_, top_speed_, lag_, efficiency_;
  double torque_ = 0;
};

/// Traction control: the torques that keep a wheel's slip speed (m/s) within `allowed_slip`.
/// `resisting` is the torque that the ground and friction now take. It only ever takes torque away.
inline TorqueRange SlipLimit(double slip, double allowed_slip, double resisting,
                             double inertia_over_radius, double dt) {
  const double gain = inertia_over_radius / std::max(0.02, 3 * dt);
  return {std::min(0.0, resisting - gain * (allowed_slip + slip)),
          std::max(0.0, resisting + gain * (allowed_slip - slip))};
}

}  // namespace panter
