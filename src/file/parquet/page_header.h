#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace limno {

/// The parts of Parquet's page header that Limno uses, with the format's own numbers for types and encodings.
struct PageHeader {
  static constexpr int32_t kData = 0;
  static constexpr int32_t kDictionary = 2;
  static constexpr int32_t kDataV2 = 3;
  static constexpr int32_t kRunLength = 3;

  int32_t type = -1;
  int32_t size = -1;
  int32_t stored_size = -1;
  /// The CRC-32 of the stored bytes.
  std::optional<uint32_t> checksum;
  int32_t slots = -1;
  int32_t encoding = -1;
  int32_t definition_encoding = kRunLength;
  int32_t repetition_encoding = kRunLength;
  /// The levels of a version 2 page come before its compressed part.
  int32_t definition_bytes = 0;
  int32_t repetition_bytes = 0;
  bool compressed = true;
};

/// Consumes a header from the front of `bytes`. Empty if they end before it does. Throws on damage.
std::optional<PageHeader> ParsePageHeader(std::string_view& bytes);

/// For a dictionary page or a version 1 data page.
std::string EncodePageHeader(const PageHeader& header);

uint32_t PageChecksum(std::string_view stored);

}  // namespace limno
