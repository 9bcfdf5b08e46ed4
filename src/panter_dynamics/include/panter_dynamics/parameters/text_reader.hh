// Reads settings from text, as the Gazebo plugin gets them in its SDF.
//
// A key is a path of names and indices, such as "corners.0.strut.travel". A list of numbers is one
// text, with spaces between them. panter_common/settings_text.py writes this form.
#pragma once

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

class TextReader {
 public:
  explicit TextReader(ByName<std::string> text) : text_(std::move(text)) {}

  /// Throws std::invalid_argument, with the key, if a field is missing or is not a number.
  template <typename Type>
  Type Read(const std::string& key) const {
    Type value{};
    if constexpr (kHasFields<Type>) {
      Type::ForEachField([&](const char* name, auto field) {
        value.*field = Read<std::decay_t<decltype(value.*field)>>(key + "." + name);
      });
    } else if constexpr (kIsOptional<Type>) {
      if (!ChildrenOf(key).empty()) value = Read<typename Type::value_type>(key);
    } else if constexpr (kIsMap<Type>) {
      for (const std::string& name : ChildrenOf(key)) {
        value[name] = Read<typename Type::mapped_type>(key + "." + name);
      }
    } else if constexpr (kIsArray<Type> || kIsVector<Type>) {
      const auto items = ReadItems<typename Type::value_type>(key);
      if constexpr (kIsVector<Type>) value.resize(items.size());
      if (items.size() != value.size()) Refuse(key, "has the wrong length");
      std::copy(items.begin(), items.end(), value.begin());
    } else if constexpr (std::is_enum_v<Type>) {
      value = EnumNamed<Type>(Text(key));
    } else if constexpr (std::is_arithmetic_v<Type>) {
      value = static_cast<Type>(ParseNumber(key, Text(key)));
    } else {
      value = Text(key);
    }
    return value;
  }

 private:
  [[noreturn]] static void Refuse(const std::string& key, const char* cause) {
    throw std::invalid_argument("the setting " + key + " " + cause);
  }

  static double ParseNumber(const std::string& key, const std::string& text) {
    double number = 0;
    // Unlike std::stod, std::from_chars ignores a locale's decimal comma.
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) {
      Refuse(key, "is not a number");
    }
    return number;
  }

  const std::string& Text(const std::string& key) const {
    const auto found = text_.find(key);
    if (found == text_.end()) Refuse(key, "is missing");
    return found->second;
  }

  template <typename Item>
  std::vector<Item> ReadItems(const std::string& key) const {
    std::vector<Item> items;
    if constexpr (std::is_arithmetic_v<Item>) {
      std::istringstream words(Text(key));
      for (std::string word; words >> word;) items.push_back(ParseNumber(key, word));
    } else {
      const std::size_t count = ChildrenOf(key).size();
      for (std::size_t i = 0; i < count; ++i) {
        items.push_back(Read<Item>(key + "." + std::to_string(i)));
      }
    }
    return items;
  }

  /// Returns the names or the indices that come directly after `key` in any path.
  std::set<std::string> ChildrenOf(const std::string& key) const {
    const std::string prefix = key + ".";
    std::set<std::string> children;
    for (auto item = text_.lower_bound(prefix); item != text_.end(); ++item) {
      if (item->first.compare(0, prefix.size(), prefix) != 0) break;
      const std::string rest = item->first.substr(prefix.size());
      children.insert(rest.substr(0, rest.find('.')));
    }
    return children;
  }

  ByName<std::string> text_;
};

}  // namespace panter
