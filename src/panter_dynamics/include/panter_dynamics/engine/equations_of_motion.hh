// The equations of motion of a chassis, four struts, two steering joints and four wheels.
//
// All is in the chassis' axes, about the vehicle's centre of mass at ride height. Let x be the
// chassis' linear and angular acceleration minus gravity, and q a joint's acceleration. Then:
//
//   M x + Σ h q = b       for the whole vehicle,
//   h · x + d q = f       for each joint.
//
// A corner's three joints are perpendicular, so no joint's equation contains another joint's q.
// The rear corners have the equation of a steering joint too, and that joint never moves.
#pragma once

#include "panter_dynamics/engine/rigid_bodies.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

template <typename Real>
struct SpatialVector {
  Eigen::Matrix<Real, 3, 1> linear, angular;
};

/// The equation of one kind of joint, in each corner.
struct JointEquation {
  SpatialVector<Lanes> h;
  Lanes d, f;

  Lanes Acceleration(const SpatialVector<double>& x) const {
    return (f - h.linear.dot(x.linear.cast<Lanes>()) - h.angular.dot(x.angular.cast<Lanes>())) / d;
  }
};

/// M is the block matrix [mass, coupling; coupling transposed, inertia].
template <typename Real>
struct BodyEquation {
  Eigen::Matrix<Real, 3, 3> mass, coupling, inertia;
  SpatialVector<Real> b;
};

/// Returns what must be taken from the body's equation to eliminate a joint from it. A constrained
/// joint has a known `acceleration`. A free joint has a known force, `joint.f` plus `extra_force`.
inline BodyEquation<Lanes> Elimination(const JointEquation& joint, const Mask& is_constrained,
                                       const Lanes& acceleration, const Lanes& extra_force) {
  const auto& [linear, angular] = joint.h;
  const Lanes mobility = Select(is_constrained, 0, 1 / joint.d);
  const Lanes known = Select(is_constrained, acceleration, (joint.f + extra_force) * mobility);
  const Vector3L free_linear = mobility * linear, free_angular = mobility * angular;
  return {free_linear * linear.transpose(),
          free_linear * angular.transpose(),
          free_angular * angular.transpose(),
          {linear * known, angular * known}};
}

/// Returns x, once the struts and the steering are eliminated. It uses the Schur complement of the
/// mass block.
inline SpatialVector<double> SolveBody(const BodyEquation<double>& body,
                                       const BodyEquation<Lanes>& struts,
                                       const BodyEquation<Lanes>& steering) {
  const Eigen::Matrix3d mass = body.mass - Sum(struts.mass + steering.mass);
  const Eigen::Matrix3d coupling = body.coupling - Sum(struts.coupling + steering.coupling);
  const Eigen::Matrix3d inertia = body.inertia - Sum(struts.inertia + steering.inertia);
  const Eigen::Vector3d force = body.b.linear - Sum(struts.b.linear + steering.b.linear);
  const Eigen::Vector3d torque = body.b.angular - Sum(struts.b.angular + steering.b.angular);

  const Eigen::Matrix3d inverse_mass = mass.inverse(), reduced = inverse_mass * coupling;
  const Eigen::Vector3d angular =
      (inertia - coupling.transpose() * reduced).inverse() * (torque - reduced.transpose() * force);
  return {inverse_mass * force - reduced * angular, angular};
}

struct EquationsOfMotion {
  /// The wheels' joints are always free, so they are already eliminated from this.
  BodyEquation<double> body;
  JointEquation struts, steering, wheels;

  EquationsOfMotion(const RigidBodies& bodies, const Kinematics& now, const Forces& forces) {
    const Eigen::Matrix3d to_body = now.chassis.rotation.transpose();
    const Eigen::Vector3d spin = to_body * now.chassis.angular_velocity;
    const RigidBodies::Corners& c = bodies.corners;
    const Vector3L z(0, 0, 1), w = spin.cast<Lanes>(), w_cross_z(w.y(), -w.x(), 0);
    const Lanes steer_rate = now.steering.speed;
    const Lanes cosine = cos(now.steering.position), sine = sin(now.steering.position);
    // `d_axle` and `d_offset` are derivatives with respect to the steering angle.
    const Vector3L axle(-sine, cosine, 0), d_axle(-cosine, -sine, 0);
    const Vector3L offset = c.hub_offset * axle, d_offset = c.hub_offset * d_axle;
    const Vector3L travel(0, 0, now.struts.position);
    const Vector3L carrier = c.carrier_centre + travel, hub = c.kingpin + travel + offset;
    const Vector3L corner_moment = c.carrier_mass * carrier + c.wheel_mass * hub;

    // The joints' speeds add Coriolis and centripetal accelerations, and a gyroscopic moment.
    const Vector3L coriolis = 2 * now.struts.speed * w_cross_z;
    const Vector3L hub_acceleration =
        coriolis + 2 * steer_rate * w.cross(d_offset) - steer_rate * steer_rate * offset;
    const Lanes momentum = c.spin_inertia * now.wheels.speed;
    const Lanes axial = c.spin_inertia - c.diametral_inertia;
    const Vector3L gyroscopic =
        steer_rate * (axial * (w.dot(axle) * d_axle + w.dot(d_axle) * axle) + momentum * d_axle +
                      c.steering_inertia * w_cross_z) +
        momentum * w.cross(axle);
    const Vector3L hub_force =
        to_body.cast<Lanes>() * forces.wheels.force - c.wheel_mass * hub_acceleration;
    const Vector3L hub_torque = to_body.cast<Lanes>() * forces.wheels.torque;

    const Lanes unsprung_mass = c.carrier_mass + c.wheel_mass;
    struts = {{{0, 0, unsprung_mass}, {corner_moment.y(), -corner_moment.x(), 0}},
              unsprung_mass,
              forces.struts + hub_force.z() - w.cross(w.cross(corner_moment)).z()};
    steering = {
        {c.wheel_mass * d_offset, c.wheel_mass * hub.cross(d_offset) + c.steering_inertia * z},
        c.steering_inertia + c.wheel_mass * d_offset.squaredNorm(),
        d_offset.dot(hub_force - c.wheel_mass * w.cross(w.cross(hub))) +
            (hub_torque - gyroscopic - axial * w.dot(axle) * w.cross(axle)).z()};
    wheels = {{{0, 0, 0}, c.spin_inertia * axle},
              c.spin_inertia,
              forces.axles + hub_torque.dot(axle) - c.spin_inertia * steer_rate * w.dot(d_axle)};

    const Eigen::Vector3d chassis_force = to_body * forces.chassis.force;
    const Eigen::Vector3d force = chassis_force + Sum(hub_force - c.carrier_mass * coriolis);
    const Eigen::Vector3d torque =
        to_body * forces.chassis.torque - bodies.centre.cross(chassis_force) +
        Sum(hub_torque + hub.cross(hub_force) - c.carrier_mass * carrier.cross(coriolis) -
            gyroscopic - wheels.f * axle);
    // These are the first and second moments of the masses, and the part of the wheels' inertia
    // that turns with their axles.
    const Eigen::Vector3d m = bodies.chassis_moment + Sum(corner_moment);
    const Eigen::Matrix3d second_moment =
        Sum(c.carrier_mass * carrier * carrier.transpose() + c.wheel_mass * hub * hub.transpose());
    const Matrix3L along_axle = axle * axle.transpose();
    const Eigen::Matrix3d identity = Eigen::Matrix3d::Identity();
    const Eigen::Matrix3d inertia = bodies.constant_inertia + second_moment.trace() * identity -
                                    second_moment + Sum(axial * along_axle);
    body.mass = bodies.mass * identity;
    body.coupling << 0, m.z(), -m.y(), -m.z(), 0, m.x(), m.y(), -m.x(), 0;
    body.inertia = inertia - Sum(c.spin_inertia * along_axle);
    body.b = {force - spin.cross(spin.cross(m)), torque - spin.cross(inertia * spin)};
  }
};

}  // namespace panter
