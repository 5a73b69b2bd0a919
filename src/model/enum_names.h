#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "sys/text.h"

// An enum's names, as stored and shown, come from a function names_of(Enum) that stands beside it.
namespace model {

template <typename Enum>
concept NamedEnum = requires(Enum value) {
  names_of(value);
};

template <NamedEnum Enum>
inline constexpr size_t kCountOf = names_of(Enum{}).size();

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<size_t>(value)];
}

template <NamedEnum Enum>
constexpr std::array<Enum, kCountOf<Enum>> all_of() {
  std::array<Enum, kCountOf<Enum>> values{};
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <NamedEnum Enum>
std::optional<Enum> from_name(std::string_view name) {
  for (const Enum value : all_of<Enum>()) {
    if (name_of(value) == name) return value;
  }
  return std::nullopt;
}

template <NamedEnum Enum>
sys::Strings all_names() {
  const auto names = names_of(Enum{});
  return {names.begin(), names.end()};
}

// How many there are of each value of an enum.
template <NamedEnum Enum>
struct Tally {
  std::array<int, kCountOf<Enum>> counts{};

  int& operator[](Enum value) { return counts[static_cast<size_t>(value)]; }
  int operator[](Enum value) const { return counts[static_cast<size_t>(value)]; }
  Tally& operator+=(const Tally& other) {
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
    return *this;
  }
  int total() const {
    int sum = 0;
    for (const int count : counts) sum += count;
    return sum;
  }
  bool operator==(const Tally&) const = default;
};

}  // namespace model
