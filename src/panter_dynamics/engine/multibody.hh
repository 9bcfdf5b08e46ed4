// Moves the vehicle on by one step of semi-implicit Euler, as Gazebo's DART does.
#pragma once

#include "panter_dynamics/engine/equations.hh"

namespace panter {

struct Multibody : Law {
  using Law::Law;

  Inertias bodies{values};
  bool is_on_stand = values.Number("on_stand");
  double steering_torque = values.Number("steering.max_torque");
  /// How far each strut and each steering joint can go either way.
  std::array<double, 6> ranges{
      values.Number("suspension.front.travel"), values.Number("suspension.front.travel"),
      values.Number("suspension.rear.travel"),  values.Number("suspension.rear.travel"),
      values.Number("steering.max_angle"),      values.Number("steering.max_angle")};

  struct State {
    Kinematics now{};
    Eigen::Quaterniond attitude = Eigen::Quaterniond::Identity();
  };

  void Step(State& state, const Forces& forces, const Eigen::Vector3d& gravity, double dt) const {
    Kinematics& now = state.now;
    const Equations equations(bodies, now, forces);

    // A joint is held to a speed by its servo or its end, or else it gives way to a known force.
    // Which it is depends on the chassis, so this goes round until none changes its mind.
    std::array<Outcome, 6> outcomes{};
    for (int i = 0; i < 2; ++i) outcomes[4 + i] = {true, forces.steering_rates[i], 0};
    Spatial x{-now.chassis.rotation.transpose() * gravity, Eigen::Vector3d::Zero()};
    for (int pass = 0, changes = 1; pass < kMostPasses && changes > 0; ++pass) {
      if (!is_on_stand) x = Solve(equations, now, outcomes, dt);
      changes = 0;
      for (int j = 0; j < 6; ++j) {
        const Outcome next = OutcomeOf(j, equations.bounded[j], Bounded(now, j), x, forces, dt);
        changes += !next.IsLike(outcomes[j]);
        outcomes[j] = next;
      }
    }

    const auto move = [dt](Joint& joint, double speed) {
      joint.speed = speed;
      joint.position += speed * dt;
    };
    for (int j = 0; j < 6; ++j) move(Bounded(now, j), outcomes[j].speed);
    for (int i = 0; i < 4; ++i) {
      move(now.wheels[i], now.wheels[i].speed + equations.wheels[i].Acceleration(x) * dt);
    }
    if (!is_on_stand) MoveChassis(state, x, gravity, dt);
  }

  /// A joint's speed after the step. If nothing holds it to that, `effort` is its servo's.
  struct Outcome {
    bool is_held;
    double speed, effort;

    bool IsLike(const Outcome& other) const {
      return is_held == other.is_held && (is_held ? speed == other.speed : effort == other.effort);
    }
  };

  static Joint& Bounded(Kinematics& now, int j) {
    return j < 4 ? now.struts[j] : now.steering[j - 4];
  }

  static Spatial Solve(const Equations& equations, Kinematics& now,
                       const std::array<Outcome, 6>& outcomes, double dt) {
    BodyEquation body = equations.body;
    for (int j = 0; j < 6; ++j) {
      if (outcomes[j].is_held) {
        body.Hold(equations.bounded[j], (outcomes[j].speed - Bounded(now, j).speed) / dt);
      } else {
        body.Free(equations.bounded[j], outcomes[j].effort);
      }
    }
    return body.Solve();
  }

  Outcome OutcomeOf(int j, const JointEquation& equation, const Joint& joint, const Spatial& x,
                    const Forces& forces, double dt) const {
    Outcome outcome{false, joint.speed + equation.Acceleration(x) * dt, 0};
    if (j >= 4) {
      const double wanted = forces.steering_rates[j - 4];
      const double needed = (wanted - outcome.speed) * equation.d / dt;
      const double effort = std::copysign(steering_torque, needed);
      outcome = std::abs(needed) <= steering_torque
                    ? Outcome{true, wanted, 0}
                    : Outcome{false, outcome.speed + effort / equation.d * dt, effort};
    }
    // An end stops it dead, and never throws it back.
    const double room =
        std::max(0.0, ranges[j] - std::copysign(1.0, outcome.speed) * joint.position);
    if (std::abs(outcome.speed) * dt <= room) return outcome;
    return {true, std::copysign(room / dt, outcome.speed), 0};
  }

  /// The origin's velocity steps in the chassis' own axes, as in DART 6.12. Any other way is as
  /// good to first order, but the engines' errors would then differ, and a spin magnifies that.
  void MoveChassis(State& state, const Spatial& x, const Eigen::Vector3d& gravity,
                   double dt) const {
    Motion& body = state.now.chassis;
    const Eigen::Matrix3d to_own = body.rotation.transpose();
    Eigen::Vector3d spin = to_own * body.angular_velocity, velocity = to_own * body.velocity;
    velocity += dt * (x.linear + to_own * gravity - x.angular.cross(bodies.centre) -
                      spin.cross(velocity + spin.cross(bodies.centre)));
    spin += dt * x.angular;
    body.position += body.rotation * velocity * dt;
    const Eigen::Vector3d half = spin * (dt / 2);
    Eigen::Quaterniond turn;
    turn.coeffs() << half * (1 + half.squaredNorm() / 3), 1;  // The tangent of half the angle.
    state.attitude = (state.attitude * turn).normalized();
    body.rotation = state.attitude.toRotationMatrix();
    body.velocity = body.rotation * velocity;
    body.angular_velocity = body.rotation * spin;
  }

  static constexpr int kMostPasses = 12;
};

}  // namespace panter
