package limno;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.append.AppendCompactCoordinator;
import org.apache.paimon.append.AppendCompactTask;
import org.apache.paimon.crosspartition.GlobalIndexAssigner;
import org.apache.paimon.crosspartition.IndexBootstrap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.operation.BaseAppendFileStoreWrite;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.types.RowKind;

/** Writes and compactions. Each is one commit, and returns the id of the newest snapshot. */
final class Writes {
    private Writes() {}

    /** Takes "rows", their "kinds" (optional) and "overwrite". */
    static long insert(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var rows = new ArrayList<InternalRow>();
        for (JsonNode json : request.get("rows")) {
            InternalRow row = Values.parseRow(json, table.rowType());
            row.setRowKind(RowKind.fromShortString(request.path("kinds").path(rows.size()).asText("+I")));
            rows.add(row);
        }
        return write(table, rows, request.path("overwrite").asBoolean());
    }

    static long write(FileStoreTable table, List<InternalRow> rows, boolean overwrite) throws Exception {
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        if (overwrite) {
            builder.withOverwrite();
        }
        try (IOManager scratch = Tables.scratchSpace(); BatchTableWrite write = builder.newWrite()) {
            write.withIOManager(scratch);
            if (table.bucketMode() == BucketMode.HASH_DYNAMIC) {
                writeToDynamicBuckets(table, rows, write);
            } else if (table.bucketMode() == BucketMode.KEY_DYNAMIC) {
                writeAcrossPartitions(table, rows, write, scratch);
            } else {
                for (InternalRow row : rows) {
                    write.write(row);
                }
            }
            return commit(table, builder, write.prepareCommit());
        }
    }

    /** Compacts fully, also where the table is write-only. */
    static long compact(FileStoreTable stored) throws Exception {
        FileStoreTable table = stored.copy(Map.of("write-only", "false", "compaction.min.file-num", "2"));
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        if (table.bucketMode() == BucketMode.BUCKET_UNAWARE) {
            return commit(table, builder, compactUnbucketed(table));
        }
        try (IOManager scratch = Tables.scratchSpace(); BatchTableWrite write = builder.newWrite()) {
            write.withIOManager(scratch);
            for (BucketEntry bucket : table.newSnapshotReader().bucketEntries()) {
                write.compact(bucket.partition(), bucket.bucket(), true);
            }
            return commit(table, builder, write.prepareCommit());
        }
    }

    // Paimon leaves it to the engine to assign dynamic buckets; this is what one Flink or Spark task does.
    private static void writeToDynamicBuckets(FileStoreTable table, List<InternalRow> rows, BatchTableWrite write)
            throws Exception {
        var keys = new RowPartitionKeyExtractor(table.schema());
        var assigner = new HashBucketAssigner(
                table.snapshotManager(),
                UUID.randomUUID().toString(),
                table.store().newIndexFileHandler(),
                /* numChannels= */ 1,
                /* numAssigners= */ 1,
                /* assignId= */ 0,
                table.coreOptions().dynamicBucketTargetRowNum(),
                table.coreOptions().dynamicBucketMaxBuckets());
        for (InternalRow row : rows) {
            write.write(row, assigner.assign(keys.partition(row).copy(), keys.trimmedPrimaryKey(row).hashCode()));
        }
    }

    private static void writeAcrossPartitions(
            FileStoreTable table, List<InternalRow> rows, BatchTableWrite write, IOManager scratch) throws Exception {
        try (var assigner = new GlobalIndexAssigner(table);
                var stored = new IndexBootstrap(table).bootstrap(1, 0).toCloseableIterator()) {
            assigner.open(0, null, scratch, 1, 0, (row, bucket) -> {
                try {
                    write.write(row, bucket);
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            });
            while (stored.hasNext()) {
                assigner.bootstrapKey(stored.next());
            }
            assigner.endBoostrap(false);
            for (InternalRow row : rows) {
                assigner.processInput(row);
            }
        }
    }

    private static List<CommitMessage> compactUnbucketed(FileStoreTable table) throws Exception {
        if (table.store().newScan().plan().files().isEmpty()) {
            return List.of(); // The coordinator would throw.
        }
        var write = (BaseAppendFileStoreWrite) table.store().newWrite(UUID.randomUUID().toString());
        var messages = new ArrayList<CommitMessage>();
        for (AppendCompactTask task : new AppendCompactCoordinator(table, false).run()) {
            messages.add(task.doCompact(table, write));
        }
        write.close();
        return messages;
    }

    private static long commit(FileStoreTable table, BatchWriteBuilder builder, List<CommitMessage> messages)
            throws Exception {
        try (BatchTableCommit commit = builder.newCommit()) {
            commit.commit(messages);
        }
        return table.snapshotManager().latestSnapshotId();
    }
}
