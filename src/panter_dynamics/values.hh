// The vehicle file's values, and those that Python derives. None is written in the C++.
#pragma once

#include <Eigen/Core>
#include <array>
#include <charconv>
#include <iterator>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace panter {

/// Front left, front right, rear left, rear right.
template <typename Item>
using PerWheel = std::array<Item, 4>;
/// Left, right.
using PerSide = std::array<double, 2>;

/// Text by dotted key. A list is parted by spaces. A key that is missing throws.
class Values {
 public:
  using Map = std::map<std::string, std::string>;

  explicit Values(Map all) : all_(std::make_shared<const Map>(std::move(all))) {}

  /// As one wheel sees them: "*" in a key stands for its axle.
  Values OfWheel(int wheel) const {
    Values own = *this;
    own.wheel_ = wheel;
    return own;
  }

  bool Has(const std::string& key) const {
    const bool has = all_->count(key) > 0;
    if (read_) read_->push_back(has);
    return has;
  }

  const std::string& Text(std::string key) const {
    if (const auto at = key.find('*'); at != key.npos) {
      key.replace(at, 1, wheel_ < 2 ? "front" : "rear");
    }
    if (!Has(key)) throw std::invalid_argument("the vehicle has no value \"" + key + "\"");
    const std::string& text = all_->at(key);
    if (read_) read_->append(text).push_back('\n');
    return text;
  }

  std::vector<std::string> Words(const std::string& key) const {
    std::istringstream text(Text(key));
    return {std::istream_iterator<std::string>(text), {}};
  }

  double Number(const std::string& key, std::size_t index = 0) const {
    const std::string& text = Text(key);
    if (read_) read_->append(std::to_string(index)).push_back('\n');
    const char *word = text.data(), *end = word + text.size();
    for (; index > 0 && word != end; ++word) index -= *word == ' ';
    return Parse(key, {word, static_cast<std::size_t>(end - word)});
  }

  std::vector<double> Numbers(const std::string& key) const {
    std::vector<double> numbers;
    for (const std::string& word : Words(key)) numbers.push_back(Parse(key, word));
    return numbers;
  }

  PerWheel<double> Four(const std::string& key) const {
    return {Number(key, 0), Number(key, 1), Number(key, 2), Number(key, 3)};
  }

  Eigen::Vector3d Vector(const std::string& key, std::size_t index = 0) const {
    return {Number(key, 3 * index), Number(key, 3 * index + 1), Number(key, 3 * index + 2)};
  }

  /// This wheel's item of a list that has one per wheel.
  double OwnNumber(const std::string& key) const { return Number(key, wheel_); }
  Eigen::Vector3d OwnVector(const std::string& key) const { return Vector(key, wheel_); }

  /// A law made from these and from plain data. Laws that read the same are one object, so most of
  /// what a fleet of unlike vehicles needs stays in the processor's cache.
  template <typename Made, typename... Data>
  std::shared_ptr<const Made> Shared(const Data&... data) const {
    thread_local std::map<std::string, std::shared_ptr<const Made>> recent;
    Values noting = *this;
    noting.read_ = std::make_shared<std::string>();
    auto law = std::make_shared<const Made>(noting, data...);
    std::string read = std::move(*noting.read_);
    (read.append(reinterpret_cast<const char*>(&data), sizeof data), ...);
    if (read_) read_->append(read);
    if (recent.size() == kMostShared) recent.clear();
    return recent.try_emplace(std::move(read), std::move(law)).first->second;
  }

 private:
  static constexpr std::size_t kMostShared = 64;

  static double Parse(const std::string& key, std::string_view text) {
    double value = 0;
    // Unlike stod, from_chars ignores a locale's decimal comma.
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
      throw std::invalid_argument("the value \"" + key + "\" is not a number");
    }
    return value;
  }

  std::shared_ptr<const Map> all_;
  /// Every answer that they have given to a law that may be shared.
  std::shared_ptr<std::string> read_;
  int wheel_ = 0;
};

/// A law with its constant parameters. Each field reads itself from `values` where it is declared.
/// Laws have constructors because GCC 12 crashes on such fields in nested aggregates.
struct Law {
  Law(Values given) : values(std::move(given)) {}

  Values values;
};

}  // namespace panter
