#include "replay/engine/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "common/base/json.hpp"

namespace clc::replay {
namespace {

auto fields(Tolerance& of) { return std::tie(of.rtol, of.atol, of.ulp); }
auto fields(Comparison& of) {
  return std::tie(of.verdict, of.elements, of.differing, of.mismatching, of.undecided, of.reordered,
                  of.first_index, of.first_path, of.expected, of.actual, of.max_absolute_error,
                  of.max_relative_error, of.max_ulp, of.far_off, of.relative_l2);
}
auto fields(Rule& of) {
  return std::tie(of.kernel, of.argument, of.index, of.as, of.tolerance, of.norm, of.unordered, of.ignore,
                  of.place);
}
auto fields(Rules& of) { return std::tie(of.tolerance, of.rules); }
auto fields(RangeComparison& of) { return std::tie(of.name, of.comparison, of.why_untyped, of.rule); }
auto fields(DeviceInfo& of) {
  return std::tie(of.name, of.vendor, of.driver, of.platform, of.platform_version, of.type, of.max_group_size,
                  of.max_item_sizes);
}
auto fields(SourceEdit& of) { return std::tie(of.path, of.text); }
auto fields(ArgumentEdit& of) { return std::tie(of.name, of.value, of.bytes); }
auto fields(format::Excerpt::Journal& of) { return std::tie(of.folder, of.offsets); }
auto fields(format::Excerpt& of) { return std::tie(of.folder, of.journals); }
auto fields(Rival& of) { return std::tie(of.capture, of.process, of.launch); }
auto fields(Variant& of) {
  return std::tie(of.new_source, of.options, of.local, of.driver_picks_local, of.without, of.local_fill,
                  of.global, of.arguments, of.edition);
}
auto fields(RegionSpan& of) { return std::tie(of.region, of.offset, of.size); }
auto fields(MemoryChanges& of) { return std::tie(of.unwritten, of.refill, of.move, of.scramble, of.inputs); }
auto fields(Sampling& of) { return std::tie(of.min_rounds, of.max_rounds, of.min_seconds, of.max_seconds); }
auto fields(Chaining& of) { return std::tie(of.last, of.changed_kernels, of.traces); }
auto fields(ChainPoint& of) { return std::tie(of.launch, of.kernel, of.argument, of.state); }
auto fields(ChainFacts& of) {
  return std::tie(of.transfers, of.waits, of.read_backs, of.wrong_read_backs, of.finals, of.wrong_finals,
                  of.inferred_bytes, of.unchecked, of.first_difference, of.trace);
}
auto fields(Experiment& of) {
  return std::tie(of.variants, of.source, of.timeout, of.chain, of.memory, of.rules, of.measures_rounding,
                  of.result_to_save, of.result_to_expect, of.expected_arguments, of.dump_folder, of.sampling,
                  of.cold, of.counters, of.rival);
}
auto fields(Outcome& of) {
  return std::tie(of.status, of.reason, of.log, of.ran, of.disagrees_with_itself, of.run_ns, of.differences,
                  of.ignored, of.chain);
}
auto fields(Resources& of) {
  return std::tie(of.private_bytes, of.local_bytes, of.spill_bytes, of.largest_group, of.preferred_multiple);
}
auto fields(Counter& of) { return std::tie(of.source, of.name, of.value, of.remark); }
auto fields(Series& of) {
  return std::tie(of.samples_ns, of.build_ns, of.local, of.processor_ns, of.resources, of.counters);
}
auto fields(Measurement& of) { return std::tie(of.series, of.host_clock, of.bytes); }
auto fields(LaunchAddress& of) { return std::tie(of.process, of.launch); }
auto fields(Request& of) {
  return std::tie(of.launch, of.device, of.experiment, of.working_folder, of.capture);
}
auto fields(Reply& of) { return std::tie(of.devices, of.outcome, of.measurement, of.notes, of.fatal); }

template <typename T>
concept Message = requires(T message) {
  fields(message);
};

// By position, with no keys.
template <typename T>
Json packed(const T& value) {
  if constexpr (Message<T>) {
    return std::apply([](const auto&... field) { return Json::array({packed(field)...}); },
                      fields(const_cast<T&>(value)));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? packed(*value) : Json();
  } else if constexpr (requires { fields(const_cast<T&>(value).front()); }) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(packed(item));
    return items;
  } else {
    return value;
  }
}

template <typename T>
void unpack(const Json& json, T& value) {
  if constexpr (Message<T>) {
    size_t index = 0;
    std::apply([&](auto&... field) { (unpack(json.at(index++), field), ...); }, fields(value));
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) unpack(json, value.emplace());
  } else if constexpr (requires { fields(value.front()); }) {
    value.resize(json.size());
    for (size_t i = 0; i < value.size(); ++i) unpack(json.at(i), value[i]);
  } else {
    json.get_to(value);
  }
}

// Sends or receives all of `size` bytes.
template <typename Call, typename Byte>
bool transfer_all(Call call, int socket, Byte* bytes, size_t size) {
  while (size > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(call(socket, bytes, size, MSG_NOSIGNAL));
    if (count <= 0) return false;
    bytes += count;
    size -= count;
  }
  return true;
}

// CBOR, because build logs and names need not be UTF-8.
bool send_document(int socket, const Json& document) {
  const std::vector<uint8_t> bytes = Json::to_cbor(document);
  const uint32_t size = bytes.size();
  return transfer_all(send, socket, reinterpret_cast<const uint8_t*>(&size), sizeof size) &&
         transfer_all(send, socket, bytes.data(), size);
}

template <Message T>
bool receive_into(int socket, T& message) {
  uint32_t size = 0;
  if (!transfer_all(recv, socket, reinterpret_cast<uint8_t*>(&size), sizeof size)) return false;
  std::vector<uint8_t> bytes(size);
  if (!transfer_all(recv, socket, bytes.data(), size)) return false;
  try {
    message = T();
    unpack(Json::from_cbor(bytes), message);
    return true;
  } catch (const Json::exception&) {
    return false;  // a kernel has written over the worker's memory
  }
}

}  // namespace

bool send_message(int socket, const Request& request) { return send_document(socket, packed(request)); }
bool send_message(int socket, const Reply& reply) { return send_document(socket, packed(reply)); }
bool receive_message(int socket, Request& request) { return receive_into(socket, request); }
bool receive_message(int socket, Reply& reply) { return receive_into(socket, reply); }

}  // namespace clc::replay
