#include "frontend/text/messages.hpp"

#include "common/base/bytes.hpp"
#include "common/base/error.hpp"

namespace clc::frontend {
namespace {

// Each message's fields are listed once, here, for both directions.
template <typename Archive, typename T>
void transfer_fields(Archive& archive, T& value) {
  if constexpr (std::is_same_v<T, Request>) {
    archive(value.question, value.source, value.options, value.macros, value.embedded, value.kernel,
            value.further, value.names);
  } else if constexpr (std::is_same_v<T, Reply>) {
    archive(value.failure, value.missing_header, value.tree, value.types.kernels,
            value.types.program_variables, value.types.enqueues_kernels, value.deciding_paths, value.further,
            value.outlines, value.names, value.syntax, value.types.definitions);
  } else if constexpr (std::is_same_v<T, Definition>) {
    archive(value.kernel, value.file, value.lines_below);
  } else if constexpr (std::is_same_v<T, Syntax>) {
    archive(value.items, value.statements, value.variables, value.parameters, value.integers);
  } else if constexpr (std::is_same_v<T, FileItem>) {
    archive(value.range, value.defines, value.names, value.pastes);
  } else if constexpr (std::is_same_v<T, Variable>) {
    archive(value.declaration, value.initializer, value.references);
  } else if constexpr (std::is_same_v<T, Outline>) {
    archive(value.directives, value.mentions, value.balanced, value.guard, value.once);
  } else if constexpr (std::is_same_v<T, Directive>) {
    archive(value.offset, value.end, value.next_line, value.name, value.tokens);
  } else if constexpr (std::is_same_v<T, Token>) {
    archive(value.offset, value.end, value.text);
  } else if constexpr (std::is_same_v<T, SourceFile>) {
    archive(value.name, value.text, value.includes, value.file_macro, value.findable);
  } else if constexpr (std::is_same_v<T, Signature>) {
    archive(value.parameters);
  } else if constexpr (std::is_same_v<T, Parameter>) {
    archive(value.name, value.type_name, value.kind, value.type, value.access);
  } else if constexpr (std::is_same_v<T, Field>) {
    archive(value.name, value.offset, value.type);
  } else {
    archive(value.kind, value.name, value.size, value.scalar, value.count, value.element, value.fields);
  }
}

class MessageWriter {
 public:
  template <typename... Values>
  void operator()(Values&&... values) {
    (put(values), ...);
  }

  std::string message;

 private:
  template <typename T>
  void put(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      message += text_of(std::as_bytes(std::span(&value, 1)));
    } else {
      transfer_fields(*this, value);
    }
  }

  void put(std::string& text) {
    (*this)(text.size());
    message += text;
  }

  template <typename T>
  void put(std::vector<T>& values) {
    (*this)(values.size());
    for (T& value : values) put(value);
  }

  void put(std::map<std::string, Signature>& kernels) {
    (*this)(kernels.size());
    for (auto& [name, signature] : kernels) (*this)(std::string(name), signature);
  }

  // A type is written once and then named by its number, as nested structs would otherwise multiply.
  void put(TypeRef& type) {
    const auto [entry, is_new] = numbers_.try_emplace(type.get(), numbers_.size());
    put(entry->second);
    if (is_new) (*this)(Type(*type));
  }

  std::map<const Type*, size_t> numbers_{{nullptr, 0}};
};

class MessageReader {
 public:
  explicit MessageReader(std::string_view message) : rest_(message) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  template <typename T>
  T next() {
    T value{};
    get(value);
    return value;
  }

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) fail("the OpenCL C front end's answer was cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      value = load<T>(take(sizeof value).data());
    } else {
      transfer_fields(*this, value);
    }
  }

  void get(std::string& text) { text = take(next<size_t>()); }

  template <typename T>
  void get(std::vector<T>& values) {
    for (auto count = next<size_t>(); count > 0; --count) get(values.emplace_back());
  }

  void get(std::map<std::string, Signature>& kernels) {
    for (auto count = next<size_t>(); count > 0; --count) get(kernels[next<std::string>()]);
  }

  void get(TypeRef& type) {
    const auto number = next<size_t>();
    if (number == types_.size()) {
      types_.emplace_back();
      type = std::make_shared<Type>(next<Type>());
      types_[number] = type;
    }
    type = types_.at(number);
  }

  std::string_view rest_;
  std::vector<TypeRef> types_{nullptr};
};

template <typename Message>
std::string encoded(Message& message) {
  MessageWriter writer;
  writer(message);
  return std::move(writer.message);
}

}  // namespace

std::string encode(Request request) { return encoded(request); }
std::string encode(Reply reply) { return encoded(reply); }
Request decode_request(std::string_view message) { return MessageReader(message).next<Request>(); }
Reply decode_reply(std::string_view message) { return MessageReader(message).next<Reply>(); }

}  // namespace clc::frontend
