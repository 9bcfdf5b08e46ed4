// The ground as the tyres and the chassis feel it: a plane, or the triangles of a terrain.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "panter_dynamics/values.hh"

namespace panter {

struct Surface {
  double peak_friction, sliding_friction, rolling_resistance;
};

/// A terrain's heights, row by row from the south-west, and perhaps a surface for each.
struct Grid {
  std::vector<double> heights;
  std::vector<std::uint8_t> codes;
};

class Ground {
 public:
  /// Many vehicles can share one `grid`. With none it is the file that the values name, or a plane.
  explicit Ground(const Values& values, std::shared_ptr<const Grid> grid = nullptr)
      : run_surface_(values.Number("ground.surface")),
        steepest_(values.Number("ground.steepest")),
        slope_(values.Number("ground.slope")) {
    for (const std::string& name : values.Words("ground.surfaces")) {
      surfaces_.push_back({values.Number("surfaces." + name + ".peak_friction"),
                           values.Number("surfaces." + name + ".sliding_friction"),
                           values.Number("surfaces." + name + ".rolling_resistance")});
    }
    if (values.Has("ground.nodes")) Lay(values, grid ? grid : ReadGrid(values));
  }

  struct Facet {
    double height, slope_x, slope_y;
    Eigen::Vector3d Normal() const { return Eigen::Vector3d(-slope_x, -slope_y, 1).normalized(); }
  };

  /// Each cell is two triangles that meet on its SW-NE diagonal. Beyond the edge it goes on level.
  Facet FacetAt(double x, double y) const {
    if (!heights_) return {slope_ * x, slope_, 0};
    const double column = (x - x0_) * per_dx_, row = (y - y0_) * per_dy_;
    const double inner_column = Within(column, columns_), inner_row = Within(row, rows_);
    const Place at = PlaceAt(inner_column, inner_row);
    const double *south = heights_ + at.cell, *north = south + columns_;
    const double east_rise = at.u >= at.v ? south[1] - south[0] : north[1] - north[0];
    const double north_rise = at.u >= at.v ? north[1] - south[1] : north[0] - south[0];
    return {HeightAt(at), column == inner_column ? east_rise * per_dx_ : 0,
            row == inner_row ? north_rise * per_dy_ : 0};
  }

  double Height(double x, double y) const {
    if (!heights_) return slope_ * x;
    return HeightAt(
        PlaceAt(Within((x - x0_) * per_dx_, columns_), Within((y - y0_) * per_dy_, rows_)));
  }

  /// At evenly spaced places, from `middle - reach` to `middle + reach`.
  template <int count>
  std::array<double, count> Heights(const Eigen::Vector2d& middle,
                                    const Eigen::Vector2d& reach) const {
    const auto share = [](int i) { return 2.0 * i / (count - 1) - 1; };
    const Eigen::Array2d scale(per_dx_, per_dy_), span = reach.array() * scale;
    const Eigen::Array2d node = (middle.array() - Eigen::Array2d(x0_, y0_)) * scale;
    const bool is_inside = heights_ && (node - span.abs() > 0.001).all() &&
                           (node + span.abs() < Eigen::Array2d(columns_, rows_) - 1.001).all();
    std::array<double, count> heights;
    if (is_inside) {
      for (int i = 0; i < count; ++i) {
        const double column = node.x() + share(i) * span.x(), row = node.y() + share(i) * span.y();
        const int west = column, south = row;
        heights[i] = HeightAt({south * columns_ + west, column - west, row - south});
      }
    } else {
      for (int i = 0; i < count; ++i) {
        heights[i] = Height(middle.x() + share(i) * reach.x(), middle.y() + share(i) * reach.y());
      }
    }
    return heights;
  }

  /// That of the nearest node.
  const Surface& SurfaceAt(double x, double y) const {
    if (!codes_) return surfaces_[run_surface_];
    const auto i = std::lround(Within((x - x0_) * per_dx_, columns_));
    const auto j = std::lround(Within((y - y0_) * per_dy_, rows_));
    const std::size_t code = codes_[j * columns_ + i];
    return surfaces_[code < surfaces_.size() ? code : run_surface_];
  }

  bool Contains(double x, double y) const {
    return !heights_ || (x >= bounds_[0] && y >= bounds_[1] && x <= bounds_[2] && y <= bounds_[3]);
  }

  /// No facet has a greater rise over run.
  double Steepest() const { return steepest_; }

 private:
  /// A cell's south-west node, and the shares of the way across it to the east and the north.
  struct Place {
    int cell;
    double u, v;
  };

  Place PlaceAt(double column, double row) const {
    const int i = std::min(static_cast<int>(column), columns_ - 2);
    const int j = std::min(static_cast<int>(row), rows_ - 2);
    return {j * columns_ + i, column - i, row - j};
  }

  /// The tyres ask this sixty times a step, so it has no branch.
  double HeightAt(const Place& at) const {
    const double base = heights_[at.cell], east = heights_[at.cell + 1] - base;
    const double north = heights_[at.cell + columns_] - base;
    const double twist = heights_[at.cell + columns_ + 1] - base - east - north;
    return base + at.u * east + at.v * north + (at.u < at.v ? at.u : at.v) * twist;
  }

  /// Unlike std::clamp, this keeps a NaN from becoming an index.
  static double Within(double index, int count) {
    return index > 0 ? std::min(index, count - 1.0) : 0.0;
  }

  static std::shared_ptr<const Grid> ReadGrid(const Values& values) {
    const std::size_t count = values.Number("ground.nodes", 0) * values.Number("ground.nodes", 1);
    Grid grid{std::vector<double>(count), std::vector<std::uint8_t>(count)};
    std::ifstream file(values.Text("ground.file"), std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(grid.heights.data()), count * sizeof(double))) {
      throw std::runtime_error("cannot read the terrain from " + values.Text("ground.file"));
    }
    if (!file.read(reinterpret_cast<char*>(grid.codes.data()), count)) grid.codes = {};
    return std::make_shared<const Grid>(std::move(grid));
  }

  void Lay(const Values& values, std::shared_ptr<const Grid> grid) {
    grid_ = std::move(grid);
    heights_ = grid_->heights.data();
    codes_ = grid_->codes.empty() ? nullptr : grid_->codes.data();
    columns_ = values.Number("ground.nodes", 0);
    rows_ = values.Number("ground.nodes", 1);
    x0_ = values.Number("ground.origin", 0);
    y0_ = values.Number("ground.origin", 1);
    per_dx_ = 1 / values.Number("ground.cell", 0);
    per_dy_ = 1 / values.Number("ground.cell", 1);
    for (int i = 0; i < 4; ++i) bounds_[i] = values.Number("ground.bounds", i);
  }

  std::vector<Surface> surfaces_;
  std::size_t run_surface_;
  double steepest_, slope_;
  std::shared_ptr<const Grid> grid_;
  const double* heights_ = nullptr;
  const std::uint8_t* codes_ = nullptr;
  int columns_ = 0, rows_ = 0;
  double x0_ = 0, y0_ = 0, per_dx_ = 0, per_dy_ = 0, bounds_[4] = {};
};

}  // namespace panter
