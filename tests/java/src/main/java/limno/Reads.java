package limno;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.query.LocalTableQuery;
import org.apache.paimon.table.sink.FixedBucketRowKeyExtractor;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;

/** Scans, key lookups and file listings. */
final class Reads {
    private Reads() {}

    /**
     * Returns the "rows" that pass every [column, operator, value] of "where", and the number of "files" left after
     * pruning. With "bucket", reads that bucket alone.
     */
    static Map<String, Object> read(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        RowType type = table.rowType();
        var filters = new ArrayList<Predicate>();
        request.path("where").forEach(condition -> filters.add(predicate(condition, type)));
        ReadBuilder builder = table.newReadBuilder().withFilter(filters);
        if (request.has("bucket")) {
            builder.withBucket(request.get("bucket").asInt());
        }
        List<Split> splits = builder.newScan().plan().splits();
        var rows = new ArrayList<Object>();
        builder.newRead().executeFilter().createReader(splits)
                .forEachRemaining(row -> rows.add(Values.format(row, type)));
        int files = splits.stream().mapToInt(split -> ((DataSplit) split).dataFiles().size()).sum();
        return Map.of("rows", rows, "files", files);
    }

    /** Looks up the key of each of "rows" in a fixed-bucket table, as a lookup join does. A miss gives null. */
    static List<Object> lookup(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var keys = new FixedBucketRowKeyExtractor(table.schema());
        var found = new ArrayList<Object>();
        try (IOManager scratch = Tables.scratchSpace();
                LocalTableQuery query = table.newLocalTableQuery().withIOManager(scratch)) {
            for (DataSplit split : table.newSnapshotReader().read().dataSplits()) {
                query.refreshFiles(split.partition(), split.bucket(), List.of(), split.dataFiles());
            }
            for (JsonNode json : request.get("rows")) {
                keys.setRecord(Values.parseRow(json, table.rowType()));
                InternalRow row = query.lookup(keys.partition(), keys.bucket(), keys.trimmedPrimaryKey());
                found.add(Values.format(row, table.rowType()));
            }
        }
        return found;
    }

    /** Lists the live data files, with the path at which Paimon expects each. */
    static List<Object> files(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var files = new ArrayList<Object>();
        for (ManifestEntry entry : table.store().newScan().plan().files()) {
            BinaryRow partition = entry.partition();
            files.add(Map.of(
                    "path", table.store().pathFactory().bucketPath(partition, entry.bucket()) + "/" + entry.fileName(),
                    "bucket", entry.bucket(),
                    "level", entry.level(),
                    "rows", entry.file().rowCount()));
        }
        return files;
    }

    private static Predicate predicate(JsonNode condition, RowType type) {
        var builder = new PredicateBuilder(type);
        int field = type.getFieldIndex(condition.get(0).asText());
        Object value = Values.parse(condition.get(2), type.getTypeAt(field));
        return switch (condition.get(1).asText()) {
            case "=" -> builder.equal(field, value);
            case "<" -> builder.lessThan(field, value);
            case "<=" -> builder.lessOrEqual(field, value);
            case ">" -> builder.greaterThan(field, value);
            case ">=" -> builder.greaterOrEqual(field, value);
            case "IS" -> builder.isNull(field);
            case "IS NOT" -> builder.isNotNull(field);
            default -> throw new IllegalArgumentException("unknown operator in " + condition);
        };
    }
}
