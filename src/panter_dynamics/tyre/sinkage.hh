// How deep a wheel sinks in soil, and what that costs it.
//
// A wheel that moves climbs the face of its rut, and the soil gives way under it again. The climb
// is its resistance, so the soil gives back no energy. One that stands stays where it has sunk to.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "panter_dynamics/ground/rut.hh"
#include "panter_dynamics/ground/soil.hh"

namespace panter {

struct Sinkage : Law {
  using Law::Law;

  double radius = values.Number("wheels.radius");
  double width = values.Number("wheels.*.width");
  double stiffness = values.Number("tyres.vertical_stiffness");
  double damping = values.Number("tyres.vertical_damping");
  double tread_depth = values.Number("tyres.tread_depth");

  struct State {
    /// How far the soil has been pressed down, and how much more has been dug away (m).
    double pressed = 0, dug = 0;
    /// How far the hub has moved into the rut's face, along and across.
    Eigen::Array2d lean{0, 0};

    double Depth() const { return pressed + dug; }
  };

  /// `load` is the tyre's, were the soil not to give. `upright` is the z of the ground's normal.
  struct Rolling {
    double load, upright, rim_speed;
    Eigen::Array2d velocity;
    bool soil_rises;
  };

  struct Contact {
    double load, length;
    /// The share of `length` that the tyre's flattening adds to a rigid wheel's.
    double flat;
    /// At the hub, along and across.
    Eigen::Array2d resistance;
    /// The mean cosine of the rim's slope, where it is in the soil.
    double level = 1;
  };

  /// With no `soil` it climbs out on to hard ground.
  Contact Step(State& state, const Soil* soil, const Pressed& rut, const Rolling& now,
               double dt) const {
    if (!soil) state = {0, state.Depth(), state.lean};
    const double before = state.Depth(), patch = Patch(now.load);
    const double spinning = std::max(0.0, std::abs(now.rim_speed) - std::abs(now.velocity.x()));
    const double slip = spinning / std::max(std::abs(now.rim_speed), kCreep);
    const Strips strips{*this, soil, rut, patch, slip};
    const Bearing bearing = strips.At(state.pressed);

    // The face holds the hub like a spring and a damper, until it is pushed over.
    const double most = kLean * radius, span = dt + kLeanTime;
    Eigen::Array2d lean = state.lean + span * now.velocity;
    lean /= std::max(1.0, lean.matrix().norm() / most);
    const Eigen::Array2d rate = (lean - state.lean) / span;
    state.lean += rate * dt;
    const double travel = (now.velocity - rate).matrix().norm() * dt;

    // The tread carries a layer as deep as itself out of the hole (Reece).
    const double hole = std::max(std::sqrt(2 * radius * before), kLean * radius);
    const double hole_slope = state.dug / hole;
    if (soil && now.load > 0) state.dug += tread_depth * spinning * dt / std::max(hole, patch);
    state.dug = std::clamp(state.dug - hole_slope * travel, 0.0, 2 * radius);
    if (!soil && state.dug < kLeastDepth) state.dug = 0;

    const double face = std::min(kSteepest, bearing.resistance / std::max(bearing.load, 1e-9));
    const double least =
        std::max(0.0, state.pressed - face * travel - now.soil_rises * kRising * dt);
    if (now.load <= 0) {
      state.pressed = least;
      return {0, patch, 0, {0, 0}};
    }
    const double spring = (stiffness + damping / dt) * std::max(now.upright, 0.1);
    const auto load_at = [&](double pressed) {
      return now.load - spring * (pressed + state.dug - before);
    };
    if (soil) state.pressed = Yield(strips, state.pressed, bearing.load, least, spring, load_at);

    const double load = std::max(0.0, load_at(state.pressed));
    const double cut =
        std::min(radius, state.Depth() - rut.share * std::min(rut.depth, state.pressed));
    const double touching = std::min(1.0, load / std::max(bearing.load, 1e-9));
    const double length = std::max(touching * std::sqrt(cut * (2 * radius - cut)), patch);
    return {load, length, bearing.flat, -load * (face + hole_slope) / most * lean,
            1 - touching * (1 - bearing.flat) * cut / (3 * radius)};
  }

  /// A tyre's patch on hard ground is about 0.6 of the chord that the ground cuts from its circle.
  double Patch(double load) const {
    const double deflection = std::min(load / stiffness, radius / 2);
    return 1.6 * std::sqrt(radius * deflection) + 0.7 * deflection;
  }

 private:
  static constexpr double kCreep = 0.1, kRising = 0.1;  // m/s
  /// The face gives this share of the radius, and is damped over this long (s).
  static constexpr double kLean = 0.03, kLeanTime = 0.05;
  static constexpr double kSteepest = 2, kLeastDepth = 1e-4;
  /// The floor of a rut gives this much (m) before it bears all that it can.
  static constexpr double kFloor = 5e-4;

  /// The load at which the soil gives way, and the work of pressing each metre of the rut (N).
  struct Bearing {
    double load = 0, resistance = 0, flat = 0;
  };

  /// The tyre as two strips side by side: one in a rut, and one on fresh soil.
  struct Strips {
    const Sinkage& tyre;
    const Soil* soil;
    const Pressed& rut;
    double patch, slip;
    double floor_work = soil && rut.share > 0 ? std::pow(rut.depth, soil->n + 1) : 0;

    /// Bekker's equation for a rigid wheel, unless the tyre flattens first (Wong).
    Bearing At(double depth) const {
      if (!soil || depth <= 0) return {};
      const double modulus = soil->kc + tyre.width * soil->kphi, power = std::pow(depth, soil->n);
      double rigid = 0, length = 0, work = 0;
      const auto add = [&](double share, double cut, double done) {
        if (share <= 0 || cut <= 0) return;
        const double round = (1 - soil->n * cut / (3 * depth)) * std::sqrt(2 * tyre.radius * cut);
        rigid += share * round;
        length += share * std::max(round, patch * std::min(1.0, cut / kFloor));
        work += share * (power * depth - done);
      };
      add(1 - rut.share, depth, 0);
      add(rut.share, depth - rut.depth, floor_work);
      return {soil->Bearing(slip) * modulus * power * length, modulus * work / (soil->n + 1),
              length > 0 ? 1 - rigid / length : 0};
    }
  };

  /// The depth, no less than `least`, at which the tyre presses no harder than the soil bears.
  template <typename LoadAt>
  static double Yield(const Strips& strips, double from, double borne, double least, double spring,
                      LoadAt load_at) {
    const double tolerance = 1e-5 * std::abs(load_at(from));
    const auto excess_at = [&](double depth) { return load_at(depth) - strips.At(depth).load; };
    double a = from, excess_a = load_at(from) - borne;
    // The tyre alone would take up the excess here, so the balance lies between the two.
    double b = std::max(least, from + excess_a / spring);
    if (std::abs(excess_a) <= tolerance || b == a) return a;
    double excess_b = excess_at(b);
    // False position, with the Illinois rule.
    for (int i = 0; i < 12 && excess_a * excess_b < 0 && std::abs(excess_b) > tolerance; ++i) {
      const double next = b - excess_b * (b - a) / (excess_b - excess_a), excess = excess_at(next);
      if (excess * excess_b < 0) {
        a = b, excess_a = excess_b;
      } else {
        excess_a /= 2;
      }
      b = next, excess_b = excess;
    }
    return b;
  }
};

}  // namespace panter
