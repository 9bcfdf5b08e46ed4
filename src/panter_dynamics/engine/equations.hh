// The equations of motion of a chassis, four struts, two steering joints and four wheels.
//
// All is in the chassis' axes, about the vehicle's centre at ride height. With x the chassis'
// linear and angular acceleration, less gravity, and q the joints':
//
//   M x + Σ h q = b       for the whole vehicle,
//   h · x + d q = f       for each joint.
//
// A corner's three joints are square to each other, so no joint's equation holds another's q.
#pragma once

#include "panter_dynamics/engine/inertias.hh"
#include "panter_dynamics/vehicle/step.hh"

namespace panter {

struct Spatial {
  Eigen::Vector3d linear, angular;

  double Dot(const Spatial& other) const {
    return linear.dot(other.linear) + angular.dot(other.angular);
  }
};

struct JointEquation {
  Spatial h;
  double d, f;

  double Acceleration(const Spatial& x) const { return (f - h.Dot(x)) / d; }
};

/// M is [mass, coupling; coupling', inertia].
struct BodyEquation {
  Eigen::Matrix3d mass, coupling, inertia;
  Spatial b;

  /// Takes in a joint whose acceleration is known.
  void Hold(const JointEquation& joint, double acceleration) {
    b.linear -= joint.h.linear * acceleration;
    b.angular -= joint.h.angular * acceleration;
  }

  /// Takes in a joint whose force is known, with `more` added to it.
  void Free(const JointEquation& joint, double more) {
    const Spatial share{joint.h.linear / joint.d, joint.h.angular / joint.d};
    mass -= share.linear * joint.h.linear.transpose();
    coupling -= share.linear * joint.h.angular.transpose();
    inertia -= share.angular * joint.h.angular.transpose();
    b.linear -= share.linear * (joint.f + more);
    b.angular -= share.angular * (joint.f + more);
  }

  Spatial Solve() const {
    const Eigen::Matrix3d mobility = mass.inverse(), carried = mobility * coupling;
    const Eigen::Vector3d angular = (inertia - coupling.transpose() * carried).inverse() *
                                    (b.angular - carried.transpose() * b.linear);
    return {mobility * b.linear - carried * angular, angular};
  }
};

struct Equations {
  /// With the wheels, which are always free, taken in.
  BodyEquation body;
  /// The four struts, then the two steering joints.
  std::array<JointEquation, 6> bounded;
  PerWheel<JointEquation> wheels;

  Equations(const Inertias& bodies, const Kinematics& now, const Forces& forces) {
    using Eigen::Vector3d;
    const Eigen::Matrix3d to_own = now.chassis.rotation.transpose();
    const Vector3d z = Vector3d::UnitZ(), w = to_own * now.chassis.angular_velocity;
    Vector3d force = to_own * forces.chassis.force, moment = bodies.chassis_moment;
    Vector3d torque = to_own * forces.chassis.torque - bodies.centre.cross(force);
    // The second moments of the masses that move, and the inertia along the axles.
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero(), axles = spread, spins = spread;

    for (int i = 0; i < 4; ++i) {
      const Inertias::Corner& c = bodies.corners[i];
      const double rising = now.struts[i].speed, turning = i < 2 ? now.steering[i].speed : 0;
      const double angle = i < 2 ? now.steering[i].position : 0;
      const Vector3d axle =
          i < 2 ? Vector3d(-std::sin(angle), std::cos(angle), 0) : Vector3d::UnitY();
      const Vector3d swing = z.cross(axle), offset = c.offset.y() * axle,
                     sway = c.offset.y() * swing;
      const Vector3d carrier = c.carrier + now.struts[i].position * z;
      const Vector3d hub = c.kingpin + now.struts[i].position * z + offset;
      const Vector3d own_moment = c.carrier_mass * carrier + c.wheel_mass * hub;

      // What the joints' speeds add to each mass's acceleration, and to the change of spin.
      const Vector3d coriolis = 2 * rising * w.cross(z);
      const Vector3d at_hub = coriolis + 2 * turning * w.cross(sway) - turning * turning * offset;
      const double momentum = c.spin * now.wheels[i].speed, excess = c.spin - c.across;
      const Vector3d gyroscopic =
          turning * (excess * (w.dot(axle) * swing + w.dot(swing) * axle) + momentum * swing) +
          w.cross(turning * c.steering * z + momentum * axle);

      const Vector3d on_hub = to_own * forces.wheels[i].force - c.wheel_mass * at_hub;
      const Vector3d twist = to_own * forces.wheels[i].torque;
      force += on_hub - c.carrier_mass * coriolis;
      torque += twist + hub.cross(on_hub) - c.carrier_mass * carrier.cross(coriolis) - gyroscopic;
      moment += own_moment;
      spread +=
          c.carrier_mass * carrier * carrier.transpose() + c.wheel_mass * hub * hub.transpose();
      axles += excess * axle * axle.transpose();
      spins += c.spin * axle * axle.transpose();

      const double unsprung = c.carrier_mass + c.wheel_mass;
      bounded[i] = {{unsprung * z, own_moment.cross(z)},
                    unsprung,
                    forces.struts[i] + on_hub.z() - w.cross(w.cross(own_moment)).z()};
      wheels[i] = {{Vector3d::Zero(), c.spin * axle},
                   c.spin,
                   forces.axles[i] + twist.dot(axle) - c.spin * turning * w.dot(swing)};
      torque -= wheels[i].f * axle;
      if (i >= 2) continue;
      bounded[4 + i] = {{c.wheel_mass * sway, c.wheel_mass * hub.cross(sway) + c.steering * z},
                        c.steering + c.wheel_mass * sway.squaredNorm(),
                        sway.dot(on_hub - c.wheel_mass * w.cross(w.cross(hub))) +
                            (twist - gyroscopic - excess * w.dot(axle) * w.cross(axle)).z()};
    }
    const Eigen::Matrix3d one = Eigen::Matrix3d::Identity();
    const Eigen::Matrix3d inertia = bodies.fixed + spread.trace() * one - spread + axles;
    body.mass = bodies.mass * one;
    body.coupling << 0, moment.z(), -moment.y(), -moment.z(), 0, moment.x(), moment.y(),
        -moment.x(), 0;
    body.inertia = inertia - spins;
    body.b = {force - w.cross(w.cross(moment)), torque - w.cross(inertia * w)};
  }
};

}  // namespace panter
