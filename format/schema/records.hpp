#pragma once

#include <journal_generated.h>

#include "common/base/one_of.hpp"

// The journal's records as plain structs. journal.fbs documents their fields.
namespace clc::format {

using Id = uint32_t;

using ProcessInfo = schema::ProcessInfoT;
using Device = schema::DeviceT;
using Queue = schema::QueueT;
using Memory = schema::MemoryT;
using Sampler = schema::SamplerT;
using ProgramFile = schema::ProgramFileT;
using Specialization = schema::SpecializationT;
using Build = schema::BuildT;
using BuildResult = schema::BuildResultT;
using Binary = schema::BinaryT;
using DriverParameter = schema::DriverParameterT;
using Kernel = schema::KernelT;
using Frame = schema::FrameT;
using Stack = schema::StackT;
using Site = schema::SiteT;
using Content = schema::ContentT;
using Caveat = schema::CaveatT;
using Inputs = schema::InputsT;
using Outputs = schema::OutputsT;
using Omission = schema::OmissionT;
using Notice = schema::NoticeT;
using Unrecorded = schema::UnrecordedT;
using Name = schema::NameT;
using CallTotals = schema::CallTotalsT;
using Exit = schema::ExitT;
using Move = schema::MoveT;
using Cargo = schema::CargoT;
using Wait = schema::WaitT;
using ChainBegin = schema::ChainBeginT;
using ChainEnd = schema::ChainEndT;
using Reach = schema::ReachT;
using PointerSet = schema::PointerSetT;
using Holding = schema::HoldingT;
using Cut = schema::CutT;
using Patch = schema::PatchT;
using Index = schema::IndexT;
using Leftovers = schema::LeftoversT;
using Unwritten = schema::UnwrittenT;
using FailedCall = schema::FailedCallT;

using schema::CallRole;
using schema::ChunkRef;
using schema::Effect;
using schema::LaunchCall;
using schema::MemoryKind;
using schema::Origin;
using schema::Region;

constexpr size_t kChunkSize = 64 << 10;

// The byte of --poison. As a float it is about -1.5, which changes a sum that reads it, and does not dwarf
// what the kernel computes.
constexpr unsigned char kPoison = 0xbf;

inline bool is_usm(MemoryKind kind) {
  return is_one_of(kind, {MemoryKind::UsmHost, MemoryKind::UsmDevice, MemoryKind::UsmShared});
}
inline bool is_pointer_memory(MemoryKind kind) {
  return is_one_of(kind, {MemoryKind::Svm, MemoryKind::DeviceAddress}) || is_usm(kind);
}

// False for a value from a later version.
inline bool is_known(MemoryKind kind) { return *schema::EnumNameMemoryKind(kind) != '\0'; }
inline bool is_known(Origin origin) { return *schema::EnumNameOrigin(origin) != '\0'; }
inline bool is_known(LaunchCall call) { return *schema::EnumNameLaunchCall(call) != '\0'; }
inline bool is_known(Effect effect) { return *schema::EnumNameEffect(effect) != '\0'; }

}  // namespace clc::format
