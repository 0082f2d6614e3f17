#include "icd_layer/launcher/elf_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace clc::launcher {
namespace {

template <typename Items>
Items items_in(const File& file, uint64_t offset, uint64_t bytes) {
  Items items;
  items.resize(std::min(bytes, file.size()) / sizeof(typename Items::value_type));
  file.read_at(offset, std::as_writable_bytes(std::span(items)));
  return items;
}

}  // namespace

ElfFile::ElfFile(const fs::path& path) : path_(path) {
  try {
    const File file(path, O_RDONLY);
    Elf64_Ehdr header{};
    file.read_at(0, std::as_writable_bytes(std::span(&header, 1)));
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) return;
    const auto sections =
        items_in<std::vector<Elf64_Shdr>>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type == SHT_DYNAMIC)
        entries_ = items_in<decltype(entries_)>(file, section.sh_offset, section.sh_size);
      if (section.sh_type != SHT_DYNSYM || section.sh_link >= sections.size()) continue;
      symbols_ = items_in<decltype(symbols_)>(file, section.sh_offset, section.sh_size);
      names_ =
          items_in<std::string>(file, sections[section.sh_link].sh_offset, sections[section.sh_link].sh_size);
    }
  } catch (const Error&) {
    symbols_.clear();
    entries_.clear();
  }
}

bool ElfFile::defines(std::string_view symbol) const {
  return std::ranges::any_of(symbols_, [&](const Elf64_Sym& each) {
    return each.st_shndx != SHN_UNDEF && each.st_name < names_.size() && symbol == &names_[each.st_name];
  });
}

std::vector<fs::path> ElfFile::run_path() const {
  std::vector<fs::path> folders;
  for (const auto& [tag, value] : entries_) {
    if ((tag != DT_RUNPATH && tag != DT_RPATH) || value.d_val >= names_.size()) continue;
    for (std::string folder : split(&names_[value.d_val], ':')) {
      for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
        if (folder.starts_with(origin)) folder.replace(0, origin.size(), fs::canonical(path_).parent_path());
      }
      folders.emplace_back(folder);
    }
  }
  return folders;
}

}  // namespace clc::launcher
