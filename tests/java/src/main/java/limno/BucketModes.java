package limno;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.crosspartition.GlobalIndexAssigner;
import org.apache.paimon.crosspartition.IndexBootstrap;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.postpone.PostponeBucketFileStoreWrite;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PostponeUtils;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowKind;

/** What Paimon leaves to an engine in tables with postponed buckets or cross-partition upsert. */
final class BucketModes {
    private BucketModes() {}

    /** Commits "rows" with their "kinds" through the index of all keys, as one Flink task does. */
    static boolean upsertAcrossPartitions(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        try (IOManager scratch = Tables.scratchSpace();
                BatchTableWrite write = builder.newWrite();
                BatchTableCommit commit = builder.newCommit();
                var assigner = new GlobalIndexAssigner(table)) {
            write.withIOManager(scratch);
            assigner.open(0, null, scratch, 1, 0, (row, bucket) -> {
                try {
                    write.write(row, bucket);
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            });
            try (RecordReader<InternalRow> keys = new IndexBootstrap(table).bootstrap(1, 0)) {
                for (var batch = keys.readBatch(); batch != null; batch = keys.readBatch()) {
                    for (InternalRow key = batch.next(); key != null; key = batch.next()) {
                        assigner.bootstrapKey(key);
                    }
                    batch.releaseBatch();
                }
            }
            assigner.endBoostrap(false);
            for (int i = 0; i < request.get("rows").size(); i++) {
                InternalRow row = Values.parseRow(request.get("rows").get(i), table.rowType());
                row.setRowKind(RowKind.fromShortString(request.get("kinds").get(i).asText()));
                assigner.processInput(row);
            }
            commit.commit(write.prepareCommit());
        }
        return true;
    }

    /** For each writer, its id and its postponed rows as [kind, row], in the order in which Paimon would place them. */
    static List<Object> postponed(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var splits = table.newSnapshotReader().withBucket(BucketMode.POSTPONE_BUCKET).read().dataSplits();
        var writers = new ArrayList<Object>();
        for (DataSplit split : PostponeUtils.groupPostponeFiles(splits)) {
            int id = PostponeBucketFileStoreWrite.getWriteId(split.dataFiles().get(0).fileName());
            writers.add(Map.of("writer", id, "rows", changes(table, List.of(split))));
        }
        return writers;
    }

    /** The changelog of all snapshots, as [kind, row]. */
    static List<Object> changelog(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request).copy(Map.of("scan.snapshot-id", "1"));
        var scan = table.newStreamScan();
        var rows = new ArrayList<Object>();
        do {
            rows.addAll(changes(table, scan.plan().splits()));
        } while (scan.checkpoint() <= table.snapshotManager().latestSnapshotId());
        return rows;
    }

    /** The number of buckets of each partition, which has one INT column. */
    static List<Object> bucketCounts(JsonNode request) throws Exception {
        var counts = new ArrayList<Object>();
        for (Map.Entry<BinaryRow, Integer> entry : PostponeUtils.getKnownNumBuckets(Tables.open(request)).entrySet()) {
            counts.add(List.of(entry.getKey().getInt(0), entry.getValue()));
        }
        return counts;
    }

    /** The lowest and highest sequence number of each file, by bucket. */
    static List<Object> sequences(JsonNode request) throws Exception {
        var ranges = new ArrayList<Object>();
        for (ManifestEntry entry : Tables.open(request).store().newScan().plan().files()) {
            ranges.add(List.of(entry.bucket(), entry.file().minSequenceNumber(), entry.file().maxSequenceNumber()));
        }
        return ranges;
    }

    private static List<Object> changes(FileStoreTable table, List<Split> splits) throws Exception {
        var rows = new ArrayList<Object>();
        table.newRead().createReader(splits).forEachRemaining(
                row -> rows.add(List.of(row.getRowKind().shortString(), Values.format(row, table.rowType()))));
        return rows;
    }
}
