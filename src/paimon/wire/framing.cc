#include "paimon/wire/framing.h"

#include <libdeflate.h>

namespace limno::paimon {
namespace {

constexpr std::string_view kNoteMagic = "LIMNO";
constexpr int32_t kNoteVersion = 1;

}  // namespace

void ExpectVersion(const ByteReader& in, std::string_view of_what, int32_t version, int32_t newest) {
  in.Expect(version > 0, "the version");
  if (version > newest) in.Fail(Unsupported("Limno reads {} up to version {}, not {}", of_what, newest, version));
}

void PutNote(std::string& out, std::string_view note) {
  PutInt(out += kNoteMagic, kNoteVersion);
  PutBytes(out, note);
  PutNumber(out, libdeflate_crc32(0, out.data(), out.size()));
}

std::optional<std::string> ReadNote(ByteReader& in, std::string_view all) {
  if (in.remaining() == 0) return std::nullopt;
  in.Expect(in.Take(std::ssize(kNoteMagic)) == kNoteMagic, "the end");
  const int32_t version = in.Int();
  std::string note = in.Bytes();
  const uint32_t checksum = libdeflate_crc32(0, all.data(), all.size() - in.remaining());
  in.Expect(in.Number<uint32_t>() == checksum, "the checksum");
  ExpectVersion(in, "its own additions", version, kNoteVersion);
  return note;
}

}  // namespace limno::paimon
