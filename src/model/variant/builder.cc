#include "model/variant/builder.h"

#include <algorithm>

#include <arrow/array/builder_binary.h>

#include "model/buffers.h"
#include "model/characters.h"
#include "model/variant/type.h"

namespace limno::variant {
namespace {

void Check(const arrow::Status& status) {
  if (!status.ok()) throw status.IsCapacityError() ? BatchTooLarge() : FromArrowStatus(status);
}

}  // namespace

struct Builder::Columns {
  explicit Columns(arrow::MemoryPool* pool) : valid(pool), metadata(pool), values(pool) {}

  void Append(bool is_valid, std::string_view keys, std::string_view value) {
    Check(valid.Append(is_valid));
    Check(metadata.Append(keys));
    Check(values.Append(value));
  }

  arrow::TypedBufferBuilder<bool> valid;
  arrow::BinaryBuilder metadata;
  arrow::BinaryBuilder values;
};

Builder::Builder(const Context& context) : columns_(std::make_unique<Columns>(ArrowPool(context))) {}
Builder::~Builder() = default;

Builder::Key& Builder::Intern(std::string_view text) {
  auto found = known_keys_.find(text);
  if (found == known_keys_.end()) {
    found = known_keys_.emplace(text, Key{}).first;
    found->second.text = found->first;
  }
  return found->second;
}

void Builder::Add(std::string_view value, const Keys& keys) {
  const bool object = IsObject(value);
  if (!object && !IsArray(value)) {
    value_ += FirstValue(value);
    return;
  }
  Begin();
  Container(value).ForEach([&](uint32_t id, std::string_view member) {
    object ? Next(Intern(keys[id])) : Next();
    Add(member, keys);
  });
  End(object);
}

void Builder::Begin() {
  CheckDepth(static_cast<int>(open_.size()));
  open_.push_back({value_.size(), members_.size()});
}

void Builder::Next() { members_.push_back({.offset = static_cast<uint32_t>(value_.size() - open_.back().start)}); }

void Builder::Next(Key& key) {
  if (key.row != row_) {
    key.row = row_;
    key.id = keys_.size();
    keys_.push_back(key.text);
  }
  Next();
  members_.back().id = key.id;
}

void Builder::EndObject() { End(/*object=*/true); }
void Builder::EndArray() { End(/*object=*/false); }

void Builder::End(bool object) {
  const Open open = open_.back();
  const std::span members = std::span(members_).subspan(open.first_member);
  if (object) {
    std::ranges::sort(members, {}, [&](const Member& member) { return keys_[member.id]; });
    if (const auto twice = std::ranges::adjacent_find(members, {}, &Member::id); twice != members.end()) {
      throw Invalid("the key \"{}\" is given twice", Excerpt(keys_[twice->id]));
    }
  }
  CloseContainer(value_, open.start, members, object);
  members_.resize(open.first_member);
  open_.pop_back();
}

void Builder::EndRow() {
  AppendMetadata(metadata_, keys_);
  if (std::max(metadata_.size(), value_.size()) > kMaxBytes) throw Unsupported("a variant may have 128 MiB at most");
  columns_->Append(/*is_valid=*/true, metadata_, value_);
  metadata_.clear();
  value_.clear();
  keys_.clear();
  ++row_;
}

void Builder::AddNullRow() { columns_->Append(/*is_valid=*/false, "", ""); }

Result<Column> Builder::Finish() {
  const int64_t rows = columns_->valid.length();
  const int64_t nulls = columns_->valid.false_count();
  std::shared_ptr<arrow::Buffer> valid = LIMNO_TRY(columns_->valid.Finish());
  std::vector<Column> parts{LIMNO_TRY(columns_->metadata.Finish())->data()};
  parts.push_back(LIMNO_TRY(columns_->values.Finish())->data());
  return arrow::ArrayData::Make(ToArrow(VariantType()), rows, {nulls == 0 ? nullptr : std::move(valid)},
                                std::move(parts), nulls);
}

}  // namespace limno::variant
