// Computes the load on each wheel, from the models of its tyre and of the ground under it.
#include "panter_dynamics/vehicle/wheels.hh"

#include "panter_dynamics/tyre/rigid_ring.hh"

namespace panter {
namespace {

using State = Wheels::State;
using Surroundings = Wheels::Surroundings;

/// A tyre's belt hardly shortens as it flattens. So the effective rolling radius is the unloaded
/// radius minus only this fraction of the deflection.
constexpr double kRadiusLossPerDeflection = 1.0 / 3;

/// The motion of the tyre's centre. `axle` is its spin axis, and `up` is the chassis' z.
struct TyreMotion {
  Vector3L position, velocity, angular_velocity, axle, up;
  /// The wheel's speed about its axle, relative to the knuckle (rad/s).
  Lanes wheel_speed;
};

struct ContactFrame {
  /// The unit vectors along the ground.
  Vector3L longitudinal, lateral;
  /// The velocity of the ground past the tread, along those two.
  Array2L slip_velocity;

  Vector3L ToWorld(const Array2L& pair) const {
    return pair.x() * longitudinal + pair.y() * lateral;
  }
};

/// Updates the state's load, radii, speeds and camber.
ContactFrame UpdateContactKinematics(const Wheels& wheels, State& state, const TyreMotion& tyre,
                                     const ContactPoint& contact) {
  const Vector3L forward = tyre.axle.cross(contact.normal);
  const Lanes cos_camber = forward.norm();
  // A wheel that lies flat has no direction of rolling, so any direction along the ground serves.
  const Vector3L longitudinal = Select(cos_camber > 1e-6, forward * (1 / cos_camber), tyre.up);
  const Vector3L lateral = contact.normal.cross(longitudinal);
  const Vector3L sliding = -tyre.velocity - tyre.angular_velocity.cross(contact.lever);
  const Lanes extra_radius = (1 - kRadiusLossPerDeflection) * contact.deflection * cos_camber;
  state.load = contact.load;
  state.loaded_radius =
      max(0.1 * wheels.carcass.radius, -tyre.axle.dot(contact.lever.cross(longitudinal)));
  state.rolling_radius = state.loaded_radius + extra_radius;
  state.slip_speed = sliding.dot(longitudinal) + extra_radius * tyre.wheel_speed;
  state.ground_speed = tyre.velocity.dot(longitudinal);
  state.sin_camber = tyre.axle.dot(contact.normal);
  return {longitudinal, lateral, {state.slip_speed, sliding.dot(lateral)}};
}

/// Adds the obstacles to the terrain's `penetration`, one wheel at a time. Returns the triangle
/// that carries the most of each wheel's load, or null where the terrain does.
[[gnu::noinline]] PerWheel<const Triangle*> CollideWithObstacles(const Wheels& wheels, State& state,
                                                                 const Obstacles& obstacles,
                                                                 const TyreMotion& tyre,
                                                                 Penetration& penetration) {
  PerWheel<const Triangle*> faces;
  for (int wheel = 0; wheel < 4; ++wheel) {
    const RigidRing ring{wheels.carcass.radius, wheels.carcass.crown_radius[wheel]};
    const Eigen::Vector3d axle = Lane(tyre.axle, wheel);
    const auto [displacement, face, touches_obstacle] =
        ring.FindDisplacement(obstacles, Lane(tyre.position, wheel), axle,
                              Lane(penetration.normal, wheel), penetration.depth[wheel],
                              Lane(state.ring_displacement, wheel), state.sinkage.Depth()[wheel]);
    const Eigen::Vector3d normal = displacement.normalized();
    const double depth = std::min(displacement.norm(), wheels.carcass.radius);
    SetLane(state.ring_displacement, wheel, depth * normal);
    faces[wheel] = face;
    if (!touches_obstacle) continue;
    SetLane(penetration.normal, wheel, normal);
    penetration.depth[wheel] = depth;
    penetration.depth_gradient[wheel] = 1;
    penetration.cos_camber[wheel] = normal.cross(axle).norm();
  }
  return faces;
}

struct SoilLoad {
  TreadForce shear;
  /// The force that acts at the hub (N): longitudinal, then lateral.
  Array2L force_at_hub{0, 0};
  /// This is as in `Sinkage::Contact`.
  Lanes flat_fraction = 1;
};

/// Returns the soil's forces on a tyre that is in it, or is climbing out of it. It also updates
/// the state's load, for the soil's yielding.
SoilLoad LoadInSoil(const Wheels& wheels, State& state, const Surroundings& surroundings,
                    const TyreMotion& tyre, const ContactPoint& contact, const ContactFrame& frame,
                    const Surfaces& surface, double dt) {
  const Soil soil = surroundings.ground.SoilOf(surface);
  const Vector2L position = tyre.position.head<2>();
  const Lanes rim_speed = state.ground_speed + state.slip_speed;
  const Array2L velocity(state.ground_speed, tyre.velocity.dot(frame.lateral));
  const Sinkage::Contact patch = wheels.sinkage.Step(
      state.sinkage, soil,
      surroundings.ruts.OverlapAt(position, wheels.sinkage.width, wheels.rut_spacing),
      {contact.load, contact.normal.z(), rim_speed, velocity, surroundings.soil_recovers}, dt);
  state.load = patch.load;
  surroundings.ruts.Extend(soil.is_present, position, state.sinkage.compacted, wheels.rut_spacing);

  // Where the rim slopes, it slips more against the soil, and only the horizontal part of its
  // shear force drives the hub.
  const Array2L slip_velocity(rim_speed - patch.mean_cosine * velocity.x(),
                              frame.slip_velocity.y());
  const Lanes speed = max(abs(rim_speed), velocity.matrix().norm());
  const TreadForce shear =
      wheels.soil_shear.Step(state.soil_shear, soil, patch, slip_velocity, speed, dt);
  const Array2L lost_thrust((1 - patch.mean_cosine) * shear.force.x(), 0);
  return {shear, patch.resistance - lost_thrust, patch.flat_fraction};
}

/// Returns the ground's load on the tyre, about the tyre's centre.
Wrenches TyreLoad(const Wheels& wheels, State& state, const Surroundings& surroundings,
                  const TyreMotion& tyre, double dt) {
  const Ground& ground = surroundings.ground;
  const Lanes depth_in_soil = state.sinkage.Depth();
  const Vector3L raised(tyre.position.x(), tyre.position.y(), tyre.position.z() + depth_in_soil);
  Penetration penetration = wheels.carcass.FindPenetration(ground, raised, tyre.axle);
  PerWheel<const Triangle*> faces{};
  if (surroundings.obstacles) {
    faces = CollideWithObstacles(wheels, state, *surroundings.obstacles, tyre, penetration);
  }
  const ContactPoint contact =
      wheels.carcass.ContactFor(penetration, tyre.axle, tyre.up, tyre.velocity);
  const ContactFrame frame = UpdateContactKinematics(wheels, state, tyre, contact);
  const Surfaces surface = ground.SurfacesAt(tyre.position + contact.lever, faces);

  // Each wheel gets a force from only one of the two friction models. The other one gives zero.
  const Mask is_on_soil = surface.soil >= 0;
  const SoilLoad soil =
      Any(is_on_soil || depth_in_soil > 0)
          ? LoadInSoil(wheels, state, surroundings, tyre, contact, frame, surface, dt)
          : SoilLoad();
  const TreadForce hard = wheels.transient_slip.Step(
      state.transient_slip, Select(is_on_soil, 0, state.load), frame.slip_velocity,
      state.ground_speed, state.sin_camber, surface, dt);
  state.tread = {hard.force + soil.shear.force, hard.grip_used + soil.shear.grip_used};
  // On soil, the tyre's own rolling resistance comes only from the flattened part of the contact.
  state.rolling_torque = Select(is_on_soil, soil.flat_fraction, 1) * surface.rolling_resistance *
                         state.load * state.rolling_radius;

  Wrenches wrench{frame.ToWorld(soil.force_at_hub)};
  wrench.Add(state.load * contact.normal + frame.ToWorld(state.tread.force), contact.lever);
  return wrench;
}

/// Updates the state of a `contact` tyre. Gazebo computes its forces, and does not report them.
/// They follow from Newton's second law for the wheel.
[[gnu::noinline]] void ObserveEngineContact(const Wheels& wheels, State& state,
                                            const Ground& ground, const Motions& hub,
                                            const Lanes& wheel_speed, const Wrenches& joint_load,
                                            double dt) {
  const Vector3L acceleration = (hub.velocity - state.hub.velocity) / dt;
  const Vector3L force = state.hub.rotation * state.LoadOnKnuckle(joint_load).force +
                         wheels.mass * (acceleration + Vector3L(0, 0, wheels.gravity));
  const auto ground_normal = [&](int wheel) {
    return ground.FacetAt(hub.position.x()[wheel], hub.position.y()[wheel]).Normal();
  };
  const Vector3L up = hub.rotation.col(2);
  const Vector3L normal = ground.has_only_terrain() ? VectorsOf(ground_normal) : up;
  const ContactPoint contact{normal, -wheels.carcass.radius * normal, max(0, force.dot(normal)), 0};
  const TyreMotion tyre{hub.position,        hub.velocity, hub.angular_velocity,
                        hub.rotation.col(1), up,           wheel_speed};
  UpdateContactKinematics(wheels, state, tyre, contact);
  const Surfaces surface = ground.SurfacesAt(hub.position + contact.lever, {});
  state.rolling_torque = surface.rolling_resistance * contact.load * state.rolling_radius;
  const Lanes max_force = max(surface.peak_friction * contact.load, 1e-3);
  state.tread.grip_used = min(1, force.cross(normal).norm() / max_force);
}

}  // namespace

Wheels::Load Wheels::WheelLoad(State& state, const Surroundings& surroundings,
                               const Motions& knuckle, const Wishbones::Displacement& linkage,
                               const Lanes& strut_speed, const Joints& spin,
                               const Wrenches& joint_load, double dt) const {
  const Vector3L joint_axis = knuckle.rotation.col(1);
  Motions hub = knuckle.At(hub_offset);
  hub.angular_velocity += spin.speed * joint_axis;

  Load load;
  if (uses_gazebo_contact) {
    ObserveEngineContact(*this, state, surroundings.ground, hub, spin.speed, joint_load, dt);
  } else {
    const Vector3L axle = Normalized(joint_axis + linkage.rotation.cross(joint_axis));
    const TyreMotion tyre{
        hub.position + linkage.translation,
        hub.velocity + knuckle.angular_velocity.cross(linkage.translation) +
            strut_speed * linkage.translation_rate,
        knuckle.angular_velocity + strut_speed * linkage.rotation_rate + spin.speed * axle,
        axle,
        knuckle.rotation.col(2),
        spin.speed};
    const auto [force, torque] = TyreLoad(*this, state, surroundings, tyre, dt);
    const Vector3L hub_torque = torque + linkage.translation.cross(force);
    load = {{force, hub_torque},
            force.dot(linkage.translation_rate) + torque.dot(linkage.rotation_rate),
            torque.dot(axle) - hub_torque.dot(joint_axis)};
    // The tread moves at the effective radius, so its force must load the wheel at that radius
    // too, or the tyre would create energy. The force itself acts on the ground. The missing
    // torque acts between wheel and chassis, so it does not change the loads on the axles.
    const Lanes extra_radius = state.rolling_radius - state.loaded_radius;
    load.reaction = extra_radius * state.tread.force.x() * joint_axis;
    load.wrench.torque -= load.reaction;
  }
  state.hub = hub;
  state.angle = spin.position;
  const RotorCorrection::Torques correction = rotor.Step(state.rotor, knuckle, spin.speed, dt);
  load.wrench.torque += correction.on_wheel;
  load.reaction += correction.on_chassis;
  return load;
}

}  // namespace panter
