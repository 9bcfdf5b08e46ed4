// The chassis and the roll cage against the ground, as inelastic contacts with dry friction.
// Gazebo could do this with a mesh, but loading that mesh takes longer than most runs.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <vector>

#include "panter_dynamics/ground/box_contact.hh"
#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/parameters/vehicle_settings.hh"
#include "panter_dynamics/vehicle/motion.hh"

namespace panter {

/// The chassis and the roll cage as two boxes, from base_footprint.
struct ChassisShape {
  ChassisShape(const ChassisSettings& settings, double footprint_height);

  struct Box {
    Eigen::Vector3d centre, half;
  };

  std::vector<Box> boxes;
  /// These sample the boxes' faces, and are sorted from the lowest up.
  std::vector<Eigen::Vector3d> points;
};

class ChassisContact {
 public:
  /// `shape` must outlive this object.
  ChassisContact(const ChassisShape& shape, const MassProperties& body, double friction);

  /// The shape's points are tested in this many horizontal layers.
  static constexpr int kLayers = 8;

  struct Twist {
    Eigen::Vector3d linear{0, 0, 0}, angular{0, 0, 0};
  };

  struct State {
    bool touched = false;
    /// The velocity that the body would have now, if only the contacts had acted in the last step.
    Twist expected;
    Motion last_motion;
    /// A lower bound on each layer's height above the ground (m).
    std::array<double, kLayers> clearances{};
    /// The ground's greatest slope around `slope_position`. It is negative until it is known.
    double max_slope = -1;
    Eigen::Vector3d slope_position{0, 0, 0};

    /// Call this when the ground changes. The next step then finds the clearances again.
    void ForgetGround() { max_slope = -1; }
  };

  /// Returns a distance (m) from the body's origin that includes the whole shape.
  double BoundingRadius() const { return radius_ + body_.centre.norm(); }

  /// Returns the ground's load on the body for the next `dt` seconds. `obstacles` may be null.
  Wrench Step(State& state, const Ground& ground, const Obstacles* obstacles, const Motion& motion,
              double dt) const {
    const Eigen::Vector3d centre = motion.rotation * body_.centre;
    const Twist now{motion.VelocityAt(centre), motion.angular_velocity};
    // All other forces are assumed to change the velocity as much as they did in the last step.
    Twist next = now;
    if (state.touched) {
      next = {2 * now.linear - state.expected.linear, 2 * now.angular - state.expected.angular};
    }
    std::vector<Contact> contacts = FindTerrainContacts(state, ground, motion, now, dt);
    if (obstacles) AddObstacleContacts(contacts, *obstacles, motion, now, dt);
    state.touched = !contacts.empty();
    if (!state.touched) return {};
    // The deepest contacts go first. Otherwise the iterations would end before they had the load.
    std::stable_sort(contacts.begin(), contacts.end(),
                     [](const Contact& a, const Contact& b) { return a.min_speed > b.min_speed; });

    const Twist unconstrained = next;
    const Eigen::Matrix3d inverse_inertia =
        motion.rotation * body_.inertia.inverse() * motion.rotation.transpose();
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      for (Contact& contact : contacts) ApplyImpulses(contact, inverse_inertia, next);
    }
    state.expected = {now.linear + next.linear - unconstrained.linear,
                      now.angular + next.angular - unconstrained.angular};
    Wrench wrench;
    for (const Contact& contact : contacts) {
      wrench.Add((contact.normal_impulse * contact.normal + contact.friction_impulse) / dt,
                 centre + contact.lever);
    }
    return wrench;
  }

 private:
  static constexpr int kIterations = 12;
  /// The greatest slope is found again when the body has moved this far (m).
  static constexpr double kSlopeCacheDistance = 3;
  /// A point inside the ground is pushed out no faster than this (m/s), so that it gains no energy.
  static constexpr double kMaxRecoverySpeed = 0.2;

  struct Contact {
    /// The lever is from the centre of mass.
    Eigen::Vector3d lever, normal;
    /// The point's speed along the normal must be at least this.
    double min_speed;
    /// The impulses that the iterations have accumulated (N s).
    double normal_impulse = 0;
    Eigen::Vector3d friction_impulse{0, 0, 0};
  };

  /// Returns the points that could reach the terrain within one step. A layer is skipped until the
  /// body has moved enough to use up its clearance.
  std::vector<Contact> FindTerrainContacts(State& state, const Ground& ground, const Motion& motion,
                                           const Twist& twist, double dt) const {
    const double moved_squared = (motion.position - state.slope_position).squaredNorm();
    if (state.max_slope < 0 || moved_squared > kSlopeCacheDistance * kSlopeCacheDistance) {
      state.max_slope =
          ground.MaxSlopeNear(motion.position, BoundingRadius() + kSlopeCacheDistance);
      state.slope_position = motion.position;
      state.clearances = {};
    }
    // This bounds the clearance that a motion can use up. A horizontal motion uses it only as fast
    // as the ground can rise.
    const auto approach = [slope = state.max_slope](const Eigen::Vector3d& translation,
                                                    double vertical_swing, double total_swing) {
      return std::abs(translation.z()) + vertical_swing +
             slope * (translation.head<2>().norm() + total_swing);
    };
    const Eigen::Vector3d swing = twist.angular * radius_;
    const double margin =
        2 * dt * approach(twist.linear, swing.head<2>().norm(), swing.norm()) + 0.005;
    const Eigen::Matrix3d turn = (motion.rotation - state.last_motion.rotation) * 2 * radius_;
    const double used_clearance =
        approach(motion.position - state.last_motion.position, turn.row(2).norm(), turn.norm());
    state.last_motion = motion;
    const std::vector<Eigen::Vector3d>& points = shape_->points;
    std::vector<Contact> contacts;
    for (std::size_t layer = 0; layer < kLayers; ++layer) {
      if ((state.clearances[layer] -= used_clearance) > margin) continue;
      double lowest = HUGE_VAL;
      const std::size_t end = (layer + 1) * points.size() / kLayers;
      for (std::size_t i = layer * points.size() / kLayers; i < end; ++i) {
        const Eigen::Vector3d position = motion.position + motion.rotation * points[i];
        const double height = position.z() - ground.Height(position.x(), position.y());
        lowest = std::min(lowest, height);
        if (height > margin) continue;
        const Eigen::Vector3d normal = ground.FacetAt(position.x(), position.y()).Normal();
        contacts.push_back({motion.rotation * (points[i] - body_.centre), normal,
                            MinNormalSpeed(height * normal.z(), dt)});
      }
      state.clearances[layer] = lowest;
    }
    return contacts;
  }

  /// An obstacle's edge could pass between the sample points, so it meets the boxes themselves.
  [[gnu::noinline]] void AddObstacleContacts(std::vector<Contact>& contacts,
                                             const Obstacles& obstacles, const Motion& motion,
                                             const Twist& twist, double dt) const {
    const double margin = 2 * dt * (twist.linear.norm() + twist.angular.norm() * radius_) + 0.005;
    const Eigen::Matrix3d to_body = motion.rotation.transpose();
    for (const ChassisShape::Box& box : shape_->boxes) {
      const Eigen::Vector3d centre = motion.position + motion.rotation * box.centre;
      const Eigen::Vector3d span = (motion.rotation.cwiseAbs() * box.half).array() + margin;
      obstacles.ForEachTriangleIn({centre - span, centre + span}, [&](const Triangle& face) {
        std::array<Eigen::Vector3d, 3> corners;
        for (int i = 0; i < 3; ++i) corners[i] = to_body * (face.corners[i] - centre);
        const BoxContact found = CollideBoxWithTriangle(box.half, corners, to_body.col(2), margin);
        for (const Eigen::Vector3d& point : found.points) {
          contacts.push_back({motion.rotation * (point + box.centre - body_.centre),
                              motion.rotation * found.normal, MinNormalSpeed(found.gap, dt)});
        }
        return true;
      });
    }
  }

  /// A point may close a positive gap in one step. From a negative gap it must come out slowly.
  static double MinNormalSpeed(double gap, double dt) {
    return gap > 0 ? -gap / dt : std::min(-0.1 * gap / dt, kMaxRecoverySpeed);
  }

  /// Does one iteration of the sequential impulse method for one contact.
  void ApplyImpulses(Contact& contact, const Eigen::Matrix3d& inverse_inertia, Twist& twist) const {
    const auto velocity = [&] {
      return (twist.linear + twist.angular.cross(contact.lever)).eval();
    };
    const auto effective_mass = [&](const Eigen::Vector3d& direction) {
      const Eigen::Vector3d arm = contact.lever.cross(direction);
      return 1 / (1 / body_.mass + arm.dot(inverse_inertia * arm));
    };
    const auto apply = [&](const Eigen::Vector3d& impulse) {
      twist.linear += impulse / body_.mass;
      twist.angular += inverse_inertia * contact.lever.cross(impulse);
    };

    const double speed_error = contact.min_speed - velocity().dot(contact.normal);
    const double normal =
        std::max(0.0, contact.normal_impulse + speed_error * effective_mass(contact.normal));
    apply((normal - contact.normal_impulse) * contact.normal);
    contact.normal_impulse = normal;

    const Eigen::Vector3d sliding = velocity() - velocity().dot(contact.normal) * contact.normal;
    Eigen::Vector3d friction =
        contact.friction_impulse - sliding * effective_mass(sliding.normalized());
    if (friction.norm() > friction_ * normal) friction *= friction_ * normal / friction.norm();
    apply(friction - contact.friction_impulse);
    contact.friction_impulse = friction;
  }

  MassProperties body_;
  double friction_;
  /// The greatest distance from the centre of mass to a point of the shape (m).
  double radius_ = 0;
  const ChassisShape* shape_;
};

}  // namespace panter
