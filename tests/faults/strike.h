#pragma once

#include <optional>
#include <utility>

#include "faults/rig.h"

namespace limno {

enum class Fault {
  kFails,
  kTakesEffectAndFails,
  /// This operation and all later ones fail.
  kCrashes,
  kTakesEffectAndCrashes,
  kIsCancelled,
};

/// Injects a fault at the operation with a given number.
class Strike {
 public:
  Strike(const Rig& rig, Fault fault, int target) : fault_(fault) {
    const bool takes_effect = fault == Fault::kTakesEffectAndFails || fault == Fault::kTakesEffectAndCrashes;
    rig.watched->before = [=, this, &rig, count = 0](const FileOperation& operation) mutable -> Status {
      if (struck) return crashes() ? DiskError(operation) : Status();
      if ((takes_effect && !operation.Changes()) || count++ != target) return {};
      struck = operation;
      owes_error_ = takes_effect;
      if (fault == Fault::kIsCancelled) rig.context.Cancel();
      return takes_effect || fault == Fault::kIsCancelled ? Status() : DiskError(operation);
    };
    rig.watched->after = [this](const FileOperation& operation) -> Status {
      published_ = published_ || operation.CreatesSnapshot();
      return std::exchange(owes_error_, false) ? DiskError(operation) : Status();
    };
  }

  bool crashes() const { return fault_ == Fault::kCrashes || fault_ == Fault::kTakesEffectAndCrashes; }
  /// Whether the job was able to remove its files.
  bool AllowsCleaning() const { return !crashes() && struck->kind != FileOperation::Kind::kRemove; }
  bool AllowsDoubt() const { return published_ || struck->CreatesSnapshot(); }

  std::optional<FileOperation> struck;

 private:
  Fault fault_;
  bool owes_error_ = false;
  bool published_ = false;
};

}  // namespace limno
