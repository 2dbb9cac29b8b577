package limno;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.stats.ColStats;
import org.apache.paimon.stats.Statistics;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;
import org.apache.paimon.table.system.SystemTableLoader;
import org.apache.paimon.types.RowType;

/** Incremental scans, streaming scans and system tables, and the calls that give them something to show. */
final class Changes {
    private Changes() {}

    /** Scans the table, or its "system" table. Returns the "columns" as [name, type] and the "rows". */
    static Object scan(JsonNode request) throws Exception {
        Table table = Tables.open(request);
        if (request.hasNonNull("system")) {
            table = SystemTableLoader.load(request.get("system").asText(), (FileStoreTable) table);
        }
        var columns = table.rowType().getFields().stream().map(f -> List.of(f.name(), f.type().asSQLString()));
        return Map.of(
                "columns", columns.toList(), "rows", read(table, table.newReadBuilder().newScan().plan().splits()));
    }

    /** Streams until nothing is left, then acknowledges. Returns the "rows", each after its kind, and the "checkpoint". */
    static Object follow(JsonNode request) throws Exception {
        Table table = SystemTableLoader.load("audit_log", Tables.open(request));
        StreamTableScan scan = table.newReadBuilder().newStreamScan();
        if (request.hasNonNull("checkpoint")) {
            scan.restore(request.get("checkpoint").asLong());
        }
        var rows = new ArrayList<Object>();
        for (int idle = 0; idle < 2; ) {
            List<Split> splits = scan.plan().splits();
            idle = splits.isEmpty() ? idle + 1 : 0;
            rows.addAll(read(table, splits));
        }
        scan.notifyCheckpointComplete(scan.checkpoint());
        return Map.of("rows", rows, "checkpoint", scan.checkpoint());
    }

    /** Tags the latest snapshot as "name", for "millis" if that is given. */
    static Object tag(JsonNode request) throws Exception {
        Duration retained = request.has("millis") ? Duration.ofMillis(request.get("millis").asLong()) : null;
        Tables.open(request).createTag(request.get("name").asText(), retained);
        return true;
    }

    static Object branch(JsonNode request) throws Exception {
        Tables.open(request).createBranch(request.get("name").asText(), request.get("tag").asText());
        return true;
    }

    /** Keeps only the latest snapshot. */
    static Object expire(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        ExpireConfig config = ExpireConfig.builder()
                .snapshotRetainMax(1)
                .snapshotRetainMin(1)
                .changelogRetainMax(table.coreOptions().changelogLifecycleDecoupled() ? 100 : 1)
                .changelogRetainMin(1)
                .build();
        return table.newExpireSnapshots().config(config).expire();
    }

    /** Commits statistics for the first column, which is an INT. */
    static Object analyze(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        Map<String, ColStats<?>> columns =
                Map.of(table.rowType().getFieldNames().get(0), ColStats.newColStats(0, 7L, 1, 9, 0L, 4L, 4L));
        try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
            long snapshot = table.snapshotManager().latestSnapshotId();
            commit.updateStatistics(new Statistics(snapshot, table.schema().id(), 7L, 700L, columns));
        }
        return true;
    }

    /** Writes "rows" that end in a row id and a sequence number, as a copy-on-write update does. */
    static Object writeTracked(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        RowType type = SpecialFields.rowTypeWithRowTracking(table.rowType(), false, true);
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        try (BatchTableWrite write = builder.newWrite().withWriteType(type);
                BatchTableCommit commit = builder.newCommit()) {
            for (JsonNode row : request.get("rows")) {
                write.write(Values.parseRow(row, type));
            }
            commit.commit(write.prepareCommit());
        }
        return true;
    }

    private static List<Object> read(Table table, List<Split> splits) throws Exception {
        var rows = new ArrayList<Object>();
        table.newReadBuilder().newRead().createReader(splits)
                .forEachRemaining(row -> rows.add(Values.format(row, table.rowType())));
        return rows;
    }
}
