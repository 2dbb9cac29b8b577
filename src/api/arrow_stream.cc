#include "api/arrow_stream.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "base/try.h"
#include "model/public_layout.h"

namespace limno {
namespace {

// Arrow's own exporter would put its status code before each message.
struct Stream {
  static Stream& Of(ArrowArrayStream* stream) { return *static_cast<Stream*>(stream->private_data); }

  Status Next(ArrowArray* out) const {
    out->release = nullptr;
    std::optional<Batch> batch = LIMNO_TRY(batches->Next());
    if (!batch) return {};
    Batch rows = LIMNO_TRY(PublicLayout(*std::move(batch), fields, context));
    LIMNO_TRY(arrow::ExportRecordBatch(*arrow::RecordBatch::Make(schema, rows.rows, std::move(rows.columns)), out));
    return {};
  }

  int Report(const std::function<Status()>& call) {
    const Status status = Catching(ErrorKind::kIo, call);
    if (status.ok()) return 0;
    message = status.error().message;
    if (status.error().kind == ErrorKind::kCancelled) return ECANCELED;
    return status.error().kind == ErrorKind::kOutOfMemory ? ENOMEM : EIO;
  }

  Schema fields;
  Context context;
  std::shared_ptr<arrow::Schema> schema;
  std::unique_ptr<JobStream> batches;
  std::string message;
};

}  // namespace

Result<ArrowArrayStream> ExportStream(Fields fields, std::unique_ptr<JobStream> batches, const Context& context) {
  return ArrowArrayStream{
      .get_schema =
          [](ArrowArrayStream* stream, ArrowSchema* out) {
            return Stream::Of(stream).Report([&]() -> Status {
              LIMNO_TRY(arrow::ExportSchema(*Stream::Of(stream).schema, out));
              return {};
            });
          },
      .get_next =
          [](ArrowArrayStream* stream, ArrowArray* out) {
            return Stream::Of(stream).Report([&] { return Stream::Of(stream).Next(out); });
          },
      .get_last_error = [](ArrowArrayStream* stream) { return Stream::Of(stream).message.c_str(); },
      .release =
          [](ArrowArrayStream* stream) {
            delete &Stream::Of(stream);
            stream->release = nullptr;
          },
      .private_data = new Stream{{fields.begin(), fields.end()}, context, ToPublicArrow(fields), std::move(batches)},
  };
}

}  // namespace limno
