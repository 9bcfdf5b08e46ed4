// One wheel on the ground: where its tyre touches, and with what force.
#pragma once

#include "panter_dynamics/powertrain/rotor.hh"
#include "panter_dynamics/suspension/wishbones.hh"
#include "panter_dynamics/tyre/rigid_ring.hh"
#include "panter_dynamics/tyre/soil_shear.hh"
#include "panter_dynamics/tyre/transient_slip.hh"
#include "panter_dynamics/vehicle/motion.hh"

namespace panter {

struct Wheel {
  Wheel(const WheelSettings& settings, const MassProperties& body, double step, double gravity);

  double mass;  // kg
  /// If this is true, Gazebo computes the contact, and this model only observes it.
  bool uses_gazebo_contact;
  Carcass carcass;
  TransientSlip transient_slip;
  Sinkage sinkage;
  SoilShear soil_shear;
  RotorCorrection rotor;
  /// The distance between two samples along a rut (m).
  double rut_spacing;
  /// From the kingpin to the wheel's centre (m).
  Eigen::Vector3d hub_offset;
  double gravity;  // m/s²

  /// The results of the last step.
  struct State {
    TransientSlip::State transient_slip;
    Sinkage::State sinkage;
    SoilShear::State soil_shear;
    RotorCorrection::State rotor;
    Eigen::Vector3d ring_displacement{0, 0, 0};
    /// The hub's motion and the wheel's angle at the start of the step. The hub's axes do not spin.
    Motion hub;
    double angle = 0;
    /// The normal force (N), and the moment of the rolling resistance (Nm).
    double load = 0, rolling_torque = 0;
    /// The effective rolling radius, and the loaded radius from the hub to the ground (m).
    double rolling_radius = 0, loaded_radius = 0;
    /// The force of the ground on the tread, in the direction of rolling (N).
    double longitudinal_force = 0;
    /// The camber is measured from the ground's normal. It is positive with a lean to the right.
    double sin_camber = 0;
    /// How much faster the tread moves than the hub, and the hub's own speed (m/s).
    double slip_speed = 0, ground_speed = 0;

    double SlipRatio() const {
      return slip_speed / std::max(std::abs(ground_speed), TransientSlip::kLowSpeed);
    }

    /// Returns the wheel's load on its knuckle, in the knuckle's axes, from a `Joint::load`.
    Wrench LoadOnKnuckle(const Wrench& on_wheel) const {
      const Eigen::AngleAxisd spin(angle, Eigen::Vector3d::UnitY());
      return {-(spin * on_wheel.force), -(spin * on_wheel.torque)};
    }
  };

  /// This holds the ground, the obstacles and the ruts near the wheel.
  struct Surroundings {
    const Ground& ground;
    /// This is null if no obstacle is near.
    const Obstacles* obstacles;
    Rut& own_rut;
    /// The rut of the other wheel on the same side, and that wheel's width (m).
    const Rut& other_rut;
    double other_width;
    /// While the vehicle settles at the start, soil rises again under a lighter load.
    bool soil_recovers = false;
  };

  struct Load {
    /// The force and torque on the wheel's body in the physics engine, about its centre.
    Wrench wrench;
    /// The wishbones add a force along the strut (N), and a torque about the axle (Nm).
    double jacking_force = 0, axle_torque = 0;
    /// The torque on the chassis (Nm). It comes from the rotor's gears, and from the difference
    /// between the rolling radius and the loaded radius.
    Eigen::Vector3d reaction{0, 0, 0};
  };

  /// Returns the load on the wheel, without the contact forces that Gazebo computes itself.
  Load WheelLoad(State& state, const Surroundings& surroundings, const Motion& knuckle,
                 const Wishbones::Displacement& linkage, double strut_speed, const Joint& spin,
                 double dt) const {
    const Eigen::Vector3d joint_axis = knuckle.rotation.col(1);
    Motion hub = knuckle.At(hub_offset);
    hub.angular_velocity += spin.speed * joint_axis;

    Load load;
    if (uses_gazebo_contact) {
      ObserveEngineContact(state, surroundings.ground, hub, spin, dt);
    } else {
      const Eigen::Vector3d axle = (joint_axis + linkage.rotation.cross(joint_axis)).normalized();
      const TyreMotion tyre{
          hub.position + linkage.translation,
          hub.velocity + knuckle.angular_velocity.cross(linkage.translation) +
              strut_speed * linkage.translation_rate,
          knuckle.angular_velocity + strut_speed * linkage.rotation_rate + spin.speed * axle,
          axle,
          knuckle.rotation.col(2),
          spin.speed};
      const auto [force, torque] = TyreLoad(state, surroundings, tyre, dt);
      const Eigen::Vector3d hub_torque = torque + linkage.translation.cross(force);
      load = {{force, hub_torque},
              force.dot(linkage.translation_rate) + torque.dot(linkage.rotation_rate),
              torque.dot(axle) - hub_torque.dot(joint_axis)};
      // The tread moves at the effective radius, so its force must load the wheel at that radius
      // too, or the tyre would create energy. The force itself acts on the ground. The missing
      // torque acts between wheel and chassis, so it does not change the loads on the axles.
      const double extra_radius = state.rolling_radius - state.loaded_radius;
      load.reaction = extra_radius * state.longitudinal_force * joint_axis;
      load.wrench.torque -= load.reaction;
    }
    state.hub = hub;
    state.angle = spin.position;
    const RotorCorrection::Torques correction = rotor.Step(state.rotor, knuckle, spin.speed, dt);
    load.wrench.torque += correction.on_wheel;
    load.reaction += correction.on_chassis;
    return load;
  }

 private:
  /// A tyre's belt hardly shortens as it flattens. So the effective rolling radius is the unloaded
  /// radius minus only this fraction of the deflection.
  static constexpr double kRadiusLossPerDeflection = 1.0 / 3;

  /// The motion of the tyre's centre. `axle` is its spin axis, and `up` is the chassis' z.
  struct TyreMotion {
    Eigen::Vector3d position, velocity, angular_velocity, axle, up;
    /// The wheel's speed about its axle, relative to the knuckle (rad/s).
    double wheel_speed;
  };

  struct ContactFrame {
    /// The unit vectors along the ground.
    Eigen::Vector3d longitudinal, lateral;
    /// The velocity of the ground past the tread, along those two.
    Eigen::Array2d slip_velocity;
  };

  /// Updates the state's load, radii, speeds and camber.
  ContactFrame UpdateContactKinematics(State& state, const TyreMotion& tyre,
                                       const ContactPoint& contact) const {
    Eigen::Vector3d longitudinal = tyre.axle.cross(contact.normal);
    const double cos_camber = longitudinal.norm();
    longitudinal =
        cos_camber > 1e-6 ? (longitudinal / cos_camber).eval() : contact.normal.unitOrthogonal();
    const Eigen::Vector3d lateral = contact.normal.cross(longitudinal);
    const Eigen::Vector3d sliding = -tyre.velocity - tyre.angular_velocity.cross(contact.lever);
    const double extra_radius = (1 - kRadiusLossPerDeflection) * contact.deflection * cos_camber;
    state.load = contact.load;
    state.loaded_radius =
        std::max(0.1 * carcass.radius, -tyre.axle.dot(contact.lever.cross(longitudinal)));
    state.rolling_radius = state.loaded_radius + extra_radius;
    state.slip_speed = sliding.dot(longitudinal) + extra_radius * tyre.wheel_speed;
    state.ground_speed = tyre.velocity.dot(longitudinal);
    state.sin_camber = tyre.axle.dot(contact.normal);
    return {longitudinal, lateral, {state.slip_speed, sliding.dot(lateral)}};
  }

  /// Returns the ground's load on the tyre, about the tyre's centre.
  Wrench TyreLoad(State& state, const Surroundings& surroundings, const TyreMotion& tyre,
                  double dt) const {
    const Ground& ground = surroundings.ground;
    const double depth_in_soil = state.sinkage.Depth();
    Penetration penetration = carcass.FindPenetration(
        ground, tyre.position + Eigen::Vector3d(0, 0, depth_in_soil), tyre.axle);
    const Triangle* face = nullptr;
    if (surroundings.obstacles) {
      face = CollideWithObstacles(state, *surroundings.obstacles, tyre, penetration);
    }
    const ContactPoint contact = penetration.touches
                                     ? carcass.ContactFor(penetration, tyre.axle, tyre.velocity)
                                     : ContactPoint{tyre.up, -carcass.radius * tyre.up, 0};
    const ContactFrame frame = UpdateContactKinematics(state, tyre, contact);
    const Eigen::Vector3d point = tyre.position + contact.lever;
    const Surface surface = face ? ground.SurfaceOn(*face, point.x(), point.y())
                                 : ground.SurfaceAt(point.x(), point.y());
    if (surface.soil >= 0 || depth_in_soil > 0) {
      return TyreLoadInSoil(state, surroundings, tyre, contact, frame, surface, dt);
    }

    const Eigen::Array2d force = ForceOnHardGround(state, frame, surface, dt);
    state.longitudinal_force = force.x();
    Wrench wrench;
    wrench.Add(
        contact.load * contact.normal + force.x() * frame.longitudinal + force.y() * frame.lateral,
        contact.lever);
    return wrench;
  }

  /// Returns the longitudinal and lateral force, and updates the rolling resistance.
  Eigen::Array2d ForceOnHardGround(State& state, const ContactFrame& frame, const Surface& surface,
                                   double dt) const {
    state.rolling_torque = surface.rolling_resistance * state.load * state.rolling_radius;
    return transient_slip.Step(state.transient_slip, state.load, frame.slip_velocity,
                               state.ground_speed, state.sin_camber, surface, dt);
  }

  /// Adds the obstacles to the terrain's `penetration`. Returns the triangle that carries the most
  /// load, or null if the terrain does.
  const Triangle* CollideWithObstacles(State& state, const Obstacles& obstacles,
                                       const TyreMotion& tyre, Penetration& penetration) const {
    const RigidRing ring{carcass.radius, carcass.crown_radius};
    const auto [displacement, face, touches_obstacle] =
        ring.FindDisplacement(obstacles, tyre.position, tyre.axle, penetration,
                              state.ring_displacement, state.sinkage.Depth());
    state.ring_displacement = displacement / std::max(1.0, displacement.norm() / carcass.radius);
    if (touches_obstacle) {
      const Eigen::Vector3d normal = displacement.normalized();
      penetration = {true, normal, state.ring_displacement.norm(), 1,
                     normal.cross(tyre.axle).norm()};
    }
    return face;
  }

  /// Returns the force and torque on a tyre that is in soil, or is climbing out of it.
  [[gnu::noinline]] Wrench TyreLoadInSoil(State& state, const Surroundings& surroundings,
                                          const TyreMotion& tyre, const ContactPoint& contact,
                                          const ContactFrame& frame, const Surface& surface,
                                          double dt) const {
    const Soil* soil = surroundings.ground.SoilOf(surface);
    const Eigen::Vector2d position = tyre.position.head<2>();
    const double width = sinkage.width, rim_speed = state.ground_speed + state.slip_speed;
    const RutOverlap own =
        surroundings.own_rut.OverlapAt(position, width, width, rut_spacing, /*is_own=*/true);
    const RutOverlap other = surroundings.other_rut.OverlapAt(
        position, width, surroundings.other_width, rut_spacing, /*is_own=*/false);
    const RutOverlap& rut = own.depth * own.fraction > other.depth * other.fraction ? own : other;
    const Eigen::Array2d velocity(state.ground_speed, tyre.velocity.dot(frame.lateral));
    const Sinkage::Contact patch = sinkage.Step(
        state.sinkage, soil, rut,
        {contact.load, contact.normal.z(), rim_speed, velocity, surroundings.soil_recovers}, dt);
    state.load = patch.load;

    Eigen::Array2d force, force_at_hub = patch.resistance;
    if (soil) {
      surroundings.own_rut.Extend(position, state.sinkage.compacted, rut_spacing);
      const double speed = std::max(std::abs(rim_speed), velocity.matrix().norm());
      // Where the rim slopes, it slips more against the soil, and only the horizontal part of its
      // shear force drives the hub.
      const Eigen::Array2d slip_velocity(rim_speed - patch.mean_cosine * velocity.x(),
                                         frame.slip_velocity.y());
      const auto shear = soil_shear.Step(state.soil_shear, *soil, patch, slip_velocity, speed, dt);
      force = shear.force;
      force_at_hub.x() -= (1 - patch.mean_cosine) * force.x();
      state.transient_slip = {{0, 0}, shear.grip_used};
      // The tyre's own rolling resistance is proportional to the flattened part of the contact.
      state.rolling_torque =
          patch.flat_fraction * surface.rolling_resistance * patch.load * state.rolling_radius;
    } else {
      state.soil_shear = {};
      force = ForceOnHardGround(state, frame, surface, dt);
    }
    state.longitudinal_force = force.x();
    Wrench wrench{force_at_hub.x() * frame.longitudinal + force_at_hub.y() * frame.lateral};
    wrench.Add(
        patch.load * contact.normal + force.x() * frame.longitudinal + force.y() * frame.lateral,
        contact.lever);
    return wrench;
  }

  /// Updates the state of a `contact` tyre, whose forces Gazebo computes.
  [[gnu::noinline]] void ObserveEngineContact(State& state, const Ground& ground, const Motion& hub,
                                              const Joint& spin, double dt) const {
    const ContactPoint contact = EstimateEngineContact(state, ground, hub, spin, dt);
    const TyreMotion tyre{hub.position,        hub.velocity,        hub.angular_velocity,
                          hub.rotation.col(1), hub.rotation.col(2), spin.speed};
    UpdateContactKinematics(state, tyre, contact);
    const Eigen::Vector3d point = hub.position + contact.lever;
    const Surface& surface = ground.SurfaceAt(point.x(), point.y());
    state.rolling_torque = surface.rolling_resistance * contact.load * state.rolling_radius;
    state.transient_slip.grip_used = std::min(
        1.0, contact.tangential_force / std::max(surface.peak_friction * contact.load, 1e-3));
  }

  /// Gazebo does not report a contact's force. It follows from Newton's second law for the wheel.
  ContactPoint EstimateEngineContact(const State& state, const Ground& ground, const Motion& hub,
                                     const Joint& spin, double dt) const {
    const Eigen::Vector3d acceleration = (hub.velocity - state.hub.velocity) / dt;
    const Eigen::Vector3d force = state.hub.rotation * state.LoadOnKnuckle(spin.load).force +
                                  mass * (acceleration + gravity * Eigen::Vector3d::UnitZ());
    const Eigen::Vector3d normal = ground.has_only_terrain()
                                       ? ground.FacetAt(hub.position.x(), hub.position.y()).Normal()
                                       : hub.rotation.col(2);
    return {normal, -carcass.radius * normal, std::max(0.0, force.dot(normal)), 0,
            force.cross(normal).norm()};
  }
};

}  // namespace panter
