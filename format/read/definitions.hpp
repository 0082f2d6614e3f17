#pragma once

#include "common/base/error.hpp"
#include "format/read/process.hpp"

// Adds the records that define objects to a process. Each throws Error, and adds nothing, if the record
// contradicts itself or refers to something unknown. So the tools can trust every id and size they get.
namespace clc::format {

void define(Process& process, Device device);
void define(Process& process, Queue queue);
void define(Process& process, Memory memory);
void define(Process& process, Sampler sampler);
void define(Process& process, Build build);
void define(Process& process, BuildResult result);
void define(Process& process, Binary binary);
void define(Process& process, Kernel kernel);
void define(Process& process, Stack stack);
void define(Process& process, Site site);
void define(Process& process, Name name);
void define(Process& process, const CallTotals& totals);
void define(Process& process, const schema::Content& content, uint64_t journal_offset);
void define(Process& process, const Patch& patch, uint64_t journal_offset);
void define(Process& process, const Leftovers& leftovers);
void define(Process& process, const Unwritten& unwritten);
void define(Process& process, FailedCall failure);

void check_arguments(const Process& process, const std::vector<Argument>& arguments);
// That the regions hold all that the launch reaches.
void check_reached(const Process& process, const Launch& launch, const Snapshot& snapshot);
void check_inputs(const Process& process, const Launch& launch, const Snapshot& snapshot);
void check_outputs(const Process& process, const Inputs& inputs, const Outputs& outputs);

// The object, or an Error that says a record refers to one that is lost.
template <typename Map>
auto& referent(Map& objects, Id id) {
  const auto found = objects.find(id);
  if (found == objects.end()) fail("a record refers to one that is lost");
  return found->second;
}

}  // namespace clc::format
