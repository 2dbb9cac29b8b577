#include <algorithm>
#include <mutex>
#include <ostream>

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>

#include "base/memory.h"
#include "file/orc/orc.h"
#include "file/orc/resources.h"
#include "file/orc/stored_schema.h"
#include "file/orc/stripe_stats.h"
#include "file/orc/to_columns.h"
#include "file/throwing.h"
#include "model/gather.h"

namespace limno {
namespace {

// The most rows that the library decodes at once.
constexpr int64_t kPieceRows = 1 << 16;

// More than the file's bytes can plausibly inflate to.
uint64_t LargestBuffer(int64_t file_bytes) { return std::min<int64_t>((64 << 20) + (file_bytes * 8192), 1LL << 32); }

Result<Batch> Concatenate(std::vector<Batch> pieces, const Context& context) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  Batch whole;
  for (const Batch& piece : pieces) whole.rows += piece.rows;
  for (size_t i = 0; i < pieces[0].columns.size(); ++i) {
    arrow::ArrayVector arrays;
    for (Batch& piece : pieces) arrays.push_back(arrow::MakeArray(std::exchange(piece.columns[i], {})));
    whole.columns.push_back(LIMNO_TRY(arrow::Concatenate(arrays, ArrowPool(context)))->data());
  }
  return whole;
}

// Repeated values take next to no room in a file, so its length says little of them.
double ValueBytes(const orc::Statistics& statistics) {
  double bytes = 0;
  for (uint32_t i = 0; i < statistics.getNumberOfColumns(); ++i) {
    const orc::ColumnStatistics* column = statistics.getColumnStatistics(i);
    const auto* text = dynamic_cast<const orc::StringColumnStatistics*>(column);
    const auto* binary = dynamic_cast<const orc::BinaryColumnStatistics*>(column);
    bytes += 8.0 * column->getNumberOfValues();
    if (text != nullptr && text->hasTotalLength()) bytes += text->getTotalLength();
    if (binary != nullptr && binary->hasTotalLength()) bytes += binary->getTotalLength();
  }
  return bytes;
}

class Reader final : public FileReader {
 public:
  Reader(std::shared_ptr<InputFile> file, const FileOptions& options, Context context)
      : context_(std::move(context)),
        legacy_instants_(options.orc_legacy_instants && options.dialect == Dialect::kPaimon),
        memory_(context_, LargestBuffer(file->size())),
        file_(orc::createReader(NewOrcInput(std::move(file)),
                                orc::ReaderOptions().setMemoryPool(memory_).setErrorStream(no_warnings_))) {
    const orc::FileVersion version = file_->getFormatVersion();
    if (version != orc::FileVersion::v_0_11() && version != orc::FileVersion::v_0_12()) {
      throw Unsupported("ORC version {} is not supported", version.toString());
    }
    if (file_->getType().getKind() != orc::STRUCT) throw Unsupported("the ORC file does not hold rows");
    // The library numbers the columns when first asked, which threads must not race to do.
    const auto columns = static_cast<int64_t>(file_->getType().getMaximumColumnId());
    for (uint64_t i = 0; i < file_->getNumberOfStripes(); ++i) {
      const uint64_t rows = file_->getStripe(i)->getNumberOfRows();
      if (rows > UINT32_MAX) throw Corrupt("the row count of an ORC stripe is damaged");
      starts_.push_back(starts_.back() + static_cast<int64_t>(rows));
    }
    if (std::cmp_not_equal(file_->getNumberOfRows(), starts_.back())) throw Corrupt("the ORC row counts disagree");
    const double ratio = file_->getCompression() == orc::CompressionKind_NONE ? 1 : 3;
    const double bytes = std::max(file_->getFileLength() * ratio, ValueBytes(*file_->getStatistics()));
    row_bytes_ = static_cast<int64_t>(std::min<double>(bytes / std::max<int64_t>(starts_.back(), 1), INT32_MAX));
    row_bytes_ += 8 * columns;
  }

  int64_t row_count() const override { return starts_.back(); }

  int64_t row_bytes() const override { return row_bytes_; }

  bool HasColumn(std::string_view name) const override { return FindOrcField(file_->getType(), name).has_value(); }

  Result<std::vector<StoredField>> StoredFields() const override { return DescribeOrcFields(file_->getType()); }

  std::map<std::string, std::string> metadata() const override {
    std::map<std::string, std::string> all;
    for (const std::string& key : file_->getMetadataKeys()) all.emplace(key, file_->getMetadataValue(key));
    return all;
  }

  Result<std::vector<RowRange>> Blocks(const Predicate& filter, Fields fields) override {
    std::vector<RowRange> blocks;
    for (size_t stripe = 0; stripe + 1 < starts_.size(); ++stripe) {
      const RowRange rows{starts_[stripe], starts_[stripe + 1]};
      if (rows.size() > 0 && (filter.KeepsAll() || MayMatch(stripe, filter, fields))) blocks.push_back(rows);
    }
    return blocks;
  }

  Result<std::unique_ptr<RowCursor>> NewCursor(Fields fields) override {
    LIMNO_TRY(CheckOrcReadable(file_->getType(), fields));
    return std::make_unique<Cursor>(*this, fields);
  }

 private:
  class Cursor final : public RowCursor {
   public:
    Cursor(const Reader& reader, Fields fields) : reader_(reader), fields_(fields.begin(), fields.end()) {}

    Result<Batch> Read(const RowSelection& rows) override {
      std::vector<Batch> pieces;
      for (int64_t row = rows.range.begin; rows.whole() && row < rows.range.end; row += kPieceRows) {
        pieces.push_back(ReadPiece({row, std::min(row + kPieceRows, rows.range.end)}));
      }
      std::vector<uint32_t> picks;
      for (std::span<const uint32_t> left = rows.offsets; !left.empty(); left = left.subspan(picks.size())) {
        picks.assign(1, 0);
        for (size_t i = 1; i < left.size() && left[i] - left[0] < kPieceRows && !WorthSeeking(left[i] - left[i - 1]);
             ++i) {
          picks.push_back(left[i] - left[0]);
        }
        const int64_t begin = rows.range.begin + left[0];
        pieces.push_back(LIMNO_TRY(Take(ReadPiece({begin, begin + picks.back() + 1}), picks, reader_.context_)));
      }
      return Concatenate(std::move(pieces), reader_.context_);
    }

   private:
    bool WorthSeeking(int64_t distance) const { return stride_ > 0 && distance > stride_; }

    Batch ReadPiece(RowRange range) {
      if (range.begin >= unread_.end || range.begin < unread_.begin) OpenStripeOf(range.begin);
      // Only to an entry of the index, as the library fails to skip the rest if that is all empty strings.
      const int64_t entry = stride_ == 0 ? 0 : range.begin - ((range.begin - stripe_start_) % stride_);
      if (entry > unread_.begin) rows_->seekToRow(unread_.begin = entry);
      while (unread_.begin < range.begin) Decode(std::min(range.begin - unread_.begin, kPieceRows));
      Decode(range.size());
      return {range.size(), ToColumns(*vectors_, rows_->getSelectedType(), fields_, zones_, reader_.context_)};
    }

    // The library reads as many rows as the outermost vector says that it has room for.
    void Decode(int64_t rows) {
      vectors_->resize(rows);
      vectors_->capacity = rows;
      if (!rows_->next(*vectors_) || std::cmp_not_equal(vectors_->numElements, rows)) {
        throw Corrupt("an ORC stripe has fewer rows than it claims");
      }
      unread_.begin += rows;
    }

    void OpenStripeOf(int64_t row) {
      const std::vector<int64_t>& starts = reader_.starts_;
      const size_t stripe = std::ranges::upper_bound(starts, row) - starts.begin() - 1;
      if (stripe + 1 >= starts.size()) throw Invalid("the file has no row {}", row);
      std::list<uint64_t> wanted;
      for (const Field& field : fields_) {
        if (const auto position = FindOrcField(reader_.file_->getType(), field.name)) wanted.push_back(*position);
      }
      const std::unique_ptr<orc::StripeInformation> info = reader_.file_->getStripe(stripe);
      zones_ = reader_.ZonesOf(stripe, fields_);
      orc::RowReaderOptions options;
      options.include(wanted).range(info->getOffset(), 1);
      // In the writer's own zone the library converts nothing. It would differ from Java for old dates.
      if (!IsUtc(zones_.writer.name())) options.setTimezoneName(zones_.writer.name());
      rows_ = reader_.file_->createRowReader(options);
      if (!vectors_) vectors_ = rows_->createRowBatch(1);

      stripe_start_ = starts[stripe];
      stride_ = info->getIndexLength() == 0 ? 0 : static_cast<int64_t>(reader_.file_->getRowIndexStride());
      unread_ = {starts[stripe], starts[stripe + 1]};
    }

    const Reader& reader_;
    Schema fields_;
    std::unique_ptr<orc::RowReader> rows_;
    std::unique_ptr<orc::ColumnVectorBatch> vectors_;
    StripeZones zones_;
    int64_t stripe_start_ = 0;
    // The rows from one entry of the stripe's index to the next, or 0 if it has none.
    int64_t stride_ = 0;
    // What is left of the open stripe.
    RowRange unread_;
  };

  // Java names its zone only in files that also have a timestamp without one. For others it assumes the reader's.
  StripeZones ZonesOf(size_t stripe, Fields fields) const {
    const bool shifted = legacy_instants_ && UsesType(fields, TypeId::kTimestampTz);
    if (!shifted && !UsesType(fields, TypeId::kTimestamp)) return {};
    const std::string named = file_->getStripe(stripe)->getWriterTimezone();
    StripeZones zones{.writer = JavaZone(named)};
    if (shifted && file_->hasMetadataValue(kLegacyZoneKey)) {
      zones.legacy = JavaZone(file_->getMetadataValue(kLegacyZoneKey));
    } else if (shifted) {
      zones.legacy = JavaZone(named.empty() ? ProcessZone() : named);
    }
    return zones;
  }

  bool MayMatch(size_t stripe, const Predicate& filter, Fields fields) {
    const std::scoped_lock lock(statistics_mutex_);
    const bool trusted = file_->hasCorrectStatistics() && stripe < file_->getNumberOfStripeStatistics();
    const auto stats = trusted ? file_->getStripeStatistics(stripe, /*includeRowIndex=*/false) : nullptr;
    const int64_t rows = starts_[stripe + 1] - starts_[stripe];
    const auto stats_of = [&](int32_t id) -> ColumnStats {
      const Field& field = *FindField(fields, id);
      const std::optional<uint64_t> position = FindOrcField(file_->getType(), field.name);
      if (!position) return {.null_count = rows};
      if (!stats) return {};
      const StripeZones zones = ZonesOf(stripe, {&field, 1});
      const bool in_utc = IsUtc(zones.writer.name()) && IsUtc(zones.legacy.name());
      return ToColumnStats(*stats, *file_->getType().getSubtype(*position), field.type, rows, in_utc);
    };
    return MatchStats(filter, rows, stats_of) != Match::kNone;
  }

  Context context_;
  bool legacy_instants_;
  OrcMemory memory_;
  std::ostream no_warnings_{nullptr};
  std::unique_ptr<orc::Reader> file_;
  int64_t row_bytes_ = 0;
  std::vector<int64_t> starts_{0};
  // The library loads statistics when first asked.
  std::mutex statistics_mutex_;
};

}  // namespace

Result<std::unique_ptr<FileReader>> OpenOrcReader(std::shared_ptr<InputFile> file, const FileOptions& options,
                                                  const Context& context) {
  return std::make_unique<Reader>(std::move(file), options, context);
}

}  // namespace limno
