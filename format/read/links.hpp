#pragma once

#include "format/read/process.hpp"

// Adds the records that link launches into sequences. Like the definitions, each throws Error, and adds
// nothing, if it makes no sense.
namespace clc::format {

void add_link(Process& process, const Transfer& transfer, const Move& move);
void add_link(Process& process, const Transfer& transfer, const Cargo& cargo);
void add_link(Process& process, const Launch& launch, Reach reach);
// For any other record. Returns whether it is a link.
bool add_link(Process& process, uint64_t place, const schema::Record& record);

// As a snapshot whose regions have no contents, and without its PointerSet.
Snapshot outline_of(const Reach& reach);

}  // namespace clc::format
