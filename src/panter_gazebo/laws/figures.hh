// The figures that panter_description hands to the plant. None is written in the C++.
#pragma once

#include <Eigen/Core>
#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace panter {

/// Named text values. A list is parted by spaces; those of the wheels have one item each.
class Figures {
 public:
  explicit Figures(std::map<std::string, std::string> values) : values_(std::move(values)) {}

  bool Has(const std::string& name) const { return values_.count(name) > 0; }

  const std::string& Text(const std::string& name) const {
    if (!Has(name)) throw std::invalid_argument("the figure \"" + name + "\" is missing");
    return values_.at(name);
  }

  std::vector<std::string> Words(const std::string& name) const {
    std::istringstream text(Text(name));
    std::vector<std::string> words;
    for (std::string word; text >> word;) words.push_back(word);
    return words;
  }

  double Number(const std::string& name, std::size_t index = 0) const {
    const std::string word = Words(name).at(index);
    double value = 0;
    // Unlike stod, from_chars ignores a locale's decimal comma.
    if (std::from_chars(word.data(), word.data() + word.size(), value).ec != std::errc()) {
      throw std::invalid_argument("the figure \"" + name + "\" is not a number");
    }
    return value;
  }

  double NumberOr(const std::string& name, double absent) const {
    return Has(name) ? Number(name) : absent;
  }

  Eigen::Vector3d Vector(const std::string& name, std::size_t index = 0) const {
    return {Number(name, 3 * index), Number(name, 3 * index + 1), Number(name, 3 * index + 2)};
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace panter
