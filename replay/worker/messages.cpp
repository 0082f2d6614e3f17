#include "replay/worker/messages.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "common/base/json.hpp"

namespace clc::replay {

template <typename T>
concept Message = requires(T message) {
  message.fields();
};

template <Message T>
void to_json(Json& json, const T& message) {
  std::apply([&](const auto&... field) { (json.push_back(field), ...); }, const_cast<T&>(message).fields());
}

template <Message T>
void from_json(const Json& json, T& message) {
  size_t index = 0;
  std::apply([&](auto&... field) { (json.at(index++).get_to(field), ...); }, message.fields());
}

namespace {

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
    Json::from_cbor(bytes).get_to(message);
    return true;
  } catch (const Json::exception&) {
    return false;  // a kernel has written over the worker's memory
  }
}

}  // namespace

bool send_message(int socket, const Request& request) { return send_document(socket, request); }
bool send_message(int socket, const Reply& reply) { return send_document(socket, reply); }
bool receive_message(int socket, Request& request) { return receive_into(socket, request); }
bool receive_message(int socket, Reply& reply) { return receive_into(socket, reply); }

}  // namespace clc::replay
