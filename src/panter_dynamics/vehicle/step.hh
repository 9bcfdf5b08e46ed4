// The whole vehicle's forces. An engine reads Kinematics, calls Step, applies Forces and
// integrates.
#pragma once

#include <array>

#include "panter_dynamics/ground/chassis_contact.hh"
#include "panter_dynamics/powertrain/driveline.hh"
#include "panter_dynamics/suspension/strut.hh"
#include "panter_dynamics/vehicle/wheel.hh"

namespace panter {

struct Corner : Law {
  Corner(const Values& given, const MassProperties& body)
      : Law(given),
        wheel(values.Shared<Wheel>(body)),
        driveline(values.Shared<Driveline>(body.inertia(1, 1))) {}

  std::shared_ptr<const Wheel> wheel;
  std::shared_ptr<const Driveline> driveline;
  Strut strut{values};
  Wishbones wishbones{values};
  Eigen::Vector3d kingpin = values.OwnVector("kingpins");
};

/// It never changes. The masses are the engine's own, so that laws and engine cannot disagree.
struct Parameters : Law {
  Parameters(const Values& given, const MassProperties& body, const PerWheel<MassProperties>& each)
      : Law(given), chassis(body), wheels(each) {}

  MassProperties chassis;
  PerWheel<MassProperties> wheels;
  PerWheel<Corner> corners{Of(0), Of(1), Of(2), Of(3)};
  ChassisContact chassis_contact{values, chassis};
  Battery battery{values};
  double drag_factor = values.Number("air_density") * values.Number("chassis.drag_area") / 2;
  double mass = values.Number("mass");
  double max_steering_rate = values.Number("steering.max_rate");
  /// Nothing of the vehicle is farther than this from its origin.
  double reach = std::max(chassis_contact.Reach(), corners[0].kingpin.norm()) +
                 2 * corners[0].wheel->carcass.radius;

  Corner Of(int wheel) const { return {values.OfWheel(wheel), wheels[wheel]}; }
};

/// Plain data: a copy is a snapshot.
struct State {
  explicit State(const Parameters& parameters) : battery(parameters.battery.Start()) {
    for (int i = 0; i < 4; ++i)
      drivelines[i].motor = parameters.corners[i].driveline->motor.Start();
  }

  PerWheel<Wheel::State> wheels;
  PerWheel<Driveline::State> drivelines;
  ChassisContact::State chassis_contact;
  Battery::State battery;
  bool steering_is_stuck = false;
  Solids::Lookout lookout;
  PerWheel<Rut> ruts;
};

struct Kinematics {
  Motion chassis;
  PerWheel<Joint> struts, wheels;
  std::array<Joint, 2> steering;
};

struct Request {
  PerWheel<double> torques{};
  PerSide steering_rates{};
  PerWheel<double> brakes{1, 1, 1, 1};
  bool traction_control = false;
  /// False if something else turns the wheels and the steering.
  bool drives = true;
  /// Its tyres then slide apart freely, as on the plates of an alignment rig, and soil rises again
  /// under them. So it comes to rest as statics has it.
  bool is_being_set_down = false;
};

struct Forces {
  Wrench chassis;
  PerWheel<Wrench> wheels;
  /// Along each strut, towards compression, and about each axle.
  PerWheel<double> struts{}, axles{};
  /// The rolling resistance's share of each wheel's torque, and the tyre's of each strut's force.
  PerWheel<double> rolling{}, jacking{};
  /// The steering servos move at these rates.
  PerSide steering_rates{};
  /// The size of the ground's share of `chassis` (N).
  double chassis_contact = 0;
  /// The part of the torque in `chassis` that comes from the tyres' effective radius (Nm).
  Eigen::Vector3d tyre_reaction{0, 0, 0};
};

inline Motion KnuckleMotion(const Parameters& parameters, const Kinematics& now, int wheel) {
  const Eigen::Vector3d z = Eigen::Vector3d::UnitZ(), up = now.chassis.rotation.col(2);
  Motion knuckle =
      now.chassis.At(parameters.corners[wheel].kingpin + now.struts[wheel].position * z);
  knuckle.velocity += now.struts[wheel].speed * up;
  if (wheel < 2) {
    const double angle = now.steering[wheel].position, cos = std::cos(angle), sin = std::sin(angle);
    const Eigen::Matrix3d& straight = now.chassis.rotation;
    knuckle.rotation.col(0) = cos * straight.col(0) + sin * straight.col(1);
    knuckle.rotation.col(1) = cos * straight.col(1) - sin * straight.col(0);
    knuckle.angular_velocity += now.steering[wheel].speed * up;
  }
  return knuckle;
}

/// Springs, tyres, air, and the chassis' contact with the ground.
inline Forces SuspensionForces(const Parameters& parameters, const Ground& ground,
                               const Kinematics& now, bool is_being_set_down, State& state,
                               double dt) {
  Forces forces;
  const Solids* solids = ground.solids();
  if (solids && !solids->AreNear(state.lookout, now.chassis.position, parameters.reach)) {
    solids = nullptr;
  }
  for (int i = 0; i < 4; ++i) {
    const Corner& corner = parameters.corners[i];
    const Joint &strut = now.struts[i], &opposite = now.struts[i ^ 1];
    const Wheel::Surroundings around{ground,
                                     solids,
                                     state.ruts[i],
                                     state.ruts[i ^ 2],
                                     parameters.corners[i ^ 2].wheel->sinkage.width,
                                     is_being_set_down};
    const Wheel::Load load =
        corner.wheel->Roll(state.wheels[i], around, KnuckleMotion(parameters, now, i),
                           corner.wishbones.At(strut.position, now.chassis.rotation),
                           is_being_set_down ? 0 : strut.speed, now.wheels[i], dt);
    forces.wheels[i] = load.wrench;
    forces.tyre_reaction += load.reaction;
    forces.axles[i] = load.turning;
    forces.jacking[i] = load.jacking;
    forces.struts[i] =
        load.jacking - corner.strut.Force(strut.position, strut.speed, opposite.position);
  }
  // On `contact` tyres the engine has the ground, for the chassis too.
  if (parameters.corners[0].wheel->tread) {
    forces.chassis =
        parameters.chassis_contact.Step(state.chassis_contact, ground, solids, now.chassis, dt);
  }
  forces.chassis_contact = forces.chassis.force.norm();
  forces.chassis.torque += forces.tyre_reaction;
  const Eigen::Vector3d centre = now.chassis.rotation * parameters.chassis.centre;
  const Eigen::Vector3d airspeed = now.chassis.VelocityAt(centre);
  forces.chassis.Add(-parameters.drag_factor * airspeed.norm() * airspeed, centre);
  // Both engines step the velocity in the chassis' turning axes, which lengthens it a little. This
  // takes that back, or a vehicle that tumbles down a hill would gain energy without end.
  const Eigen::Vector3d& spin = now.chassis.angular_velocity;
  forces.chassis.Add(parameters.mass * dt / 2 * spin.cross(spin.cross(airspeed)), centre);
  return forces;
}

inline TorqueRange TractionLimit(const Driveline& driveline, const Driveline::State& shaft,
                                 const Wheel::State& wheel, double speed, double dt) {
  // Even at rest the tread must be let move, or the tyre would take too long to wind up.
  const double slip = std::max(wheel.tread.peak_slip * std::abs(wheel.ground_speed), 0.2);
  return SlipLimit(wheel.slip_speed, slip, driveline.Resisting(shaft, speed, dt),
                   driveline.inertia / wheel.radius, dt);
}

/// Motors, battery and brakes.
inline void AddDriveForces(const Parameters& parameters, const Kinematics& now,
                           const Request& request, State& state, Forces& forces, double dt) {
  PerWheel<Driveline::Wish> wishes;
  double drawn = 0, asked = 0, offered = 0;
  for (int i = 0; i < 4; ++i) {
    const Driveline& driveline = *parameters.corners[i].driveline;
    Driveline::State& shaft = state.drivelines[i];
    const double speed = now.wheels[i].speed;
    drawn += driveline.Work(shaft, speed, dt);
    const TorqueRange allowed = request.traction_control
                                    ? TractionLimit(driveline, shaft, state.wheels[i], speed, dt)
                                    : TorqueRange();
    wishes[i] = driveline.Ask(shaft, request.torques[i], allowed, speed, dt);
    asked += std::max(0.0, wishes[i].power);
    offered += std::max(0.0, -wishes[i].power);
  }
  parameters.battery.Draw(state.battery, drawn, dt);
  const Battery::Shares shares = parameters.battery.Share(state.battery, asked, offered, dt);
  for (int i = 0; i < 4; ++i) {
    const Wheel::State& wheel = state.wheels[i];
    const auto torques = parameters.corners[i].driveline->Step(
        state.drivelines[i], wishes[i], shares, state.battery.is_cut_off, request.brakes[i],
        now.wheels[i].speed, wheel.rolling_torque, dt);
    forces.axles[i] += torques.shaft;
    forces.rolling[i] = torques.rolling;
    forces.wheels[i].torque += torques.rolling * wheel.hub.rotation.col(1);
  }
}

/// The forces of the next `dt` seconds.
inline Forces Step(const Parameters& parameters, const Ground& ground, const Kinematics& now,
                   const Request& request, State& state, double dt) {
  Forces forces = SuspensionForces(parameters, ground, now, request.is_being_set_down, state, dt);
  if (!request.drives) return forces;
  AddDriveForces(parameters, now, request, state, forces, dt);
  const double most = state.steering_is_stuck ? 0 : parameters.max_steering_rate;
  for (int i = 0; i < 2; ++i) {
    forces.steering_rates[i] = std::clamp(request.steering_rates[i], -most, most);
  }
  return forces;
}

inline bool IsOnTerrain(const Ground& ground, const Motion& chassis, const State& state) {
  const auto is_on = [&](const Motion& at) { return ground.Contains(at.position); };
  return is_on(chassis) && std::all_of(state.wheels.begin(), state.wheels.end(),
                                       [&](const Wheel::State& wheel) { return is_on(wheel.hub); });
}

}  // namespace panter
