#pragma once

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/json.hpp"

// A struct names its JSON keys once, in a function list_keys(keys, value), which both of these call.
namespace clc::results {

template <typename T>
constexpr bool kIsList = false;
template <typename T>
constexpr bool kIsList<std::vector<T>> = true;

class KeyWriter {  // NOLINT(bugprone-exception-escape): Json allocates as it is destroyed
 public:
  template <typename T>
  static Json write(const T& value) {
    if constexpr (requires(KeyWriter keys, T object) { list_keys(keys, object); }) {
      KeyWriter keys;
      list_keys(keys, const_cast<T&>(value));
      return std::move(keys.object_);
    } else if constexpr (requires { value.has_value(); }) {
      return value ? write(*value) : Json();
    } else if constexpr (kIsList<T>) {
      Json items = Json::array();
      for (const auto& item : value) items.push_back(write(item));
      return items;
    } else {
      return value;
    }
  }

  // Always there.
  void required(const char* key, const auto& value) { object_[key] = write(value); }
  // Always written, but a document can do without it.
  void usual(const char* key, const auto& value) { required(key, value); }
  // Follows from the others, and is never read.
  void derived(const char* key, const auto& value) { required(key, value); }
  // Null where it is empty.
  void nullable(const char* key, const auto& list) { object_[key] = list.empty() ? Json() : write(list); }
  // Null where it is infinite, which JSON cannot say.
  void unbounded(const char* key, double value) { required(key, value); }

  // Left out where it is empty, false or none.
  void occasional(const char* key, const auto& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) required(key, value);
    } else if (value) {
      required(key, value);
    }
  }

  // Its keys stand among the object's own, where there is one. `key` is one of them.
  template <typename T>
  void part(const char* /*key*/, std::optional<T>& value) {
    if (value) list_keys(*this, *value);
  }

  // One of `names`, by the value's number.
  void named(const char* key, auto value, const auto& names) {
    required(key, names.at(static_cast<size_t>(value)));
  }

 private:
  Json object_;
};

// Throws Json::exception or Error for a document that does not fit.
class KeyReader {
 public:
  template <typename T>
  static void read(const Json& json, T& value) {
    if constexpr (requires(KeyReader keys) { list_keys(keys, value); }) {
      KeyReader keys(json);
      list_keys(keys, value);
    } else if constexpr (requires { value.has_value(); }) {
      if (!json.is_null()) read(json, value.emplace());
    } else if constexpr (kIsList<T>) {
      for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, value.emplace_back());
    } else {
      json.get_to(value);
    }
  }

  void required(const char* key, auto& value) const { read(object_.at(key), value); }
  void usual(const char* key, auto& value) const {
    if (object_.contains(key) && !object_.at(key).is_null()) required(key, value);
  }
  void derived(const char* /*key*/, const auto& /*value*/) const {}
  void nullable(const char* key, auto& list) const { usual(key, list); }
  void unbounded(const char* key, double& value) const { usual(key, value = INFINITY); }
  void occasional(const char* key, auto& value) const { usual(key, value); }

  template <typename T>
  void part(const char* key, std::optional<T>& value) const {
    if (object_.contains(key)) read(object_, value.emplace());
  }

  template <typename T>
  void named(const char* key, T& value, const auto& names) const {
    const auto name = object_.at(key).get<std::string>();
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) fail("'{}' is not a {}", name, key);
    value = static_cast<T>(found - names.begin());
  }

 private:
  explicit KeyReader(const Json& object) : object_(object) {}

  const Json& object_;
};

}  // namespace clc::results
