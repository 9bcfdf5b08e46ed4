// The four wheels on the ground: their models and their state. src/wheels.cc computes their loads.
#pragma once

#include "panter_dynamics/powertrain/rotor.hh"
#include "panter_dynamics/suspension/wishbones.hh"
#include "panter_dynamics/tyre/carcass.hh"
#include "panter_dynamics/tyre/soil_shear.hh"
#include "panter_dynamics/tyre/transient_slip.hh"
#include "panter_dynamics/vehicle/motion.hh"

namespace panter {

/// The comments speak of one wheel, but each `Lanes` has a value for all four.
struct Wheels {
  Wheels(const WheelSettings& settings, const Lanes& spin_inertia, double step, double gravity);

  /// If this is true, Gazebo computes the contact, and this model only observes it.
  bool uses_gazebo_contact;
  /// The distance between two samples along a rut (m).
  double rut_spacing;
  double gravity;  // m/s²
  RotorCorrection rotor;
  Lanes mass;  // kg
  /// From the kingpin to the wheel's centre (m).
  Vector3L hub_offset;
  Carcass carcass;
  TransientSlip transient_slip;
  Sinkage sinkage;
  SoilShear soil_shear;

  /// The results of the last step.
  struct State {
    TransientSlip::State transient_slip;
    Sinkage::State sinkage;
    SoilShear::State soil_shear;
    RotorCorrection::State rotor;
    Vector3L ring_displacement{0, 0, 0};
    /// The hub's motion and the wheel's angle at the start of the step. The hub's axes do not spin.
    Motions hub;
    Lanes angle = 0;
    /// The normal force (N), and the moment of the rolling resistance (Nm).
    Lanes load = 0, rolling_torque = 0;
    /// The effective rolling radius, and the loaded radius from the hub to the ground (m).
    Lanes rolling_radius = 0, loaded_radius = 0;
    TreadForce tread;
    /// The camber is measured from the ground's normal. It is positive with a lean to the right.
    Lanes sin_camber = 0;
    /// How much faster the tread moves than the hub, and the hub's own speed (m/s).
    Lanes slip_speed = 0, ground_speed = 0;

    Lanes SlipRatio() const {
      return slip_speed / max(abs(ground_speed), TransientSlip::kLowSpeed);
    }

    /// Returns the wheel's load on its knuckle, in the knuckle's axes. `on_wheel` is as in
    /// `Kinematics::wheel_loads`.
    Wrenches LoadOnKnuckle(const Wrenches& on_wheel) const {
      const Lanes cosine = cos(angle), sine = sin(angle);
      Matrix3L spin;
      spin << cosine, 0, sine, 0, 1, 0, -sine, 0, cosine;
      return {-(spin * on_wheel.force), -(spin * on_wheel.torque)};
    }
  };

  struct Surroundings {
    const Ground& ground;
    /// This is null if no obstacle is near.
    const Obstacles* obstacles;
    Ruts& ruts;
    /// While the vehicle settles at the start, soil rises again under a lighter load.
    bool soil_recovers = false;
  };

  struct Load {
    /// The force and torque on the wheel's body in the physics engine, about its centre.
    Wrenches wrench;
    /// The wishbones add a force along the strut (N), and a torque about the axle (Nm).
    Lanes jacking_force = 0, axle_torque = 0;
    /// The torque on the chassis (Nm). It comes from the rotor's gears, and from the difference
    /// between the rolling radius and the loaded radius.
    Vector3L reaction{0, 0, 0};
  };

  /// Returns the load on the wheel, without the contact forces that Gazebo computes itself.
  /// `joint_load` is as in `Kinematics::wheel_loads`.
  Load WheelLoad(State& state, const Surroundings& surroundings, const Motions& knuckle,
                 const Wishbones::Displacement& linkage, const Lanes& strut_speed,
                 const Joints& spin, const Wrenches& joint_load, double dt) const;
};

}  // namespace panter
