// The vehicle in lockstep: Python asks for torques and angles once a control period.
#pragma once

#include "adapter/plant.hh"
#include "stepper/lockstep.hh"

namespace panter {

using Triple = std::array<double, 3>;

inline Triple ToTriple(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }
inline math::Vector3d ToVector(const Triple& v) { return {v[0], v[1], v[2]}; }

class Stepper {
 public:
  Stepper(std::unique_ptr<Lockstep> world, const std::string& model, const Values& values)
      : world_(std::move(world)),
        plant_{world_->Entities(), world_->ModelNamed(model), values},
        steps_per_period_(values.Number("steps_per_period")),
        steering_gain_(values.Number("steering_gain")),
        gravity_(values.Number("gravity")) {}

  /// Runs one control period. False if the vehicle has diverged or left the terrain.
  bool Advance(const PerWheel<double>& torques, const std::array<double, 2>& steering, double brake,
               bool traction_control) {
    Request request{torques, {}, brake, traction_control};
    // The law of gz_ros2_control's position interface, which also samples once a period.
    for (int i = 0; i < 2; ++i) {
      request.steering_rates[i] = steering_gain_ * (steering[i] - now_.steering[i].position);
    }
    Run(request, false);
    return !HasDiverged() && IsOnTerrain(plant_.ground, now_.chassis, plant_.state);
  }

  /// Runs one period with the brake on and the chassis damped, as if by the hands that set it down.
  /// Returns the speed (m/s) of whatever still moves most.
  double Settle() {
    Run(Request(), true);
    // The distance counts from here. The last step's share is still to be added.
    distance_ = -(now_.chassis.position - before_.position).norm();
    double speed = std::max(now_.chassis.velocity.norm(), now_.chassis.angular_velocity.norm());
    for (const Joint& strut : now_.struts) speed = std::max(speed, std::abs(strut.speed));
    return speed;
  }

  /// Calls `make` with the fields of panter.State, in their order.
  template <typename Make>
  auto Read(Make make) const {
    const Motion& body = now_.chassis;
    const State& state = plant_.state;
    const Eigen::Matrix3d to_body = body.rotation.transpose(), &r = body.rotation;
    const Eigen::Vector3d acceleration = (body.velocity - before_.velocity) / dt_;
    const Eigen::Vector3d gravity =
        extra_gravity_.value_or(Eigen::Vector3d::Zero()) - gravity_ * Eigen::Vector3d::UnitZ();
    const Triple spin = ToTriple(to_body * body.angular_velocity);
    PerWheel<double> torques, loads, travels, slips, radii, grips;
    for (int i = 0; i < 4; ++i) {
      torques[i] = state.drivelines[i].torque;
      loads[i] = state.wheels[i].load;
      travels[i] = now_.struts[i].position;
      slips[i] = state.wheels[i].SlipRatio();
      radii[i] = state.wheels[i].radius;
      grips[i] = state.wheels[i].tread.grip_used;
    }
    return make(ToTriple(body.position), std::atan2(r(2, 1), r(2, 2)),
                std::asin(std::clamp(-r(2, 0), -1.0, 1.0)), std::atan2(r(1, 0), r(0, 0)),
                body.velocity.dot(r.col(0)), spin[2],
                std::array{now_.steering[0].position, now_.steering[1].position}, WheelSpeeds(),
                torques, loads, travels, state.battery.drawn, state.battery.power,
                plant_.parameters.battery.StateOfCharge(state.battery), ToTriple(body.velocity),
                distance_ + (body.position - before_.position).norm(), slips, radii,
                chassis_contact_, ToTriple(to_body * (acceleration - gravity)), spin,
                ToTriple(to_body * (body.angular_velocity - before_.angular_velocity) / dt_), grips,
                state.battery.is_cut_off);
  }

  PerWheel<double> WheelSpeeds() const {
    return {now_.wheels[0].speed, now_.wheels[1].speed, now_.wheels[2].speed, now_.wheels[3].speed};
  }

  /// The speed, the yaw rate, and the left and right steering angles.
  std::array<double, 4> Course() const {
    const Motion& body = now_.chassis;
    return {body.velocity.dot(body.rotation.col(0)),
            body.angular_velocity.dot(body.rotation.col(2)), now_.steering[0].position,
            now_.steering[1].position};
  }

  bool HasDiverged() const {
    double motion = now_.chassis.velocity.norm() + now_.chassis.angular_velocity.norm();
    for (const Joint& wheel : now_.wheels) motion += std::abs(wheel.speed) / 4;
    return !(motion < kDivergedSpeed && now_.chassis.position.allFinite());
  }

  // What a test rig can do.
  void SetVelocity(const Triple& linear, const Triple& angular, const PerWheel<double>& spins) {
    Ecm& ecm = plant_.ecm;
    ecm.SetComponentData<components::LinearVelocityCmd>(plant_.model.Entity(), ToVector(linear));
    ecm.SetComponentData<components::AngularVelocityCmd>(plant_.model.Entity(), ToVector(angular));
    for (int i = 0; i < 4; ++i) {
      ecm.SetComponentData<components::JointVelocityReset>(plant_.wheels[i].entity, {spins[i]});
    }
    Refresh();
    // Left in place, these would hold the vehicle at a velocity of zero.
    ecm.RemoveComponent<components::LinearVelocityCmd>(plant_.model.Entity());
    ecm.RemoveComponent<components::AngularVelocityCmd>(plant_.model.Entity());
  }

  void SetPose(const Triple& position, const Triple& rpy) {
    plant_.model.SetWorldPoseCmd(plant_.ecm,
                                 {ToVector(position), math::Quaterniond(ToVector(rpy))});
    // The physics system keeps this command for two updates.
    Refresh();
    Refresh();
  }

  void SetTravel(const PerWheel<double>& travel) {
    for (int i = 0; i < 4; ++i) {
      plant_.ecm.SetComponentData<components::JointPositionReset>(plant_.struts[i].entity,
                                                                  {travel[i]});
    }
    Refresh();
  }

  void SetExtraGravity(const Triple& gravity) { extra_gravity_ = convert(ToVector(gravity)); }

 private:
  /// With the dampers' own, this (1/s) about critically damps the body on its springs.
  static constexpr double kSettlingDamping = 10;
  /// Nothing real moves this fast (m/s, rad/s).
  static constexpr double kDivergedSpeed = 1000;

  void Run(const Request& request, bool damped) {
    chassis_contact_ = 0;
    world_->Run(steps_per_period_, [&](double dt) {
      const Kinematics now = plant_.Read();
      distance_ += (now.chassis.position - std::exchange(before_, now.chassis).position).norm();
      dt_ = dt;
      plant_.Apply(now, request, dt);
      chassis_contact_ = std::max(chassis_contact_, plant_.forces.chassis_contact);
      if (damped) Damp();
      if (extra_gravity_) AddGravity();
    });
    now_ = plant_.Read();
  }

  /// What a rig does is neither a distance driven nor an acceleration.
  void Refresh() {
    distance_ += (now_.chassis.position - before_.position).norm();
    world_->Refresh();
    now_ = plant_.Read();
    before_ = now_.chassis;
  }

  void Damp() {
    const MassProperties& body = plant_.chassis.body;
    const Eigen::Matrix3d& turn = before_.rotation;
    Wrench hands{{0, 0, 0}, turn * body.inertia * turn.transpose() * before_.angular_velocity};
    hands.Add(body.mass * before_.VelocityAt(turn * body.centre), turn * body.centre);
    plant_.chassis.Apply({-kSettlingDamping * hands.force, -kSettlingDamping * hands.torque});
  }

  void AddGravity() {
    for (const Entity entity : plant_.model.Links(plant_.ecm)) {
      // The links that turn against the chassis have their centres at their origins.
      LinkHandle link(plant_.ecm, entity);
      Wrench weight;
      weight.Add(link.body.mass * *extra_gravity_, before_.rotation * link.body.centre);
      link.Apply(weight);
    }
  }

  std::unique_ptr<Lockstep> world_;
  Plant plant_;
  std::size_t steps_per_period_;
  double steering_gain_, gravity_;

  Kinematics now_ = plant_.Read();
  Motion before_;
  double dt_ = 1, distance_ = 0, chassis_contact_ = 0;
  std::optional<Eigen::Vector3d> extra_gravity_;
};

}  // namespace panter
