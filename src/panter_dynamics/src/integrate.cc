// Advances the vehicle's bodies by one step of semi-implicit Euler, as Gazebo's DART does.
#include "panter_dynamics/engine/equations_of_motion.hh"
#include "panter_dynamics/engine/multibody.hh"

namespace panter {
namespace {

constexpr int kMaxIterations = 12;

/// A joint's speed after the step. If it is not constrained, `effort` is its servo's torque.
struct JointResult {
  Mask is_constrained;
  Lanes speed, effort;

  static JointResult Free(const Lanes& speed) { return {Lanes(0) != 0, speed, 0}; }
  static JointResult Constrained(const Lanes& speed) { return {Lanes(0) == 0, speed, 0}; }

  bool IsSameCase(const JointResult& other) const {
    return !Any(is_constrained != other.is_constrained || effort != other.effort ||
                (is_constrained && speed != other.speed));
  }
};

BodyEquation<Lanes> EliminationOf(const JointEquation& equation, const Joints& joint,
                                  const JointResult& result, double dt) {
  const Lanes acceleration = (result.speed - joint.speed) / dt;
  return Elimination(equation, result.is_constrained, acceleration, result.effort);
}

/// A servo holds the `wanted` speed if it is strong enough, and otherwise gives its greatest
/// torque.
JointResult WithServo(const Lanes& free_speed, const Lanes& wanted, const Lanes& inertia,
                      const Lanes& max_torque, double dt) {
  const Lanes needed = (wanted - free_speed) * inertia / dt;
  const Mask holds = abs(needed) <= max_torque;
  const Lanes effort = Select(holds, 0, copysign(max_torque, needed));
  return {holds, Select(holds, wanted, free_speed + effort / inertia * dt), effort};
}

/// An end stop is inelastic: it stops the joint, and never throws it back.
JointResult WithEndStop(const JointResult& result, const Lanes& position, const Lanes& limit,
                        double dt) {
  const Lanes to_limit = max(0, limit - copysign(Lanes(1), result.speed) * position);
  const Mask is_clear = abs(result.speed) * dt <= to_limit;
  return {result.is_constrained || !is_clear,
          Select(is_clear, result.speed, copysign(to_limit / dt, result.speed)),
          Select(is_clear, result.effort, 0)};
}

void Move(Joints& joint, const Lanes& speed, double dt) {
  joint = {joint.position + speed * dt, speed};
}

/// The origin's velocity is integrated in the chassis' own axes, as in DART 6.12. Other methods
/// are as accurate, but the two engines' errors would then differ, and a spin magnifies that.
void MoveChassis(Multibody::State& state, const Eigen::Vector3d& centre,
                 const SpatialVector<double>& x, const Eigen::Vector3d& gravity, double dt) {
  Motion& body = state.now.chassis;
  const Eigen::Matrix3d to_body = body.rotation.transpose();
  Eigen::Vector3d spin = to_body * body.angular_velocity, velocity = to_body * body.velocity;
  velocity += dt * (x.linear + to_body * gravity - x.angular.cross(centre) -
                    spin.cross(velocity + spin.cross(centre)));
  spin += dt * x.angular;
  body.position += body.rotation * velocity * dt;
  const Eigen::Vector3d half_angle = spin * (dt / 2);
  // The vector part of this quaternion is the series for the tangent of the half angle.
  Eigen::Quaterniond turn;
  turn.coeffs() << half_angle * (1 + half_angle.squaredNorm() / 3), 1;
  state.attitude = (state.attitude * turn).normalized();
  body.rotation = state.attitude.toRotationMatrix();
  body.velocity = body.rotation * velocity;
  body.angular_velocity = body.rotation * spin;
}

}  // namespace

PANTER_FLATTEN void Integrate(const Multibody& multibody, Multibody::State& state,
                              const Forces& forces, const Eigen::Vector3d& gravity, double dt) {
  Kinematics& now = state.now;
  const EquationsOfMotion equations(multibody.bodies, now, forces);

  // A joint is either constrained to a speed, by its servo or its end stop, or moves freely under
  // a known force. Which case applies depends on the chassis' acceleration, so this iterates
  // until no joint changes its case (an active set method).
  JointResult struts = JointResult::Free(0);
  JointResult steering = JointResult::Constrained(forces.steering_rates);
  SpatialVector<double> x{-now.chassis.rotation.transpose() * gravity, Eigen::Vector3d::Zero()};
  const auto free_speed = [&](const Joints& joint, const JointEquation& equation) {
    return joint.speed + equation.Acceleration(x) * dt;
  };
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    if (!multibody.is_on_stand) {
      x = SolveBody(equations.body, EliminationOf(equations.struts, now.struts, struts, dt),
                    EliminationOf(equations.steering, now.steering, steering, dt));
    }
    const JointResult last_struts = struts, last_steering = steering;
    struts = JointResult::Free(free_speed(now.struts, equations.struts));
    struts = WithEndStop(struts, now.struts.position, multibody.max_travel, dt);
    steering = WithServo(free_speed(now.steering, equations.steering), forces.steering_rates,
                         equations.steering.d, multibody.max_steering_torque, dt);
    steering = WithEndStop(steering, now.steering.position, multibody.max_steering_angle, dt);
    if (struts.IsSameCase(last_struts) && steering.IsSameCase(last_steering)) break;
  }

  Move(now.struts, struts.speed, dt);
  Move(now.steering, steering.speed, dt);
  Move(now.wheels, free_speed(now.wheels, equations.wheels), dt);
  if (!multibody.is_on_stand) MoveChassis(state, multibody.bodies.centre, x, gravity, dt);
}

}  // namespace panter
