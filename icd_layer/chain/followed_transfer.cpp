#include "icd_layer/chain/followed_transfer.hpp"

#include "icd_layer/chain/chain.hpp"
#include "icd_layer/snapshot/read_back.hpp"
#include "icd_layer/snapshot/snapshot.hpp"
#include "icd_layer/snapshot/stand_ins.hpp"

namespace clc::layer {
namespace {

using format::Area;
using format::TransferKind;

// Those for writing, by memory and pointer.
struct Mappings {
  std::mutex mutex;
  std::multimap<std::pair<Id, const void*>, Area> areas;
};

std::optional<Area> area_written_through(const Transfer& unmap) {
  auto& mappings = per_process<Mappings>();
  const std::lock_guard lock(mappings.mutex);
  const auto found = mappings.areas.find({unmap.target.id(), unmap.host});
  return found != mappings.areas.end() ? std::optional(found->second) : std::nullopt;
}

bool is_beyond_chains(const Place& end) {
  return end.is_foreign || (end.memory && (end.memory->limit || end.memory->allocation().limit ||
                                           !end.memory->record.variable.empty()));
}

void record_cargo(uint64_t serial, ByteView bytes) {
  ContentBuilder content;
  content.add(bytes);
  recorder().append(format::Cargo{{}, serial, content.finish()});
}

// An area of device memory, on its way into the capture.
class CargoCopy {
 public:
  CargoCopy(const std::shared_ptr<Memory>& view, const Area& area)
      : memory_(readable(view)),
        area_(area),
        is_whole_(memory_->record.kind == format::MemoryKind::Image),
        offset_(is_whole_ ? 0 : view->record.offset - memory_->record.offset + area.offset),
        size_(is_whole_ ? memory_->record.size : area.end() - area.offset),
        staged_(size_),
        bytes_(std::make_unique_for_overwrite<std::byte[]>(size_)) {
    StagedBytes::check();
  }

  Event enqueue(const Queue& queue, WaitList after) {
    if (is_another_devices(queue, *memory_)) fail("a transfer accesses another device's USM");
    return enqueue_read_back(queue, queue.handle, *memory_, offset_, {bytes_.get(), size_}, after);
  }

  void store(uint64_t serial) {
    const uint64_t lead = is_whole_ ? 0 : area_.offset;
    const uint64_t step = area_.run_length();
    for (uint64_t at = 0; at < area_.size(); at += step)
      std::memmove(&bytes_[at], &bytes_[area_.place_of(at) - lead], step);
    record_cargo(serial, {bytes_.get(), area_.size()});
  }

 private:
  const std::shared_ptr<Memory> memory_;
  const Area area_;
  const bool is_whole_;
  const uint64_t offset_;
  const uint64_t size_;
  const StagedBytes staged_;
  const std::unique_ptr<std::byte[]> bytes_;
};

template <typename Work>
void or_abandon_chain(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    chain().abandon(error.what());
  }
}

}  // namespace

void remember_mapping(const Transfer& map, const void* pointer) {
  if (!makes_chains() || !map.source.memory || map.map_flags == CL_MAP_READ) return;
  auto& mappings = per_process<Mappings>();
  const std::lock_guard lock(mappings.mutex);
  mappings.areas.emplace(std::pair(map.source.id(), pointer), map.area_of(map.source));
}

void forget_mapping(const Transfer& unmap) {
  if (!makes_chains()) return;
  auto& mappings = per_process<Mappings>();
  const std::lock_guard lock(mappings.mutex);
  mappings.areas.extract({unmap.target.id(), unmap.host});
}

FollowedTransfer::FollowedTransfer(const Queue& queue, const Transfer& transfer)
    : queue_(queue), transfer_(transfer) {
  const TransferKind kind = transfer.kind;
  const Place& source = transfer.source;
  const Place& target = transfer.target;
  const Amount& amount = transfer.amount;
  if (is_beyond_chains(source) || is_beyond_chains(target)) {
    is_recorded_ = false;
    chain().abandon("a transfer accessed memory that replay cannot provide");
    return;
  }
  if (kind == TransferKind::kMigrate ||
      (kind != TransferKind::kUnmap && amount.box == nullptr && amount.bytes == 0))
    return;
  if (kind == TransferKind::kUnmap) unmapped_ = area_written_through(transfer);
  has_source_ = source.memory && (transfer.map_flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0;
  has_target_ = target.memory && (kind != TransferKind::kUnmap || unmapped_);
  if (!chain().is_open()) return;

  is_open_ = has_source_ && is_open_to_host(*source.memory);
  const bool is_within_device = has_source_ && has_target_ && !is_open_ && !is_open_to_host(*target.memory);
  has_cargo_ = (has_source_ || has_target_) && transfer.pattern_size == 0 && !is_within_device;
  or_abandon_chain([&] {
    // At a mapping, so that the unmapping finds it done.
    if (source.memory) chain().store_first_use(queue, source.memory);
    if (has_target_)
      chain().store_first_use(queue, target.memory, !is_held_ && amount.bytes == target.memory->record.size);
  });
  has_cargo_ &= chain().is_open();
}

void FollowedTransfer::accepted(uint64_t serial, const Event& event) {
  if (!is_recorded_) return;
  format::Move move;
  move.serial = serial_ = serial;
  if (has_source_) move.source = (cargo_ = transfer_.area_of(transfer_.source)).box();
  if (has_target_)
    move.target = (cargo_ = unmapped_ ? *unmapped_ : transfer_.area_of(transfer_.target)).box();
  const auto* const pattern = static_cast<const uint8_t*>(transfer_.host);
  if (has_target_) move.pattern.assign(pattern, pattern + transfer_.pattern_size);
  move.blocking = transfer_.is_blocking != CL_FALSE;
  move.held = is_held_;
  move.open = is_open_;
  recorder().append(move);
  chain().note_command();
  if (has_cargo_) event_ = event.share();
}

void FollowedTransfer::finish(Command& command, cl_event* applications) {
  if (!has_cargo_) return;
  Event read;
  or_abandon_chain([&] { hides_event() ? void(read = store_later(command)) : store_at_once(); });
  if (!hides_event() || applications == nullptr) return;
  const bool has_read = read.get() != nullptr;
  *applications = has_read ? read.release() : event_.release();
  if (has_read) stand_ins().add(*applications, std::move(event_));
}

void FollowedTransfer::store_at_once() {
  const OwnTime own_time;
  if (transfer_.host != nullptr && is_one_of(transfer_.kind, {TransferKind::kRead, TransferKind::kWrite}))
    return record_cargo(serial_, {static_cast<const std::byte*>(transfer_.host), cargo_.size()});
  const std::shared_ptr<Memory>& view = has_target_ ? transfer_.target.memory : transfer_.source.memory;
  // A write may return as soon as the host's bytes are copied.
  check(event_.wait(), "a transfer");
  CargoCopy copy(view, cargo_);
  check(copy.enqueue(SideQueue(queue_.api, *view, queue_.device_handle).get(), {}).wait(),
        "reading the memory back");
  copy.store(serial_);
}

Event FollowedTransfer::store_later(Command& command) {
  const auto copy =
      std::make_shared<CargoCopy>(has_target_ ? transfer_.target.memory : transfer_.source.memory, cargo_);
  cl_event transferred = event_.get();
  Event read = copy->enqueue(queue_, {1, &transferred});
  command.watch_read(read, [copy, serial = serial_](const Event&, cl_int outcome) {
    or_abandon_chain([&] {
      check(outcome, "a transfer");
      const OwnTime own_time;
      copy->store(serial);
    });
  });
  return read;
}

}  // namespace clc::layer
