// Advances the vehicle's bodies by one step of semi-implicit Euler, as Gazebo's DART does.
#pragma once

#include "panter_dynamics/engine/equations_of_motion.hh"

namespace panter {

struct Multibody {
  Multibody(const VehicleSettings& vehicle, const MassSettings& masses, bool is_on_stand);

  RigidBodies bodies;
  /// On a stand the chassis is fixed.
  bool is_on_stand;
  double max_steering_torque;  // Nm
  /// The four struts (m) and the two steering joints (rad) can move this far in each direction.
  std::array<double, 6> joint_limits;

  struct State {
    Kinematics now{};
    Eigen::Quaterniond attitude = Eigen::Quaterniond::Identity();
  };

  void Step(State& state, const Forces& forces, const Eigen::Vector3d& gravity, double dt) const {
    Kinematics& now = state.now;
    const EquationsOfMotion equations(bodies, now, forces);

    // A joint is either constrained to a speed, by its servo or its end stop, or moves freely under
    // a known force. Which case applies depends on the chassis' acceleration, so this iterates
    // until no joint changes its case (an active set method).
    std::array<JointResult, 6> joints{};
    for (int i = 0; i < 2; ++i) joints[4 + i] = {true, forces.steering_rates[i], 0};
    SpatialVector x{-now.chassis.rotation.transpose() * gravity, Eigen::Vector3d::Zero()};
    for (int iteration = 0, changes = 1; iteration < kMaxIterations && changes > 0; ++iteration) {
      if (!is_on_stand) x = SolveChassis(equations, now, joints, dt);
      changes = 0;
      for (int j = 0; j < 6; ++j) {
        const JointResult next =
            SolveJoint(j, equations.limited_joints[j], LimitedJoint(now, j), x, forces, dt);
        changes += !next.IsSameCase(joints[j]);
        joints[j] = next;
      }
    }

    const auto move = [dt](Joint& joint, double speed) {
      joint.speed = speed;
      joint.position += speed * dt;
    };
    for (int j = 0; j < 6; ++j) move(LimitedJoint(now, j), joints[j].speed);
    for (int i = 0; i < 4; ++i) {
      move(now.wheels[i], now.wheels[i].speed + equations.wheels[i].Acceleration(x) * dt);
    }
    if (!is_on_stand) MoveChassis(state, x, gravity, dt);
  }

 private:
  /// A joint's speed after the step. If it is not constrained, `effort` is its servo's torque.
  struct JointResult {
    bool is_constrained;
    double speed, effort;

    bool IsSameCase(const JointResult& other) const {
      return is_constrained == other.is_constrained &&
             (is_constrained ? speed == other.speed : effort == other.effort);
    }
  };

  static Joint& LimitedJoint(Kinematics& now, int j) {
    return j < 4 ? now.struts[j] : now.steering[j - 4];
  }

  static SpatialVector SolveChassis(const EquationsOfMotion& equations, Kinematics& now,
                                    const std::array<JointResult, 6>& joints, double dt) {
    BodyEquation body = equations.body;
    for (int j = 0; j < 6; ++j) {
      if (joints[j].is_constrained) {
        const double acceleration = (joints[j].speed - LimitedJoint(now, j).speed) / dt;
        body.EliminateConstrained(equations.limited_joints[j], acceleration);
      } else {
        body.EliminateFree(equations.limited_joints[j], joints[j].effort);
      }
    }
    return body.Solve();
  }

  JointResult SolveJoint(int j, const JointEquation& equation, const Joint& joint,
                         const SpatialVector& x, const Forces& forces, double dt) const {
    JointResult result{false, joint.speed + equation.Acceleration(x) * dt, 0};
    if (j >= 4) {
      const double wanted = forces.steering_rates[j - 4];
      const double needed = (wanted - result.speed) * equation.d / dt;
      const double effort = std::copysign(max_steering_torque, needed);
      result = std::abs(needed) <= max_steering_torque
                   ? JointResult{true, wanted, 0}
                   : JointResult{false, result.speed + effort / equation.d * dt, effort};
    }
    // An end stop is inelastic: it stops the joint, and never throws it back.
    const double to_limit =
        std::max(0.0, joint_limits[j] - std::copysign(1.0, result.speed) * joint.position);
    if (std::abs(result.speed) * dt <= to_limit) return result;
    return {true, std::copysign(to_limit / dt, result.speed), 0};
  }

  /// The origin's velocity is integrated in the chassis' own axes, as in DART 6.12. Other methods
  /// are as accurate, but the two engines' errors would then differ, and a spin magnifies that.
  void MoveChassis(State& state, const SpatialVector& x, const Eigen::Vector3d& gravity,
                   double dt) const {
    Motion& body = state.now.chassis;
    const Eigen::Matrix3d to_body = body.rotation.transpose();
    Eigen::Vector3d spin = to_body * body.angular_velocity, velocity = to_body * body.velocity;
    velocity += dt * (x.linear + to_body * gravity - x.angular.cross(bodies.centre) -
                      spin.cross(velocity + spin.cross(bodies.centre)));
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

  static constexpr int kMaxIterations = 12;
};

}  // namespace panter
