#include "plant/wheel.hh"

namespace panter {
namespace {

constexpr double kLeastRegeneratingSpeed = 0.5;  // rad/s

}  // namespace

Wheel::Wheel(Ecm& ecm, ignition::gazebo::Model model, const Figures& figures, int index)
    : link_(ecm, LinkNamed(ecm, model, figures.Words("wheel_links").at(index))),
      joint_(ecm, model, figures.Words("wheel_joints").at(index)),
      carcass_(figures, index),
      motor_(figures, index),
      friction_(link_.Body().inertia(1, 1), figures.Number("viscous_friction")),
      radius_(figures.Number("wheel_radius")),
      inertia_(link_.Body().inertia(1, 1)),
      excess_inertia_(figures.Number("rotor_excess_inertia")),
      coulomb_friction_(figures.Number("coulomb_friction")),
      brake_torque_(figures.Number("brake_torque", index)),
      contact_slip_(figures.Number("contact_slip")),
      gravity_(figures.Number("gravity")),
      ground_is_known_(figures.Number("ground_is_known") != 0),
      offset_(figures.Vector("wheel_offsets", index)) {
  if (figures.Text("tyre_model") == "contact") {
    joint_.Instrument();
  } else {
    tread_.emplace(figures, index, inertia_ / (radius_ * radius_));
  }
}

void Wheel::Roll(const Ground& ground, const Motion& knuckle, double dt) {
  const Eigen::Vector3d axle = knuckle.rotation.col(1), chassis_up = knuckle.rotation.col(2);
  Motion now = knuckle.At(offset_);
  now.angular_velocity += joint_.Speed() * axle;
  const auto footprint = tread_ ? carcass_.Press(ground, now.position, axle, now.velocity)
                                : EngineContact(ground, now, chassis_up, dt);
  before_ = now;
  angle_before_ = joint_.Position();

  // The link carries its rotor's inertia times the gear ratio squared, but the rotor's angular
  // momentum grows only with the ratio. This takes back the gyroscopic moment of the excess.
  link_.Apply({{0, 0, 0}, excess_inertia_ * joint_.Speed() * now.angular_velocity.cross(axle)});

  const Footprint at = footprint.value_or(Footprint{chassis_up, -radius_ * chassis_up, 0});
  Eigen::Vector3d along = axle.cross(at.normal);
  along = along.norm() > 1e-6 ? along.normalized() : at.normal.unitOrthogonal();
  const Eigen::Vector3d across = at.normal.cross(along), place = now.position + at.lever;
  const Eigen::Vector3d sliding = -now.VelocityAt(at.lever);
  const Surface& surface = ground.SurfaceAt(place.x(), place.y());

  reading_.load = at.load;
  reading_.radius = std::max(0.1 * radius_, -axle.dot(at.lever.cross(along)));
  reading_.slip_speed = sliding.dot(along);
  reading_.ground_speed = now.velocity.dot(along);
  rolling_torque_ = surface.rolling_resistance * at.load * reading_.radius;
  if (!tread_) {
    reading_.grip_used = std::min(1.0, shear_ / std::max(surface.peak_friction * at.load, 1e-3));
    return;
  }
  const Eigen::Array2d force =
      tread_->Step(at.load, {sliding.dot(along), sliding.dot(across)}, reading_.ground_speed,
                   axle.dot(at.normal), surface, dt);
  reading_.grip_used = tread_->GripUsed();
  Wrench wrench;
  wrench.Add(at.load * at.normal + force.x() * along + force.y() * across, at.lever);
  link_.Apply(wrench);
}

/// The engine does not report a contact's force, but it follows from the wheel's own motion.
std::optional<Footprint> Wheel::EngineContact(const Ground& ground, const Motion& now,
                                              const Eigen::Vector3d& chassis_up, double dt) {
  const Eigen::Vector3d acceleration = (now.velocity - before_.velocity) / dt;
  const Eigen::Vector3d force =
      before_.rotation * OnKnuckle().force +
      link_.Body().mass * (acceleration + gravity_ * Eigen::Vector3d::UnitZ());
  const Eigen::Vector3d normal =
      ground_is_known_ ? ground.FacetAt(now.position.x(), now.position.y()).Normal() : chassis_up;
  shear_ = force.cross(normal).norm();
  return Footprint{normal, -radius_ * normal, std::max(0.0, force.dot(normal))};
}

void Wheel::Drive(double request, double brake, bool traction_control, const Battery& battery,
                  double dt) {
  const double speed = joint_.Speed();
  TorqueRange allowed;
  if (traction_control) {
    const double best_slip = tread_ ? tread_->PeakSlip() : contact_slip_;
    // Even at rest the tread must be let move, or the tyre would take too long to wind up.
    const double slip = std::max(best_slip * std::abs(reading_.ground_speed), 0.2);
    // From the shaft's own motion, so that it holds on an obstacle as well as on the ground.
    const double resisting = reading_.motor_torque - inertia_ * (speed - speed_before_) / dt;
    allowed = SlipLimit(reading_.slip_speed, slip, resisting, inertia_ / reading_.radius, dt);
  }
  const double asked = motor_.Step(request, speed, dt, allowed);
  const double torque = Powered(asked, battery, dt);
  reading_.motor_torque = torque;
  speed_before_ = speed;
  // The brake stands in for the slowing that a full battery will not take.
  const double stand_in = battery.IsFull() ? std::abs(asked - torque) : 0;
  const double braking = std::min(brake_torque_, brake * brake_torque_ + stand_in);

  // One element holds for all three, but the ground takes the reaction of the rolling resistance.
  const double limit = braking + coulomb_friction_ + rolling_torque_;
  const auto [viscous, dry] = friction_.Step(speed, limit, dt);
  const double rolling = limit > 0 ? dry * rolling_torque_ / limit : 0;
  joint_.CommandForce(torque + viscous + dry - rolling);
  link_.Apply({{0, 0, 0}, rolling * before_.rotation.col(1)});
}

/// What the battery lets the motor give of a torque.
double Wheel::Powered(double torque, const Battery& battery, double dt) const {
  const double speed = joint_.Speed();
  if (torque * speed >= 0) {
    const double power = motor_.ElectricalPower(torque, speed), most = battery.MostPower(dt);
    return battery.IsCutOff() ? 0 : power > most ? torque * most / power : torque;
  }
  // A wheel that barely turns regenerates nothing, so a full battery can still hold it.
  if (battery.IsFull() && std::abs(speed) > kLeastRegeneratingSpeed) return 0;
  // With no current of its own a motor can slow its wheel, but never turn it the other way.
  const double most = battery.IsCutOff() ? 0.5 * inertia_ * std::abs(speed) / dt : HUGE_VAL;
  return std::clamp(torque, -most, most);
}

double Wheel::Power() const {
  return motor_.ElectricalPower(reading_.motor_torque, (speed_before_ + joint_.Speed()) / 2);
}

Wrench Wheel::OnKnuckle() const {
  const Wrench on_wheel = joint_.Transmitted();
  const Eigen::AngleAxisd spun(angle_before_, Eigen::Vector3d::UnitY());
  return {-(spun * on_wheel.force), -(spun * on_wheel.torque)};
}

}  // namespace panter
