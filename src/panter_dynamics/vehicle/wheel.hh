// One wheel on the ground: where its tyre touches, and with what force.
#pragma once

#include "panter_dynamics/motion.hh"
#include "panter_dynamics/tyre/carcass.hh"
#include "panter_dynamics/tyre/tread.hh"

namespace panter {

struct Wheel : Law {
  Wheel(const Values& given, const MassProperties& own) : Law(given), body(own) {}

  MassProperties body;
  Carcass carcass{values};
  /// Absent when the engine's contact friction is the tyre.
  std::optional<Tread> tread =
      values.Text("tyres.model") == "contact"
          ? std::optional<Tread>()
          : Tread{values, body.inertia(1, 1) / (carcass.radius * carcass.radius)};
  double contact_slip = values.Number("tyres.contact_slip");
  double excess_inertia = values.Number("motors.excess_inertia");
  double gravity = values.Number("gravity");
  bool ground_is_known = values.Number("ground.is_known");
  Eigen::Vector3d offset = values.OwnVector("wheel_offsets");

  /// What the last step came to.
  struct State {
    Tread::State tread;
    /// The hub and the wheel's angle as the step began. The hub's axes do not spin.
    Motion hub;
    double angle = 0;
    double load = 0, radius = 0, rolling_torque = 0;
    /// How much faster the tread moves than the hub, and the hub's own speed (m/s).
    double slip_speed = 0, ground_speed = 0;

    double SlipRatio() const {
      return slip_speed / std::max(std::abs(ground_speed), Tread::kLowSpeed);
    }

    /// The wheel's load on its knuckle in the knuckle's axes, from an engine's `Joint::load`.
    Wrench OnKnuckle(const Wrench& on_wheel) const {
      const Eigen::AngleAxisd spun(angle, Eigen::Vector3d::UnitY());
      return {-(spun * on_wheel.force), -(spun * on_wheel.torque)};
    }
  };

  /// The load on the wheel, less whatever the engine's own contacts give.
  Wrench Roll(State& state, const Ground& ground, const Motion& knuckle, const Joint& spin,
              double dt) const {
    const Eigen::Vector3d axle = knuckle.rotation.col(1), chassis_up = knuckle.rotation.col(2);
    Motion now = knuckle.At(offset);
    now.angular_velocity += spin.speed * axle;
    const auto footprint = tread ? carcass.Press(ground, now.position, axle, now.velocity)
                                 : EngineContact(state, ground, now, spin, dt);
    state.hub = now;
    state.angle = spin.position;

    // The link carries its rotor's inertia times the gear ratio squared, but the rotor's angular
    // momentum grows only with the ratio. This takes back the gyroscopic moment of the excess.
    Wrench wrench{{0, 0, 0}, excess_inertia * spin.speed * now.angular_velocity.cross(axle)};

    const Footprint at = footprint.value_or(Footprint{chassis_up, -carcass.radius * chassis_up, 0});
    Eigen::Vector3d along = axle.cross(at.normal);
    along = along.norm() > 1e-6 ? along.normalized() : at.normal.unitOrthogonal();
    const Eigen::Vector3d across = at.normal.cross(along), place = now.position + at.lever;
    const Eigen::Vector3d sliding = -now.VelocityAt(at.lever);
    const Surface& surface = ground.SurfaceAt(place.x(), place.y());

    state.load = at.load;
    state.radius = std::max(0.1 * carcass.radius, -axle.dot(at.lever.cross(along)));
    state.slip_speed = sliding.dot(along);
    state.ground_speed = now.velocity.dot(along);
    state.rolling_torque = surface.rolling_resistance * at.load * state.radius;
    if (!tread) {
      state.tread.peak_slip = contact_slip;
      state.tread.grip_used =
          std::min(1.0, at.shear / std::max(surface.peak_friction * at.load, 1e-3));
      return wrench;
    }
    const Eigen::Array2d force =
        tread->Step(state.tread, at.load, {sliding.dot(along), sliding.dot(across)},
                    state.ground_speed, axle.dot(at.normal), surface, dt);
    wrench.Add(at.load * at.normal + force.x() * along + force.y() * across, at.lever);
    return wrench;
  }

  /// The engine does not report a contact's force, but it follows from the wheel's own motion.
  Footprint EngineContact(const State& state, const Ground& ground, const Motion& now,
                          const Joint& spin, double dt) const {
    const Eigen::Vector3d acceleration = (now.velocity - state.hub.velocity) / dt;
    const Eigen::Vector3d force = state.hub.rotation * state.OnKnuckle(spin.load).force +
                                  body.mass * (acceleration + gravity * Eigen::Vector3d::UnitZ());
    const Eigen::Vector3d normal = ground_is_known
                                       ? ground.FacetAt(now.position.x(), now.position.y()).Normal()
                                       : now.rotation.col(2);
    return {normal, -carcass.radius * normal, std::max(0.0, force.dot(normal)),
            force.cross(normal).norm()};
  }
};

}  // namespace panter
