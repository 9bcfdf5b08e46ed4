// One wheel on the ground: where its tyre touches, and with what force.
#pragma once

#include "panter_dynamics/suspension/wishbones.hh"
#include "panter_dynamics/tyre/ring.hh"
#include "panter_dynamics/tyre/soil_shear.hh"
#include "panter_dynamics/tyre/tread.hh"

namespace panter {

struct Wheel : Law {
  Wheel(const Values& given, const MassProperties& own) : Law(given), body(own) {}

  MassProperties body;
  Carcass carcass{values};
  double felt_mass = body.inertia(1, 1) / (carcass.radius * carcass.radius);
  /// Absent when the engine's contact friction is the tyre.
  std::optional<Tread> tread =
      values.Text("tyres.model") == "contact" ? std::optional<Tread>() : Tread{values, felt_mass};
  Sinkage sinkage{values};
  SoilShear shear{values, felt_mass};
  double rut_spacing = Rut::kSpacing * values.Number("geometry.wheelbase");
  double contact_slip = values.Number("tyres.contact_slip");
  double excess_inertia = values.Number("motors.excess_inertia");
  double gravity = values.Number("gravity");
  bool has_terrain = values.Number("ground.has_terrain");
  Eigen::Vector3d offset = values.OwnVector("wheel_offsets");

  /// What the last step came to.
  struct State {
    Tread::State tread;
    Sinkage::State sinkage;
    SoilShear::State shear;
    Eigen::Vector3d ring_shift{0, 0, 0};
    /// The hub and the wheel's angle as the step began. The hub's axes do not spin.
    Motion hub;
    double angle = 0;
    double load = 0, rolling_torque = 0;
    /// The effective rolling radius, and the loaded radius from the hub to the ground (m).
    double radius = 0, loaded_radius = 0;
    /// The force of the ground on the tread, in the direction of rolling (N).
    double longitudinal_force = 0;
    /// The sine of its lean to the right, on the ground.
    double lean = 0;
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

  /// All that it may meet. `solids` is null if none is near. The other wheel is on the same side.
  struct Surroundings {
    const Ground& ground;
    const Solids* solids;
    Rut& rut;
    const Rut& others_rut;
    double others_width;
    bool soil_rises = false;
  };

  /// The load on the engine's wheel, and what the wishbones add along its strut and about its axle.
  struct Load {
    Wrench wrench;
    double jacking = 0, turning = 0;
    /// The torque on the chassis that balances a part of `wrench`: see `Roll`.
    Eigen::Vector3d reaction{0, 0, 0};
  };

  /// Less whatever the engine's own contacts give. `rising` is the strut's speed.
  Load Roll(State& state, const Surroundings& around, const Motion& knuckle,
            const Wishbones::Pose& linkage, double rising, const Joint& spin, double dt) const {
    const Eigen::Vector3d straight = knuckle.rotation.col(1);
    Motion hub = knuckle.At(offset);
    hub.angular_velocity += spin.speed * straight;
    // The link carries its rotor's inertia times the gear ratio squared, but the rotor's angular
    // momentum grows only with the ratio. This takes back the gyroscopic moment of the excess.
    const Eigen::Vector3d gyroscopic =
        excess_inertia * spin.speed * hub.angular_velocity.cross(straight);

    Load load;
    if (tread) {
      const Eigen::Vector3d axle = (straight + linkage.turn.cross(straight)).normalized();
      const Tyre tyre{
          hub.position + linkage.shift,
          hub.velocity + knuckle.angular_velocity.cross(linkage.shift) + rising * linkage.slide,
          knuckle.angular_velocity + rising * linkage.swing + spin.speed * axle,
          axle,
          knuckle.rotation.col(2),
          spin.speed};
      const auto [force, torque] = Grip(state, around, tyre, dt);
      const Eigen::Vector3d moved = torque + linkage.shift.cross(force);
      load = {{force, moved},
              force.dot(linkage.slide) + torque.dot(linkage.swing),
              torque.dot(axle) - moved.dot(straight)};
      // The tread moves at the effective radius, so its force must load the wheel at that radius
      // too, or the tyre would create energy. The force itself acts on the ground. The missing
      // torque acts between wheel and chassis, so it does not change the loads on the axles.
      load.reaction = (state.radius - state.loaded_radius) * state.longitudinal_force * straight;
      load.wrench.torque -= load.reaction;
    } else {
      Touch(state, around.ground, hub, spin, dt);
    }
    state.hub = hub;
    state.angle = spin.position;
    load.wrench.torque += gyroscopic;
    return load;
  }

 private:
  /// A tyre's belt hardly shortens as it flattens. So the effective rolling radius is the unloaded
  /// radius minus only this fraction of the deflection.
  static constexpr double kRadiusLossPerDeflection = 1.0 / 3;

  /// Its centre's motion, and the chassis' z.
  struct Tyre {
    Eigen::Vector3d position, velocity, spin, axle, up;
    /// The wheel's speed about its axle, relative to the knuckle (rad/s).
    double wheel_speed;
  };

  struct Patch {
    Eigen::Vector3d along, across;
    /// The velocity of the ground past the rim.
    Eigen::Array2d sliding;
  };

  Patch Note(State& state, const Tyre& tyre, const Footprint& at) const {
    Eigen::Vector3d along = tyre.axle.cross(at.normal);
    const double cos_camber = along.norm();
    along = cos_camber > 1e-6 ? (along / cos_camber).eval() : at.normal.unitOrthogonal();
    const Eigen::Vector3d across = at.normal.cross(along);
    const Eigen::Vector3d sliding = -tyre.velocity - tyre.spin.cross(at.lever);
    state.load = at.load;
    const double extra_radius = (1 - kRadiusLossPerDeflection) * at.deflection * cos_camber;
    state.loaded_radius = std::max(0.1 * carcass.radius, -tyre.axle.dot(at.lever.cross(along)));
    state.radius = state.loaded_radius + extra_radius;
    state.slip_speed = sliding.dot(along) + extra_radius * tyre.wheel_speed;
    state.ground_speed = tyre.velocity.dot(along);
    state.lean = tyre.axle.dot(at.normal);
    return {along, across, {state.slip_speed, sliding.dot(across)}};
  }

  /// About the tyre's centre.
  Wrench Grip(State& state, const Surroundings& around, const Tyre& tyre, double dt) const {
    const Ground& ground = around.ground;
    const double sunk = state.sinkage.Depth();
    auto dent = carcass.Press(ground, tyre.position + Eigen::Vector3d(0, 0, sunk), tyre.axle);
    const Triangle* face = around.solids ? Meet(state, *around.solids, tyre, dent) : nullptr;
    const Footprint at = dent ? carcass.Bear(*dent, tyre.axle, tyre.velocity)
                              : Footprint{tyre.up, -carcass.radius * tyre.up, 0};
    const Patch patch = Note(state, tyre, at);
    const Eigen::Vector3d place = tyre.position + at.lever;
    const Surface surface = face ? ground.SurfaceOn(*face, place.x(), place.y())
                                 : ground.SurfaceAt(place.x(), place.y());
    if (surface.soil >= 0 || sunk > 0) return Sink(state, around, tyre, at, patch, surface, dt);

    Wrench wrench;
    const Eigen::Array2d force = OnHardGround(state, patch, surface, dt);
    state.longitudinal_force = force.x();
    wrench.Add(at.load * at.normal + force.x() * patch.along + force.y() * patch.across, at.lever);
    return wrench;
  }

  Eigen::Array2d OnHardGround(State& state, const Patch& patch, const Surface& surface,
                              double dt) const {
    state.rolling_torque = surface.rolling_resistance * state.load * state.radius;
    return tread->Step(state.tread, state.load, patch.sliding, state.ground_speed, state.lean,
                       surface, dt);
  }

  /// Takes the solids into the terrain's `dent`. Returns the one that bears most, if any does.
  const Triangle* Meet(State& state, const Solids& solids, const Tyre& tyre,
                       std::optional<Dent>& dent) const {
    const Ring::Fit fit = Ring{carcass.radius, carcass.crown}.Clear(
        solids, tyre.position, tyre.axle, dent, state.ring_shift, state.sinkage.Depth());
    state.ring_shift = fit.shift / std::max(1.0, fit.shift.norm() / carcass.radius);
    if (fit.touches_solid) {
      const Eigen::Vector3d normal = fit.shift.normalized();
      dent = {normal, state.ring_shift.norm(), 1, normal.cross(tyre.axle).norm()};
    }
    return fit.face;
  }

  /// In soil, or on the way out of it.
  [[gnu::noinline]] Wrench Sink(State& state, const Surroundings& around, const Tyre& tyre,
                                const Footprint& at, const Patch& patch, const Surface& surface,
                                double dt) const {
    const Soil* soil = around.ground.SoilOf(surface);
    const Eigen::Vector2d place = tyre.position.head<2>();
    const double width = sinkage.width, rim_speed = state.ground_speed + state.slip_speed;
    const Pressed own = around.rut.Under(place, width, width, rut_spacing, true);
    const Pressed other =
        around.others_rut.Under(place, width, around.others_width, rut_spacing, false);
    const Eigen::Array2d velocity(state.ground_speed, tyre.velocity.dot(patch.across));
    const Sinkage::Contact contact = sinkage.Step(
        state.sinkage, soil, own.depth * own.share > other.depth * other.share ? own : other,
        {at.load, at.normal.z(), rim_speed, velocity, around.soil_rises}, dt);
    state.load = contact.load;

    Eigen::Array2d force, at_hub = contact.resistance;
    if (soil) {
      around.rut.Leave(place, state.sinkage.pressed, rut_spacing);
      const double speed = std::max(std::abs(rim_speed), velocity.matrix().norm());
      // Where the rim slopes it outruns the soil, and less of its shear drives the hub.
      const Eigen::Array2d sliding(rim_speed - contact.level * velocity.x(), patch.sliding.y());
      const auto sheared = shear.Step(state.shear, *soil, contact, sliding, speed, dt);
      force = sheared.force;
      at_hub.x() -= (1 - contact.level) * force.x();
      state.tread = {{0, 0}, sheared.peak_slip, sheared.grip_used};
      // Only a tyre that flattens loses energy in itself.
      state.rolling_torque =
          contact.flat * surface.rolling_resistance * contact.load * state.radius;
    } else {
      state.shear = {};
      force = OnHardGround(state, patch, surface, dt);
    }
    state.longitudinal_force = force.x();
    Wrench wrench{at_hub.x() * patch.along + at_hub.y() * patch.across};
    wrench.Add(contact.load * at.normal + force.x() * patch.along + force.y() * patch.across,
               at.lever);
    return wrench;
  }

  /// On `contact` tyres the laws only watch.
  [[gnu::noinline]] void Touch(State& state, const Ground& ground, const Motion& hub,
                               const Joint& spin, double dt) const {
    const Footprint at = EngineContact(state, ground, hub, spin, dt);
    Note(state,
         {hub.position, hub.velocity, hub.angular_velocity, hub.rotation.col(1),
          hub.rotation.col(2), spin.speed},
         at);
    const Eigen::Vector3d place = hub.position + at.lever;
    const Surface& surface = ground.SurfaceAt(place.x(), place.y());
    state.rolling_torque = surface.rolling_resistance * at.load * state.radius;
    state.tread.peak_slip = contact_slip;
    state.tread.grip_used =
        std::min(1.0, at.shear / std::max(surface.peak_friction * at.load, 1e-3));
  }

  /// The engine does not report a contact's force, but it follows from the wheel's own motion.
  Footprint EngineContact(const State& state, const Ground& ground, const Motion& now,
                          const Joint& spin, double dt) const {
    const Eigen::Vector3d acceleration = (now.velocity - state.hub.velocity) / dt;
    const Eigen::Vector3d force = state.hub.rotation * state.OnKnuckle(spin.load).force +
                                  body.mass * (acceleration + gravity * Eigen::Vector3d::UnitZ());
    const Eigen::Vector3d normal = has_terrain
                                       ? ground.FacetAt(now.position.x(), now.position.y()).Normal()
                                       : now.rotation.col(2);
    return {normal, -carcass.radius * normal, std::max(0.0, force.dot(normal)), 0,
            force.cross(normal).norm()};
  }
};

}  // namespace panter
