// The ground as the tyres and the chassis feel it: a plane or a terrain, and the solids on it.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "panter_dynamics/ground/soil.hh"
#include "panter_dynamics/ground/solids.hh"

namespace panter {

struct Surface {
  double peak_friction, sliding_friction, rolling_resistance;
  /// Its place among the ground's soils, if it is one.
  int soil = -1;

  Surface GrippingAtMost(double friction) const {
    return {std::min(peak_friction, friction), std::min(sliding_friction, friction),
            rolling_resistance, soil};
  }
};

/// A terrain's heights, row by row from the south-west, and perhaps a surface for each.
struct Grid {
  std::vector<double> heights;
  std::vector<std::uint8_t> codes;
};

/// A world's share of the model, which any number of vehicles can have in common.
struct Scenery {
  std::shared_ptr<const Grid> grid;
  std::shared_ptr<const Solids> solids;
};

class Ground {
 public:
  /// What `shared` lacks is read from the files that the values name, if they name any.
  explicit Ground(const Values& values, Scenery shared = {})
      : slope_(values.Number("ground.slope")),
        level_(values.Number("ground.level")),
        bottom_(values.Number("ground.bottom")),
        solids_(shared.solids ? shared.solids : ReadSolids(values)) {
    const double friction = values.Number("ground.friction");
    const std::vector<std::string> names = values.Words("ground.surfaces");
    const std::vector<double> codes = values.Numbers("ground.codes");
    for (std::size_t i = 0; i < names.size(); ++i) {
      places_.at(codes.at(i)) = i;
      surfaces_.push_back(Named(values, names[i]));
      capped_.push_back(surfaces_.back().GrippingAtMost(friction));
    }
    stone_ = Named(values, values.Text("ground.stone"));
    if (values.Has("ground.nodes")) Lay(values, shared.grid ? shared.grid : ReadGrid(values));
  }

  struct Facet {
    double height, slope_x, slope_y;
    Eigen::Vector3d Normal() const { return Eigen::Vector3d(-slope_x, -slope_y, 1).normalized(); }
  };

  /// Each cell is two triangles that meet on its SW-NE diagonal. Beyond the edge it goes on level.
  Facet FacetAt(double x, double y) const {
    if (!heights_) return {level_ + slope_ * x, slope_, 0};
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
    if (!heights_) return level_ + slope_ * x;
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

  /// Has the heights round a place brought into the processor's cache.
  void Prefetch(const Eigen::Vector3d& place) const {
    if (!heights_) return;
    const double column = (place.x() - x0_) * per_dx_, row = (place.y() - y0_) * per_dy_;
    for (const double north : {-0.5, 0.5, 1.5}) {
      const double* heights = heights_ + static_cast<int>(Within(row + north, rows_)) * columns_;
      for (const double east : {-0.5, 1.5}) {
        __builtin_prefetch(heights + static_cast<int>(Within(column + east, columns_)));
      }
    }
  }

  /// That of the nearest node.
  const Surface& SurfaceAt(double x, double y) const { return capped_[PlaceOfSurface(x, y)]; }

  Surface SurfaceOn(const Triangle& face, double x, double y) const {
    const Surface& here = surfaces_[PlaceOfSurface(x, y)];
    return (face.is_rigid && here.soil >= 0 ? stone_ : here).GrippingAtMost(face.friction);
  }

  const Soil* SoilOf(const Surface& surface) const {
    return surface.soil < 0 ? nullptr : &soils_[surface.soil];
  }

  /// Null if there are none.
  const Solids* solids() const { return solids_.get(); }

  bool Contains(const Eigen::Vector3d& place) const {
    const double x = place.x(), y = place.y();
    if (place.z() < bottom_) return false;
    return !heights_ || (x >= bounds_[0] && y >= bounds_[1] && x <= bounds_[2] && y <= bounds_[3]);
  }

  /// No facet within `reach` of the place has a greater rise over run.
  [[gnu::noinline]] double SteepestNear(const Eigen::Vector3d& place, double reach) const {
    if (!heights_) return std::abs(slope_);
    const auto span = [reach](double middle, double per_cell, int nodes) {
      return std::pair<int, int>(Within((middle - reach) * per_cell, nodes - 1),
                                 Within((middle + reach) * per_cell, nodes - 1));
    };
    const auto [west, east] = span(place.x() - x0_, per_dx_, columns_);
    const auto [south, north] = span(place.y() - y0_, per_dy_, rows_);
    double along_x = 0, along_y = 0;
    for (int row = south; row <= north; ++row) {
      for (int column = west; column <= east; ++column) {
        const double *low = heights_ + row * columns_ + column, *high = low + columns_;
        along_x = std::max({along_x, std::abs(low[1] - low[0]), std::abs(high[1] - high[0])});
        along_y = std::max({along_y, std::abs(high[0] - low[0]), std::abs(high[1] - low[1])});
      }
    }
    return std::hypot(along_x * per_dx_, along_y * per_dy_);
  }

 private:
  /// A cell's south-west node, and the shares of the way across it to the east and the north.
  struct Place {
    int cell;
    double u, v;
  };

  std::size_t PlaceOfSurface(double x, double y) const {
    if (!codes_) return 0;
    const int i = Within((x - x0_) * per_dx_, columns_) + 0.5;
    const int j = Within((y - y0_) * per_dy_, rows_) + 0.5;
    return places_[codes_[j * columns_ + i]];
  }

  Surface Named(const Values& values, const std::string& name) {
    const std::string key = "surfaces." + name;
    const bool is_soil = values.Has(key + ".soil.n");
    if (is_soil) soils_.emplace_back(values, key + ".soil");
    return {values.Number(key + ".peak_friction"), values.Number(key + ".sliding_friction"),
            values.Number(is_soil ? "tyres.rolling_resistance" : key + ".rolling_resistance"),
            is_soil ? static_cast<int>(soils_.size()) - 1 : -1};
  }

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

  static std::shared_ptr<const Solids> ReadSolids(const Values& values) {
    if (!values.Has("ground.solids_file")) return nullptr;
    const std::size_t count = values.Number("ground.triangles");
    std::vector<double> rows(count * Solids::kRow);
    std::ifstream file(values.Text("ground.solids_file"), std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(rows.data()), rows.size() * sizeof(double))) {
      throw std::runtime_error("cannot read the solids from " + values.Text("ground.solids_file"));
    }
    return std::make_shared<const Solids>(rows.data(), count);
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

  /// As they are, and on the terrain, which may have a friction of its own.
  std::vector<Surface> surfaces_, capped_;
  std::vector<Soil> soils_;
  Surface stone_;
  /// Each code's place in those lists.
  std::array<std::uint8_t, 256> places_{};
  double slope_, level_, bottom_;
  std::shared_ptr<const Solids> solids_;
  std::shared_ptr<const Grid> grid_;
  const double* heights_ = nullptr;
  const std::uint8_t* codes_ = nullptr;
  int columns_ = 0, rows_ = 0;
  double x0_ = 0, y0_ = 0, per_dx_ = 0, per_dy_ = 0, bounds_[4] = {};
};

}  // namespace panter
