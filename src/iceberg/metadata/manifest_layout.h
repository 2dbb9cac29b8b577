#pragma once

#include "iceberg/metadata/manifest.h"

// The columns of manifests and manifest lists, and the members that they stand for.
namespace limno::iceberg {

inline constexpr int kNewestVersion = 3;

inline constexpr int32_t kDataFileId = 2;
inline constexpr int32_t kSequenceId = 3;
inline constexpr int32_t kPartitionId = 102;
inline constexpr int32_t kBlockSizeId = 105;
inline constexpr int32_t kColumnSizesId = 108;
inline constexpr int32_t kSplitOffsetsId = 132;
inline constexpr int32_t kSpecId = 141;
inline constexpr int32_t kManifestContentId = 517;

/// The columns that a format version writes. The last is `data_file`.
Schema EntryFields(int version, Fields partition);
Schema ListFields(int version);

/// Entries of one spec as `fields`, which are some of `EntryFields`. The fields of `partition` are found by id among
/// the spec's own `partition_fields`, or are null.
Batch ToBatch(const std::vector<const ManifestEntry*>& entries, Fields fields, Fields partition_fields);

inline auto Members(const PartitionSummary*) {
  using T = PartitionSummary;
  return std::tuple(&T::has_null, &T::has_nan, &T::lower, &T::upper);
}

/// These call `visit(id, member)` for each column that is simply one member.
void VisitEntryMembers(auto visit) {
  visit(0, &ManifestEntry::status);
  visit(1, &ManifestEntry::snapshot_id);
  visit(kSequenceId, &ManifestEntry::sequence);
  visit(4, &ManifestEntry::file_sequence);
}

void VisitFileMembers(auto visit) {
  visit(134, &ContentFile::content);
  visit(100, &ContentFile::path);
  visit(101, &ContentFile::format);
  visit(kSpecId, &ContentFile::spec_id);
  visit(103, &ContentFile::rows);
  visit(104, &ContentFile::bytes);
  visit(131, &ContentFile::key_metadata);
  visit(kSplitOffsetsId, &ContentFile::split_offsets);
  visit(135, &ContentFile::equality_ids);
  visit(140, &ContentFile::sort_order_id);
  visit(142, &ContentFile::first_row_id);
  visit(143, &ContentFile::referenced_data_file);
  visit(144, &ContentFile::content_offset);
  visit(145, &ContentFile::content_bytes);
}

void VisitListMembers(auto visit) {
  visit(500, &ManifestFile::path);
  visit(501, &ManifestFile::bytes);
  visit(502, &ManifestFile::spec_id);
  visit(515, &ManifestFile::sequence);
  visit(516, &ManifestFile::min_sequence);
  visit(503, &ManifestFile::snapshot_id);
  visit(504, &ManifestFile::added_files);
  visit(505, &ManifestFile::existing_files);
  visit(506, &ManifestFile::deleted_files);
  visit(512, &ManifestFile::added_rows);
  visit(513, &ManifestFile::existing_rows);
  visit(514, &ManifestFile::deleted_rows);
  visit(507, &ManifestFile::partitions);
  visit(519, &ManifestFile::key_metadata);
  visit(520, &ManifestFile::first_row_id);
}

/// The same for the maps from a column's id to one of its metrics.
void VisitMetricsMembers(auto visit) {
  visit(kColumnSizesId, &ColumnMetrics::bytes);
  visit(109, &ColumnMetrics::values);
  visit(110, &ColumnMetrics::nulls);
  visit(137, &ColumnMetrics::nans);
  visit(125, &ColumnMetrics::lower);
  visit(128, &ColumnMetrics::upper);
}

}  // namespace limno::iceberg
