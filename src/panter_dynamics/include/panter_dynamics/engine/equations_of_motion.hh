// The equations of motion of a chassis, four struts, two steering joints and four wheels.
//
// All is in the chassis' axes, about the vehicle's centre of mass at ride height. Let x be the
// chassis' linear and angular acceleration minus gravity, and q a joint's acceleration. Then:
//
//   M x + Σ h q = b       for the whole vehicle,
//   h · x + d q = f       for each joint.
//
// A corner's three joints are perpendicular, so no joint's equation contains another joint's q.
#pragma once

#include "panter_dynamics/engine/rigid_bodies.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

struct SpatialVector {
  Eigen::Vector3d linear, angular;

  double Dot(const SpatialVector& other) const {
    return linear.dot(other.linear) + angular.dot(other.angular);
  }
};

struct JointEquation {
  SpatialVector h;
  double d, f;

  double Acceleration(const SpatialVector& x) const { return (f - h.Dot(x)) / d; }
};

/// M is the block matrix [mass, coupling; coupling transposed, inertia].
struct BodyEquation {
  Eigen::Matrix3d mass, coupling, inertia;
  SpatialVector b;

  /// Eliminates a joint whose acceleration is known.
  void EliminateConstrained(const JointEquation& joint, double acceleration) {
    b.linear -= joint.h.linear * acceleration;
    b.angular -= joint.h.angular * acceleration;
  }

  /// Eliminates a joint whose force is known. That force is `joint.f` plus `extra_force`.
  void EliminateFree(const JointEquation& joint, double extra_force) {
    const SpatialVector h_over_d{joint.h.linear / joint.d, joint.h.angular / joint.d};
    mass -= h_over_d.linear * joint.h.linear.transpose();
    coupling -= h_over_d.linear * joint.h.angular.transpose();
    inertia -= h_over_d.angular * joint.h.angular.transpose();
    b.linear -= h_over_d.linear * (joint.f + extra_force);
    b.angular -= h_over_d.angular * (joint.f + extra_force);
  }

  /// Returns x, by the Schur complement of the mass block.
  SpatialVector Solve() const {
    const Eigen::Matrix3d inverse_mass = mass.inverse(), reduced = inverse_mass * coupling;
    const Eigen::Vector3d angular = (inertia - coupling.transpose() * reduced).inverse() *
                                    (b.angular - reduced.transpose() * b.linear);
    return {inverse_mass * b.linear - reduced * angular, angular};
  }
};

struct EquationsOfMotion {
  /// The wheels' joints are always free, so they are already eliminated from this.
  BodyEquation body;
  /// The joints that have end stops: the four struts, and then the two steering joints.
  std::array<JointEquation, 6> limited_joints;
  PerWheel<JointEquation> wheels;

  EquationsOfMotion(const RigidBodies& bodies, const Kinematics& now, const Forces& forces) {
    using Eigen::Vector3d;
    const Eigen::Matrix3d to_body = now.chassis.rotation.transpose();
    const Vector3d z = Vector3d::UnitZ(), w = to_body * now.chassis.angular_velocity;
    Vector3d force = to_body * forces.chassis.force, first_moment = bodies.chassis_moment;
    Vector3d torque = to_body * forces.chassis.torque - bodies.centre.cross(force);
    // These are the second moments of the moving masses, the part of the wheels' inertia that turns
    // with their axles, and the wheels' whole spin inertia.
    Eigen::Matrix3d second_moment = Eigen::Matrix3d::Zero();
    Eigen::Matrix3d axial_inertia = second_moment, spin_inertia = second_moment;

    for (int i = 0; i < 4; ++i) {
      const RigidBodies::Corner& c = bodies.corners[i];
      const double strut_speed = now.struts[i].speed;
      const double steer_rate = i < 2 ? now.steering[i].speed : 0;
      const double angle = i < 2 ? now.steering[i].position : 0;
      const Vector3d axle =
          i < 2 ? Vector3d(-std::sin(angle), std::cos(angle), 0) : Vector3d::UnitY();
      // `d_axle` and `d_offset` are derivatives with respect to the steering angle.
      const Vector3d d_axle = z.cross(axle), offset = c.hub_offset.y() * axle;
      const Vector3d d_offset = c.hub_offset.y() * d_axle;
      const Vector3d carrier = c.carrier_centre + now.struts[i].position * z;
      const Vector3d hub = c.kingpin + now.struts[i].position * z + offset;
      const Vector3d corner_moment = c.carrier_mass * carrier + c.wheel_mass * hub;

      // The joints' speeds add Coriolis and centripetal accelerations, and a gyroscopic moment.
      const Vector3d coriolis = 2 * strut_speed * w.cross(z);
      const Vector3d hub_acceleration =
          coriolis + 2 * steer_rate * w.cross(d_offset) - steer_rate * steer_rate * offset;
      const double momentum = c.spin_inertia * now.wheels[i].speed;
      const double axial = c.spin_inertia - c.diametral_inertia;
      const Vector3d gyroscopic =
          steer_rate * (axial * (w.dot(axle) * d_axle + w.dot(d_axle) * axle) + momentum * d_axle) +
          w.cross(steer_rate * c.steering_inertia * z + momentum * axle);

      const Vector3d hub_force = to_body * forces.wheels[i].force - c.wheel_mass * hub_acceleration;
      const Vector3d hub_torque = to_body * forces.wheels[i].torque;
      force += hub_force - c.carrier_mass * coriolis;
      torque +=
          hub_torque + hub.cross(hub_force) - c.carrier_mass * carrier.cross(coriolis) - gyroscopic;
      first_moment += corner_moment;
      second_moment +=
          c.carrier_mass * carrier * carrier.transpose() + c.wheel_mass * hub * hub.transpose();
      axial_inertia += axial * axle * axle.transpose();
      spin_inertia += c.spin_inertia * axle * axle.transpose();

      const double unsprung_mass = c.carrier_mass + c.wheel_mass;
      limited_joints[i] = {{unsprung_mass * z, corner_moment.cross(z)},
                           unsprung_mass,
                           forces.struts[i] + hub_force.z() - w.cross(w.cross(corner_moment)).z()};
      wheels[i] = {
          {Vector3d::Zero(), c.spin_inertia * axle},
          c.spin_inertia,
          forces.axles[i] + hub_torque.dot(axle) - c.spin_inertia * steer_rate * w.dot(d_axle)};
      torque -= wheels[i].f * axle;
      if (i >= 2) continue;
      limited_joints[4 + i] = {
          {c.wheel_mass * d_offset, c.wheel_mass * hub.cross(d_offset) + c.steering_inertia * z},
          c.steering_inertia + c.wheel_mass * d_offset.squaredNorm(),
          d_offset.dot(hub_force - c.wheel_mass * w.cross(w.cross(hub))) +
              (hub_torque - gyroscopic - axial * w.dot(axle) * w.cross(axle)).z()};
    }
    const Eigen::Matrix3d identity = Eigen::Matrix3d::Identity();
    const Eigen::Matrix3d inertia =
        bodies.constant_inertia + second_moment.trace() * identity - second_moment + axial_inertia;
    const Vector3d& m = first_moment;
    body.mass = bodies.mass * identity;
    body.coupling << 0, m.z(), -m.y(), -m.z(), 0, m.x(), m.y(), -m.x(), 0;
    body.inertia = inertia - spin_inertia;
    body.b = {force - w.cross(w.cross(m)), torque - w.cross(inertia * w)};
  }
};

}  // namespace panter
