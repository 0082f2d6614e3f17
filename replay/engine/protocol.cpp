#include "replay/engine/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "common/base/packing.hpp"

namespace clc::replay {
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

bool send_packed(int socket, const auto& message) {
  const std::string bytes = packed(message);
  const uint32_t size = bytes.size();
  return transfer_all(send, socket, reinterpret_cast<const uint8_t*>(&size), sizeof size) &&
         transfer_all(send, socket, bytes.data(), size);
}

template <typename Message>
bool receive_into(int socket, Message& message) {
  uint32_t size = 0;
  if (!transfer_all(recv, socket, reinterpret_cast<uint8_t*>(&size), sizeof size)) return false;
  std::string bytes(size, 0);
  // A kernel may have written over the worker's memory.
  return transfer_all(recv, socket, bytes.data(), size) && unpack_message(bytes, message);
}

}  // namespace

bool send_message(int socket, const Order& order) { return send_packed(socket, order); }
bool send_message(int socket, const Reply& reply) { return send_packed(socket, reply); }
bool receive_message(int socket, Order& order) { return receive_into(socket, order); }
bool receive_message(int socket, Reply& reply) { return receive_into(socket, reply); }

}  // namespace clc::replay
