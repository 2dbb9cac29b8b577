#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/java_bytes.h"
#include "base/try.h"

// What serialized splits and commit messages have in common.
namespace limno::paimon {

template <typename T>
void PutOptional(std::string& out, const std::optional<T>& number) {
  PutFlag(out, number.has_value());
  if (number) PutNumber(out, *number);
}

template <typename T>
std::optional<T> ReadOptional(ByteReader& in) {
  return in.Flag() ? std::optional(in.Number<T>()) : std::nullopt;
}

/// Fails unless the version is from 1 to `newest`.
void ExpectVersion(const ByteReader& in, std::string_view of_what, int32_t version, int32_t newest);

/// Ends `out` with the note, and a checksum of all.
void PutNote(std::string& out, std::string_view note);
/// Fails unless `in` is at the end of `all`, or at a note that ends it.
std::optional<std::string> ReadNote(ByteReader& in, std::string_view all);

/// Runs `parse(ByteReader&)`. Bytes that it finds wrong are the caller's fault, not a stored file's.
template <typename Parse>
auto ParseBytes(std::string_view bytes, std::string_view what, Parse parse)
    -> Result<std::invoke_result_t<Parse, ByteReader&>> {
  Status status;
  ByteReader in(bytes, status);
  auto parsed = parse(in);
  in.Expect(in.remaining() == 0, "the end");
  if (status.ok()) return parsed;
  if (status.error().kind != ErrorKind::kCorrupt) return status.error();
  return Invalid("the bytes are not {}, or are damaged: {}", what, status.error().message);
}

}  // namespace limno::paimon
