#pragma once

#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>

#include <ranges>
#include <string>
#include <variant>
#include <vector>

#include "common/base/fields.hpp"
#include "common/base/file.hpp"
#include "common/base/hash.hpp"

// Messages between our own processes. All come from one build, so there are no versions.
namespace clc {

// These travel as their bytes.
template <typename T>
concept PlainBytes = std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<double>> ||
    std::is_same_v<T, std::vector<uint64_t>> || std::is_same_v<T, std::vector<Hash>>;

// A message is a FlexBuffer. Each struct in it is the list of its fields.
template <typename T>
void pack(flexbuffers::Builder& out, const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    out.Double(value);
  } else if constexpr (std::is_scalar_v<T>) {
    out.Int(static_cast<int64_t>(value));
  } else if constexpr (PlainBytes<T>) {
    out.Blob(value.empty() ? "" : static_cast<const void*>(value.data()), value.size() * sizeof value[0]);
  } else if constexpr (std::is_same_v<T, fs::path>) {
    pack(out, value.native());
  } else if constexpr (requires { typename T::TableType; }) {
    flatbuffers::FlatBufferBuilder table;
    table.Finish(T::TableType::Pack(table, &value));
    out.Blob(table.GetBufferPointer(), table.GetSize());
  } else {
    const auto pack_all = [&](const auto&... items) { (pack(out, items), ...); };
    const size_t start = out.StartVector();
    if constexpr (requires { value.has_value(); }) {
      if (value) pack(out, *value);
    } else if constexpr (requires { value.valueless_by_exception(); }) {
      std::visit([&](const auto& held) { pack_all(value.index(), held); }, value);
    } else if constexpr (std::ranges::range<T>) {
      for (const auto& item : value) pack(out, item);
    } else if constexpr (std::is_aggregate_v<T>) {
      std::apply(pack_all, fields_of(value));
    } else {
      std::apply(pack_all, value);
    }
    out.EndVector(start, false, false);
  }
}

template <typename T>
void unpack(flexbuffers::Reference in, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    value = in.AsDouble();
  } else if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(in.AsInt64());
  } else if constexpr (PlainBytes<T>) {
    value.resize(in.AsBlob().size() / sizeof value[0]);
    std::copy_n(in.AsBlob().data(), value.size() * sizeof value[0], reinterpret_cast<uint8_t*>(value.data()));
  } else if constexpr (std::is_same_v<T, fs::path>) {
    value = std::string(in.AsBlob().data(), in.AsBlob().data() + in.AsBlob().size());
  } else if constexpr (requires { typename T::TableType; }) {
    const std::vector<uint8_t> aligned(in.AsBlob().data(), in.AsBlob().data() + in.AsBlob().size());
    flatbuffers::GetRoot<typename T::TableType>(aligned.data())->UnPackTo(&value);
  } else {
    const flexbuffers::Vector items = in.AsVector();
    size_t next = 0;
    const auto unpack_all = [&](auto&... fields) { (unpack(items[next++], fields), ...); };
    if constexpr (requires { value.has_value(); }) {
      if (items.size() > 0) unpack_all(*(value = typename T::value_type{}));
    } else if constexpr (requires { value.valueless_by_exception(); }) {
      const uint64_t held = items[next++].AsUInt64();
      [&]<size_t... Kinds>(std::index_sequence<Kinds...>) {
        ((held == Kinds ? unpack_all(value.template emplace<Kinds>()) : void()), ...);
      }
      (std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (std::ranges::range<T>) {
      for (value.clear(); next < items.size();) {
        typename T::value_type item{};
        unpack_all(item);
        value.insert(value.end(), std::move(item));
      }
    } else if constexpr (std::is_aggregate_v<T>) {
      std::apply(unpack_all, fields_of(value));
    } else {
      std::apply(unpack_all, value);
    }
  }
}

template <typename Message>
std::string packed(const Message& message) {
  flexbuffers::Builder out(1024, flexbuffers::BUILDER_FLAG_NONE);
  pack(out, message);
  out.Finish();
  return {out.GetBuffer().begin(), out.GetBuffer().end()};
}

// Returns whether it is whole.
template <typename Message>
bool unpack_message(std::string_view text, Message& message) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  if (!flexbuffers::VerifyBuffer(bytes, text.size())) return false;
  unpack(flexbuffers::GetRoot(bytes, text.size()), message = Message());
  return true;
}

}  // namespace clc
