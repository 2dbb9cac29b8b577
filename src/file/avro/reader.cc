#include <algorithm>

#include "file/avro/avro.h"
#include "file/avro/container.h"
#include "file/avro/decoder.h"

namespace limno {
namespace avro {
namespace {

// Stored blocks are small, so they are offered in groups that reach one of these sizes.
constexpr int64_t kGroupRows = 1 << 16;
constexpr int64_t kGroupBytes = 8 << 20;

class Cursor final : public RowCursor {
 public:
  Cursor(const Container& container, Fields fields, const Context& context)
      : container_(container), codec_(NewCodec(container.codec())), decoder_(container.record(), fields, context) {}

  Result<Batch> Read(const RowSelection& rows) override {
    // The count is only the file's claim until its blocks are opened.
    decoder_.Expect(std::min(rows.count(), 2 * kGroupRows));
    if (rows.whole()) Decode(rows.range);
    for (size_t first = 0, last = 0; first < rows.offsets.size(); first = ++last) {
      while (last + 1 < rows.offsets.size() && rows.offsets[last + 1] == rows.offsets[last] + 1) ++last;
      Decode({rows.range.begin + rows.offsets[first], rows.range.begin + rows.offsets[last] + 1});
    }
    return decoder_.Finish();
  }

 private:
  void Decode(RowRange range) {
    while (range.size() > 0) {
      if (range.begin < unread_.begin || range.begin >= unread_.end) OpenBlockOf(range.begin);
      const int64_t count = std::min(range.end, unread_.end) - range.begin;
      rest_ = decoder_.Decode(decoder_.Skip(rest_, range.begin - unread_.begin), count);
      unread_.begin = range.begin += count;
      if (unread_.size() == 0 && !rest_.empty()) throw Corrupt("an Avro block holds more than its rows");
    }
  }

  void OpenBlockOf(int64_t row) {
    const std::vector<StoredBlock>& blocks = container_.blocks();
    const auto block = std::ranges::partition_point(blocks, [=](const StoredBlock& b) { return b.rows.end <= row; });
    if (block == blocks.end()) throw Invalid("the file has no row {}", row);
    rest_ = codec_->Decompress(container_.View(block->offset, block->bytes, stored_));
    unread_ = block->rows;
    if (unread_.size() > std::ssize(rest_)) throw Corrupt("an Avro block is too short for its rows");
  }

  const Container& container_;
  std::unique_ptr<Codec> codec_;
  Decoder decoder_;
  Scratch stored_;
  // What is left of the open block.
  RowRange unread_;
  Padded rest_;
};

// Repeated values take next to no room in a file, so the first block is inflated to see how large rows are.
int64_t EncodedRowBytes(const Container& container) {
  if (container.blocks().empty()) return 0;
  const StoredBlock& first = container.blocks().front();
  Scratch stored;
  const std::unique_ptr<Codec> codec = NewCodec(container.codec());
  const int64_t sampled = std::ssize(codec->Decompress(container.View(first.offset, first.bytes, stored)));
  const int64_t ratio = container.codec() == CodecKind::kNull ? 1 : 3;
  return std::max(sampled / std::max<int64_t>(first.rows.size(), 1),
                  container.size() * ratio / std::max<int64_t>(container.blocks().back().rows.end, 1));
}

class Reader final : public FileReader {
 public:
  Reader(std::shared_ptr<InputFile> file, Context context)
      : container_(std::move(file)),
        row_bytes_(EncodedRowBytes(container_) + (2 * container_.record().weight)),
        context_(std::move(context)) {}

  int64_t row_count() const override { return container_.blocks().empty() ? 0 : container_.blocks().back().rows.end; }

  int64_t row_bytes() const override { return row_bytes_; }

  bool HasColumn(std::string_view name) const override {
    return FindStored(container_.record(), {.name = std::string(name)}) != nullptr;
  }

  Result<std::vector<StoredField>> StoredFields() const override { return DescribeFields(container_.record()); }
  std::map<std::string, std::string> metadata() const override { return container_.metadata(); }

  // Avro has no statistics.
  Result<std::vector<RowRange>> Blocks(const Predicate& /*filter*/, Fields /*fields*/) override {
    std::vector<RowRange> groups;
    int64_t bytes = 0;
    for (const StoredBlock& block : container_.blocks()) {
      if (groups.empty() || groups.back().size() >= kGroupRows || bytes >= kGroupBytes) {
        groups.push_back(block.rows);
        bytes = 0;
      }
      groups.back().end = block.rows.end;
      bytes += block.bytes;
    }
    return groups;
  }

  Result<std::unique_ptr<RowCursor>> NewCursor(Fields fields) override {
    return std::make_unique<Cursor>(container_, fields, context_);
  }

 private:
  Container container_;
  int64_t row_bytes_;
  Context context_;
};

}  // namespace
}  // namespace avro

Result<std::unique_ptr<FileReader>> OpenAvroReader(std::shared_ptr<InputFile> file, const FileOptions& /*options*/,
                                                   const Context& context) {
  return std::make_unique<avro::Reader>(std::move(file), context);
}

}  // namespace limno
