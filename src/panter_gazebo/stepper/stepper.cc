#include "stepper/stepper.hh"

#include <ignition/gazebo/Link.hh>
#include <ignition/gazebo/components/AngularVelocityCmd.hh>
#include <ignition/gazebo/components/JointPositionReset.hh>
#include <ignition/gazebo/components/JointVelocityReset.hh>
#include <ignition/gazebo/components/LinearVelocityCmd.hh>
#include <ignition/gazebo/components/PoseCmd.hh>
#include <ignition/math/eigen3/Conversions.hh>

namespace panter {
namespace {

namespace components = ignition::gazebo::components;
using ignition::math::Vector3d;
using ignition::math::eigen3::convert;

/// With the dampers' own, this (1/s) about critically damps the body on its springs.
constexpr double kSettlingDamping = 10;
/// Nothing real moves this fast (m/s, rad/s).
constexpr double kDivergedSpeed = 1000;

Triple ToTriple(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }
Vector3d ToVector(const Triple& v) { return {v[0], v[1], v[2]}; }

}  // namespace

Stepper::Stepper(std::unique_ptr<Lockstep> world, const std::string& model, const Figures& figures)
    : lockstep_(std::move(world)),
      model_(lockstep_->ModelNamed(model).Entity()),
      plant_(lockstep_->Entities(), model_, figures),
      steps_per_period_(figures.Number("steps_per_period")),
      steering_gain_(figures.Number("steering_gain")),
      gravity_(figures.Number("gravity")) {}

bool Stepper::Advance(const PerWheel& torques, const std::array<double, 2>& steering, double brake,
                      bool traction_control) {
  Request request{torques, {}, brake, traction_control};
  // The law of gz_ros2_control's position interface, which also samples once a period.
  for (int i = 0; i < 2; ++i) {
    request.steering_rates[i] =
        steering_gain_ * (steering[i] - plant_.steering_joints[i].Position());
  }
  Run(request, false);
  return IsSound() && plant_.IsOnTerrain();
}

double Stepper::Settle() {
  Run(Request(), true);
  const Motion body = plant_.probe.Read();
  // The distance counts from here. The last step's share is still to be added.
  distance_ = -(body.position - before_.position).norm();
  double speed = std::max(body.velocity.norm(), body.angular_velocity.norm());
  for (const JointHandle& strut : plant_.strut_joints) {
    speed = std::max(speed, std::abs(strut.Speed()));
  }
  return speed;
}

void Stepper::Run(const Request& request, bool damped) {
  chassis_contact_ = 0;
  lockstep_->Run(steps_per_period_, [&](double dt) { Step(request, damped, dt); });
}

/// What a rig does is neither a distance driven nor an acceleration.
void Stepper::Refresh() {
  distance_ += (plant_.probe.Read().position - before_.position).norm();
  lockstep_->Refresh();
  before_ = plant_.probe.Read();
}

void Stepper::Step(const Request& request, bool damped, double dt) {
  const Motion now = plant_.probe.Read();
  distance_ += (now.position - std::exchange(before_, now).position).norm();
  dt_ = dt;
  plant_.Carry(dt);
  plant_.Drive(request, dt);
  chassis_contact_ = std::max(chassis_contact_, plant_.chassis_contact);

  if (damped) {
    const MassProperties& body = plant_.chassis.Body();
    const Eigen::Matrix3d& turn = before_.rotation;
    Wrench hands{{0, 0, 0}, turn * body.inertia * turn.transpose() * before_.angular_velocity};
    hands.Add(body.mass * before_.VelocityAt(turn * body.centre), turn * body.centre);
    plant_.chassis.Apply({-kSettlingDamping * hands.force, -kSettlingDamping * hands.torque});
  }
  if (extra_gravity_) {
    Ecm& ecm = lockstep_->Entities();
    for (const Entity link : ignition::gazebo::Model(model_).Links(ecm)) {
      // The links that turn against the chassis have their centres at their origins.
      const MassProperties body = MassOf(ecm, link);
      Wrench weight;
      weight.Add(body.mass * *extra_gravity_, before_.rotation * body.centre);
      ignition::gazebo::Link(link).AddWorldWrench(ecm, convert(weight.force),
                                                  convert(weight.torque));
    }
  }
}

Reading Stepper::Read() const {
  const Motion now = plant_.probe.Read();
  const Eigen::Matrix3d to_body = now.rotation.transpose(), &r = now.rotation;
  const Eigen::Vector3d acceleration = (now.velocity - before_.velocity) / dt_;
  const Eigen::Vector3d gravity =
      extra_gravity_.value_or(Eigen::Vector3d::Zero()) - gravity_ * Eigen::Vector3d::UnitZ();

  Reading reading;
  reading.position = ToTriple(now.position);
  reading.rpy = {std::atan2(r(2, 1), r(2, 2)), std::asin(std::clamp(-r(2, 0), -1.0, 1.0)),
                 std::atan2(r(1, 0), r(0, 0))};
  reading.velocity = ToTriple(now.velocity);
  reading.speed = now.velocity.dot(r.col(0));
  reading.specific_force = ToTriple(to_body * (acceleration - gravity));
  reading.angular_velocity = ToTriple(to_body * now.angular_velocity);
  reading.angular_acceleration =
      ToTriple(to_body * (now.angular_velocity - before_.angular_velocity) / dt_);
  reading.steering = {plant_.steering_joints[0].Position(), plant_.steering_joints[1].Position()};
  reading.wheel_speeds = WheelSpeeds();
  for (int i = 0; i < 4; ++i) {
    const WheelReading& wheel = plant_.wheels[i].Reading();
    reading.wheel_torques[i] = wheel.motor_torque;
    reading.wheel_loads[i] = wheel.load;
    reading.wheel_slips[i] = wheel.SlipRatio();
    reading.grip_used[i] = wheel.grip_used;
    reading.rolling_radii[i] = wheel.radius;
    reading.suspension_travel[i] = plant_.strut_joints[i].Position();
  }
  reading.distance = distance_ + (now.position - before_.position).norm();
  reading.energy = plant_.battery.Drawn();
  reading.power = plant_.battery.Power();
  reading.state_of_charge = plant_.battery.StateOfCharge();
  reading.battery_empty = plant_.battery.IsCutOff();
  reading.chassis_contact = chassis_contact_;
  return reading;
}

PerWheel Stepper::WheelSpeeds() const {
  PerWheel speeds;
  for (int i = 0; i < 4; ++i) speeds[i] = plant_.wheels[i].Joint().Speed();
  return speeds;
}

std::array<double, 4> Stepper::Course() const {
  const Motion body = plant_.probe.Read();
  return {body.velocity.dot(body.rotation.col(0)), body.angular_velocity.dot(body.rotation.col(2)),
          plant_.steering_joints[0].Position(), plant_.steering_joints[1].Position()};
}

bool Stepper::IsSound() const {
  const Motion body = plant_.probe.Read();
  double motion = body.velocity.norm() + body.angular_velocity.norm();
  for (const double speed : WheelSpeeds()) motion += std::abs(speed) / 4;
  return motion < kDivergedSpeed && body.position.allFinite();
}

void Stepper::SetVelocity(const Triple& linear, const Triple& angular,
                          const PerWheel& wheel_speeds) {
  Ecm& ecm = lockstep_->Entities();
  ecm.SetComponentData<components::LinearVelocityCmd>(model_, ToVector(linear));
  ecm.SetComponentData<components::AngularVelocityCmd>(model_, ToVector(angular));
  for (int i = 0; i < 4; ++i) {
    ecm.SetComponentData<components::JointVelocityReset>(plant_.wheels[i].Joint().Id(),
                                                         {wheel_speeds[i]});
  }
  Refresh();
  // Left in place, these would hold the vehicle at a velocity of zero.
  ecm.RemoveComponent<components::LinearVelocityCmd>(model_);
  ecm.RemoveComponent<components::AngularVelocityCmd>(model_);
}

void Stepper::SetPose(const Triple& position, const Triple& rpy) {
  lockstep_->Entities().SetComponentData<components::WorldPoseCmd>(
      model_, {ToVector(position), ignition::math::Quaterniond(ToVector(rpy))});
  // The physics system keeps this command for two updates.
  Refresh();
  Refresh();
}

void Stepper::SetTravel(const PerWheel& travel) {
  for (int i = 0; i < 4; ++i) {
    lockstep_->Entities().SetComponentData<components::JointPositionReset>(
        plant_.strut_joints[i].Id(), {travel[i]});
  }
  Refresh();
}

void Stepper::SetExtraGravity(const Triple& gravity) {
  extra_gravity_ = convert(ToVector(gravity));
}

}  // namespace panter
