#include "base/try.h"

#include <new>

#include <arrow/status.h>
#include <parquet/exception.h>

namespace limno {
namespace {

class CarriedError final : public arrow::StatusDetail {
 public:
  explicit CarriedError(ErrorKind kind) : kind_(kind) {}
  const char* type_id() const override { return "limno::Error"; }
  std::string ToString() const override { return "raised by Limno"; }
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace

Error FromArrowStatus(const arrow::Status& status) {
  if (const auto* carried = dynamic_cast<const CarriedError*>(status.detail().get())) {
    return {carried->kind(), status.message()};
  }
  if (status.IsOutOfMemory()) return {ErrorKind::kOutOfMemory, status.message()};
  if (status.IsIOError()) return {ErrorKind::kIo, status.message()};
  if (status.IsNotImplemented()) return {ErrorKind::kUnsupported, status.message()};
  return {ErrorKind::kInvalid, status.message()};
}

arrow::Status ToArrowStatus(const Error& error) {
  return {arrow::StatusCode::IOError, error.message, std::make_shared<CarriedError>(error.kind)};
}

Error CurrentException(ErrorKind kind) {
  try {
    throw;
  } catch (const parquet::ParquetStatusException& exception) {
    // Arrow's codecs call damage an I/O error.
    const arrow::Status& status = exception.status();
    const bool vague = status.detail() == nullptr && (status.IsIOError() || status.IsInvalid());
    return vague ? Error{kind, status.message()} : FromArrowStatus(status);
  } catch (const std::bad_alloc&) {
    return {ErrorKind::kOutOfMemory, "out of memory"};
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& exception) {
    return {kind, exception.what()};
  }
}

}  // namespace limno
