// Sets up the ground, its soils and its obstacles, and reads their files.
#include "panter_dynamics/ground/ground.hh"

#include <fstream>

namespace panter {
namespace {

template <typename Item>
bool ReadBinary(std::ifstream& file, std::vector<Item>& items) {
  return !!file.read(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
}

/// The file has the heights, and then the surface codes if the terrain has any.
std::shared_ptr<const HeightGrid> ReadGrid(const GridSettings& settings) {
  const std::size_t count = static_cast<std::size_t>(settings.columns) * settings.rows;
  HeightGrid grid{std::vector<double>(count), std::vector<std::uint8_t>(count)};
  std::ifstream file(settings.file, std::ios::binary);
  if (!ReadBinary(file, grid.heights)) {
    throw std::runtime_error("cannot read the terrain from " + settings.file);
  }
  if (!ReadBinary(file, grid.codes)) grid.codes = {};
  return std::make_shared<const HeightGrid>(std::move(grid));
}

std::shared_ptr<const Obstacles> ReadObstacles(const GroundSettings& settings) {
  std::vector<double> rows(settings.obstacle_triangles * Obstacles::kRowSize);
  std::ifstream file(settings.obstacles_file, std::ios::binary);
  if (!ReadBinary(file, rows)) {
    throw std::runtime_error("cannot read the obstacles from " + settings.obstacles_file);
  }
  return std::make_shared<const Obstacles>(rows.data(), settings.obstacle_triangles);
}

}  // namespace

Obstacles::Obstacles(const double* rows, std::size_t count) {
  triangles_.reserve(count);
  for (const double* row = rows; row < rows + count * kRowSize; row += kRowSize) {
    const Eigen::Vector3d a(row), b(row + 3), c(row + 6), area = (b - a).cross(c - a);
    if (area.norm() <= 1e-12 || !area.allFinite()) continue;
    triangles_.push_back({{a, b, c}, area.normalized(), row[9], row[10] > 0});
  }
  BuildTree(0, triangles_.size());
}

/// Splits the triangles at their median, along the axis on which they are most spread out.
void Obstacles::BuildTree(std::size_t first, std::size_t last) {
  constexpr std::size_t kMaxTrianglesPerLeaf = 4;
  const auto corner_sum = [](const Triangle& triangle) {
    return (triangle.corners[0] + triangle.corners[1] + triangle.corners[2]).eval();
  };
  Eigen::AlignedBox3d bounds, centres;
  for (std::size_t i = first; i < last; ++i) {
    bounds.extend(triangles_[i].Bounds());
    centres.extend(corner_sum(triangles_[i]));
  }
  const std::size_t index = nodes_.size(), half = (first + last) / 2;
  const bool is_leaf = last - first <= kMaxTrianglesPerLeaf;
  nodes_.push_back({bounds, first, is_leaf ? last : first, 0});
  if (!is_leaf) {
    int axis;
    centres.sizes().maxCoeff(&axis);
    const auto start = triangles_.begin();
    std::nth_element(start + first, start + half, start + last, [&](const auto& a, const auto& b) {
      return corner_sum(a)[axis] < corner_sum(b)[axis];
    });
    BuildTree(first, half);
    BuildTree(half, last);
  }
  nodes_[index].next = nodes_.size();
}

Ground::Ground(const GroundSettings& settings, const ByName<SurfaceSettings>& surfaces,
               WorldData data)
    : plane_slope_(settings.plane_slope),
      plane_height_(settings.plane_height),
      min_height_(settings.min_height),
      is_known_(settings.is_known),
      has_only_terrain_(settings.has_only_terrain),
      data_(std::move(data)) {
  for (std::size_t i = 0; i < settings.surface_names.size(); ++i) {
    index_of_code_.at(settings.surface_codes.at(i)) = i;
    surfaces_.push_back(AddSurface(surfaces.at(settings.surface_names[i])));
    terrain_surfaces_.push_back(surfaces_.back().WithMaxFriction(settings.max_friction));
  }
  stone_ = AddSurface(surfaces.at(settings.stone_surface));
  if (!data_.obstacles && !settings.obstacles_file.empty()) {
    data_.obstacles = ReadObstacles(settings);
  }
  if (settings.grid) SetGrid(*settings.grid, data_.grid ? data_.grid : ReadGrid(*settings.grid));
}

Ground Ground::WithGrid(const GridSettings& settings, HeightGrid grid) const {
  const std::size_t count = static_cast<std::size_t>(settings.columns) * settings.rows;
  if (grid.heights.size() != count || !(grid.codes.empty() || grid.codes.size() == count)) {
    throw std::invalid_argument("the grid has the wrong size");
  }
  Ground changed = *this;
  changed.SetGrid(settings, std::make_shared<const HeightGrid>(std::move(grid)));
  return changed;
}

void Ground::SetGrid(const GridSettings& settings, std::shared_ptr<const HeightGrid> grid) {
  heights_ = grid->heights.data();
  codes_ = grid->codes.empty() ? nullptr : grid->codes.data();
  data_.grid = std::move(grid);
  columns_ = settings.columns;
  rows_ = settings.rows;
  x0_ = settings.origin[0];
  y0_ = settings.origin[1];
  per_dx_ = 1 / settings.cell[0];
  per_dy_ = 1 / settings.cell[1];
  bounds_ = settings.bounds;
}

Surface Ground::AddSurface(const SurfaceSettings& settings) {
  if (settings.soil) soils_.push_back(*settings.soil);
  return {settings.peak_friction, settings.sliding_friction, settings.rolling_resistance,
          settings.soil ? static_cast<int>(soils_.size()) - 1 : -1};
}

double Ground::MaxSlopeNear(const Eigen::Vector3d& position, double radius) const {
  if (!heights_) return std::abs(plane_slope_);
  const auto cell_range = [radius](double middle, double per_cell, int nodes) {
    return std::pair<int, int>(ClampIndex((middle - radius) * per_cell, nodes - 1),
                               ClampIndex((middle + radius) * per_cell, nodes - 1));
  };
  const auto [west, east] = cell_range(position.x() - x0_, per_dx_, columns_);
  const auto [south, north] = cell_range(position.y() - y0_, per_dy_, rows_);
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

}  // namespace panter
