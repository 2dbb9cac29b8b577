#include "file/shredding.h"

#include <algorithm>

#include "base/try.h"
#include "model/nested.h"
#include "model/variant/shape.h"
#include "model/variant/type.h"

namespace limno {
namespace {

Status Shred(DataType& type, const DataType& shape) {
  type.children = LIMNO_TRY(ShreddedType(shape)).children;
  return {};
}

// As in Java, variants in collections are not shredded.
Status Infer(DataType& type, std::span<const Column> sample, ShapeLimits& limits, const Context& context) {
  if (type.id == TypeId::kVariant) return Shred(type, LIMNO_TRY(InferShape(sample, limits)));
  for (size_t i = 0; type.id == TypeId::kRow && i < type.children.size(); ++i) {
    std::vector<Column> values;
    for (const Column& rows : sample) values.push_back(LIMNO_TRY(Masked(FieldOf(*rows, i), *rows, context)));
    LIMNO_TRY(Infer(type.children[i].type, values, limits, context));
  }
  return {};
}

class SamplingWriter final : public FileWriter {
 public:
  SamplingWriter(Fields fields, Shredding shredding, int64_t most_bytes, FileWriterMaker make, Context context)
      : fields_(fields.begin(), fields.end()),
        shredding_(std::move(shredding)),
        most_bytes_(most_bytes),
        make_(std::move(make)),
        context_(std::move(context)) {}

  Status Write(const RowSource& source, RowRange range) override {
    if (writer_) return writer_->Write(source, range);
    const int64_t room = std::min(shredding_.sample_rows - rows_, ((most_bytes_ - bytes_) / source.row_bytes()) + 1);
    // The rows that fill the sample are not held back, so only their variants are fetched.
    const bool last = range.size() >= room;
    Batch batch{std::min(room, range.size()), std::vector<Column>(fields_.size())};
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (last && !HasVariant(fields_[i].type)) continue;
      batch.columns[i] = LIMNO_TRY(source.Fetch(i, {range.begin, range.begin + batch.rows}));
    }
    rows_ += batch.rows;
    bytes_ += batch.rows * source.row_bytes();
    sample_.push_back(std::move(batch));
    if (!last) return {};
    LIMNO_TRY(Start(sample_.size() - 1));
    return writer_->Write(source, range);
  }

  int64_t bytes() const override { return writer_ ? writer_->bytes() : bytes_; }

  Result<WrittenFile> Finish() override {
    if (!writer_) LIMNO_TRY(Start(sample_.size()));
    return writer_->Finish();
  }

 private:
  Status Start(size_t held) {
    const std::vector<Batch> sample = std::move(sample_);
    writer_ = LIMNO_TRY(make_(LIMNO_TRY(StoredFieldsOf(fields_, shredding_, sample, context_))));
    for (const Batch& batch : std::span(sample).first(held))
      LIMNO_TRY(writer_->Write(BatchSource(batch), {0, batch.rows}));
    return {};
  }

  Schema fields_;
  Shredding shredding_;
  int64_t most_bytes_;
  FileWriterMaker make_;
  Context context_;
  std::vector<Batch> sample_;
  int64_t rows_ = 0;
  int64_t bytes_ = 0;
  std::unique_ptr<FileWriter> writer_;
};

}  // namespace

Result<Schema> StoredFieldsOf(Fields fields, const Shredding& shredding, std::span<const Batch> sample,
                              const Context& context) {
  Schema stored(fields.begin(), fields.end());
  ShapeLimits limits{shredding.max_width, shredding.max_depth, shredding.min_share};
  for (size_t i = 0; i < stored.size(); ++i) {
    DataType& type = stored[i].type;
    if (shredding.shapes) {
      const Field* shape = FindField(*shredding.shapes, stored[i].name);
      if (shape != nullptr && type.id == TypeId::kVariant) LIMNO_TRY(Shred(type, shape->type));
    } else if (HasVariant(type)) {
      std::vector<Column> values;
      for (const Batch& batch : sample) values.push_back(batch.columns[i]);
      LIMNO_TRY(Infer(type, values, limits, context));
    }
  }
  return stored;
}

std::unique_ptr<FileWriter> NewSamplingWriter(Fields fields, Shredding shredding, int64_t most_bytes,
                                              FileWriterMaker make, const Context& context) {
  return std::make_unique<SamplingWriter>(fields, std::move(shredding), most_bytes, std::move(make), context);
}

}  // namespace limno
