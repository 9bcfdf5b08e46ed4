// The chassis and roll cage against the ground, as inelastic contacts with dry friction.
// The engine could do this on a mesh, but loading that mesh costs more than most runs do.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <vector>

#include "panter_dynamics/ground/box_contact.hh"
#include "panter_dynamics/ground/ground.hh"
#include "panter_dynamics/motion.hh"
#include "panter_dynamics/values.hh"

namespace panter {

/// The chassis and the cage as two boxes, and as points over their faces, from the lowest up.
struct Shell {
  struct Box {
    Eigen::Vector3d centre, half;
  };

  explicit Shell(const Values& values) {
    const Eigen::Vector3d origin(0, 0, values.Number("footprint_height"));
    Cover(values.Vector("chassis.centre") - origin, values.Vector("chassis.size"));
    Cover(values.Vector("chassis.cage_centre") - origin, values.Vector("chassis.cage_size"));
    std::stable_sort(points.begin(), points.end(),
                     [](const auto& a, const auto& b) { return a.z() < b.z(); });
  }

  std::vector<Eigen::Vector3d> points;
  std::vector<Box> boxes;

 private:
  static constexpr double kSpacing = 0.2;

  void Cover(const Eigen::Vector3d& centre, const Eigen::Vector3d& size) {
    boxes.push_back({centre, size / 2});
    const Eigen::Array3i cells = (size.array() / kSpacing).ceil().cast<int>();
    for (int i = 0; i <= cells.x(); ++i) {
      for (int j = 0; j <= cells.y(); ++j) {
        for (int k = 0; k <= cells.z(); ++k) {
          const Eigen::Array3i index(i, j, k);
          if ((index > 0 && index < cells).all()) continue;
          const Eigen::Array3d share = index.cast<double>() / cells.cast<double>() - 0.5;
          points.push_back(centre + (share * size.array()).matrix());
        }
      }
    }
  }
};

class ChassisContact {
 public:
  ChassisContact(const Values& values, const MassProperties& body)
      : body_(body),
        friction_(values.Number("chassis.ground_friction")),
        shell_(values.Shared<Shell>()) {
    for (const Eigen::Vector3d& point : shell_->points) {
      reach_ = std::max(reach_, (point - body_.centre).norm());
    }
  }

  /// The points are looked at in so many layers, from the belly up.
  static constexpr int kLayers = 8;

  struct Twist {
    Eigen::Vector3d linear{0, 0, 0}, angular{0, 0, 0};
  };

  struct State {
    bool touched = false;
    /// What the velocity would be now, had only the contacts acted in the last step.
    Twist expected;
    Motion last;
    /// Each layer is at least so far above the ground.
    std::array<double, kLayers> clearances{};
    /// The ground's steepest rise round a place where the body has lately been.
    double rise = -1;
    Eigen::Vector3d surveyed{0, 0, 0};
  };

  /// No part of the body is farther than this from its origin.
  double Reach() const { return reach_ + body_.centre.norm(); }

  /// The ground's load on the body for the next `dt` seconds. `solids` may be null.
  Wrench Step(State& state, const Ground& ground, const Solids* solids, const Motion& motion,
              double dt) const {
    const Eigen::Vector3d centre = motion.rotation * body_.centre;
    const Twist now{motion.VelocityAt(centre), motion.angular_velocity};
    // Every other force is taken to do in this step what it did in the last.
    Twist next = now;
    if (state.touched) {
      next = {2 * now.linear - state.expected.linear, 2 * now.angular - state.expected.angular};
    }
    std::vector<Contact> contacts = FindContacts(state, ground, motion, now, dt);
    if (solids) AddContacts(contacts, *solids, motion, now, dt);
    state.touched = !contacts.empty();
    if (!state.touched) return {};
    // The deepest first, or the passes would end before the load had moved on to them.
    std::stable_sort(contacts.begin(), contacts.end(), [](const Contact& a, const Contact& b) {
      return a.least_speed > b.least_speed;
    });

    const Twist free = next;
    const Eigen::Matrix3d mobility =
        motion.rotation * body_.inertia.inverse() * motion.rotation.transpose();
    for (int pass = 0; pass < kPasses; ++pass) {
      for (Contact& contact : contacts) Resolve(contact, mobility, next);
    }
    state.expected = {now.linear + next.linear - free.linear,
                      now.angular + next.angular - free.angular};
    Wrench wrench;
    for (const Contact& contact : contacts) {
      wrench.Add((contact.push * contact.normal + contact.drag) / dt, centre + contact.lever);
    }
    return wrench;
  }

 private:
  static constexpr int kPasses = 12;
  /// How far (m) the body goes before the ground round it is surveyed again.
  static constexpr double kSurveyed = 3;
  /// A buried point comes out at no more than this (m/s), so that the ground gives no energy.
  static constexpr double kMostRecovery = 0.2;

  struct Contact {
    Eigen::Vector3d lever, normal;
    double least_speed;
    // The impulses so far.
    double push = 0;
    Eigen::Vector3d drag{0, 0, 0};
  };

  /// Points that could reach the ground within a step. No layer is looked at again until the body
  /// has moved far enough for that.
  std::vector<Contact> FindContacts(State& state, const Ground& ground, const Motion& motion,
                                    const Twist& twist, double dt) const {
    if (state.rise < 0 ||
        (motion.position - state.surveyed).squaredNorm() > kSurveyed * kSurveyed) {
      state.rise = ground.SteepestNear(motion.position, Reach() + kSurveyed);
      state.surveyed = motion.position;
      state.clearances = {};
    }
    // Going forward brings a point nearer the ground only as fast as the ground can rise.
    const auto nearing = [rise = state.rise](const Eigen::Vector3d& move, double tipped,
                                             double turned) {
      return std::abs(move.z()) + tipped + rise * (move.head<2>().norm() + turned);
    };
    const Eigen::Vector3d swing = twist.angular * reach_;
    const double margin =
        2 * dt * nearing(twist.linear, swing.head<2>().norm(), swing.norm()) + 0.005;
    const Eigen::Matrix3d turn = (motion.rotation - state.last.rotation) * 2 * reach_;
    const double moved =
        nearing(motion.position - state.last.position, turn.row(2).norm(), turn.norm());
    state.last = motion;
    const std::vector<Eigen::Vector3d>& points = shell_->points;
    std::vector<Contact> contacts;
    for (std::size_t layer = 0; layer < kLayers; ++layer) {
      if ((state.clearances[layer] -= moved) > margin) continue;
      double lowest = HUGE_VAL;
      const std::size_t end = (layer + 1) * points.size() / kLayers;
      for (std::size_t i = layer * points.size() / kLayers; i < end; ++i) {
        const Eigen::Vector3d place = motion.position + motion.rotation * points[i];
        const double above = place.z() - ground.Height(place.x(), place.y());
        lowest = std::min(lowest, above);
        if (above > margin) continue;
        const Eigen::Vector3d normal = ground.FacetAt(place.x(), place.y()).Normal();
        contacts.push_back({motion.rotation * (points[i] - body_.centre), normal,
                            LeastSpeed(above * normal.z(), dt)});
      }
      state.clearances[layer] = lowest;
    }
    return contacts;
  }

  /// An edge would slip between the points, so solids meet the boxes themselves.
  [[gnu::noinline]] void AddContacts(std::vector<Contact>& contacts, const Solids& solids,
                                     const Motion& motion, const Twist& twist, double dt) const {
    const double margin = 2 * dt * (twist.linear.norm() + twist.angular.norm() * reach_) + 0.005;
    const Eigen::Matrix3d to_own = motion.rotation.transpose();
    for (const Shell::Box& box : shell_->boxes) {
      const Eigen::Vector3d centre = motion.position + motion.rotation * box.centre;
      const Eigen::Vector3d span = (motion.rotation.cwiseAbs() * box.half).array() + margin;
      solids.Each({centre - span, centre + span}, [&](const Triangle& face) {
        std::array<Eigen::Vector3d, 3> corners;
        for (int i = 0; i < 3; ++i) corners[i] = to_own * (face.corners[i] - centre);
        if (const auto met = BoxContact::Of(box.half, corners, to_own.col(2), margin)) {
          for (const Eigen::Vector3d& point : met->points) {
            contacts.push_back({motion.rotation * (point + box.centre - body_.centre),
                                motion.rotation * met->normal, LeastSpeed(met->gap, dt)});
          }
        }
        return true;
      });
    }
  }

  static double LeastSpeed(double gap, double dt) {
    return gap > 0 ? -gap / dt : std::min(-0.1 * gap / dt, kMostRecovery);
  }

  /// One pass of sequential impulses.
  void Resolve(Contact& contact, const Eigen::Matrix3d& mobility, Twist& twist) const {
    const auto velocity = [&] {
      return (twist.linear + twist.angular.cross(contact.lever)).eval();
    };
    const auto mass_along = [&](const Eigen::Vector3d& direction) {
      const Eigen::Vector3d arm = contact.lever.cross(direction);
      return 1 / (1 / body_.mass + arm.dot(mobility * arm));
    };
    const auto apply = [&](const Eigen::Vector3d& impulse) {
      twist.linear += impulse / body_.mass;
      twist.angular += mobility * contact.lever.cross(impulse);
    };

    const double lack = contact.least_speed - velocity().dot(contact.normal);
    const double push = std::max(0.0, contact.push + lack * mass_along(contact.normal));
    apply((push - contact.push) * contact.normal);
    contact.push = push;

    const Eigen::Vector3d sliding = velocity() - velocity().dot(contact.normal) * contact.normal;
    Eigen::Vector3d drag = contact.drag - sliding * mass_along(sliding.normalized());
    if (drag.norm() > friction_ * push) drag *= friction_ * push / drag.norm();
    apply(drag - contact.drag);
    contact.drag = drag;
  }

  MassProperties body_;
  double friction_, reach_ = 0;
  std::shared_ptr<const Shell> shell_;
};

}  // namespace panter
