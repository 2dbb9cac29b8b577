package limno;

import static limno.Measures.MULTIPLIER;
import static limno.Measures.mix;
import static limno.Measures.polynomial;
import static limno.Measures.timed;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.ToLongFunction;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.fs.Path;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.RowType;

/** The timed operations of bench/contestants.py. */
final class Benchmarks {
    private final List<InternalRow> input = new ArrayList<>();

    int load(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        RowType type = table.rowType();
        var file = new Path(request.get("file").asText());
        var serializer = new InternalRowSerializer(type);
        input.clear();
        FileFormat.fromIdentifier("parquet", new Options())
                .createReaderFactory(type, type, List.of())
                .createReader(new FormatReaderContext(table.fileIO(), file, table.fileIO().getFileSize(file), null, null))
                .forEachRemaining(row -> input.add(serializer.toBinaryRow(row).copy()));
        return input.size();
    }

    Map<String, Object> scan(JsonNode request) throws Exception {
        return timed(() -> {
            ReadBuilder builder = Tables.open(request).newReadBuilder();
            RowType type = builder.readType();
            ToLongFunction<InternalRow> term = request.path("checksum").asBoolean() ? row -> hash(row, type) : row -> 1;
            return sum(builder, builder.newScan().plan().splits(), term);
        });
    }

    Map<String, Object> count(JsonNode request) throws Exception {
        return timed(() -> {
            ReadBuilder builder = Tables.open(request).newReadBuilder().withProjection(new int[0]).dropStats();
            long known = 0;
            var unknown = new ArrayList<Split>();
            for (Split split : builder.newScan().plan().splits()) {
                if (split.mergedRowCount().isPresent()) {
                    known += split.mergedRowCount().getAsLong();
                } else {
                    unknown.add(split);
                }
            }
            return known + sum(builder, unknown, row -> 1);
        });
    }

    Map<String, Object> write(JsonNode request) throws Exception {
        return timed(() -> Writes.write(Tables.open(request), input, false));
    }

    Map<String, Object> compact(JsonNode request) throws Exception {
        return timed(() -> Writes.compact(Tables.open(request)));
    }

    /** The filter prunes files and pages. A set picks the rows, as Paimon would try the ids one by one. */
    Map<String, Object> find(JsonNode request) throws Exception {
        return timed(() -> {
            FileStoreTable table = Tables.open(request);
            RowType type = table.rowType();
            InternalRow.FieldGetter id = InternalRow.createFieldGetter(type.getTypeAt(0), 0);
            List<Object> ids = input.stream().map(id::getFieldOrNull).toList();
            var wanted = new HashSet<>(ids);
            ReadBuilder builder = table.newReadBuilder().withFilter(new PredicateBuilder(type).in(0, ids));
            boolean checksum = request.path("checksum").asBoolean();
            return sum(builder, builder.newScan().plan().splits(),
                    row -> !wanted.contains(id.getFieldOrNull(row)) ? 0 : checksum ? hash(row, type) : 1);
        });
    }

    /** One writer makes all commits, and so keeps its levels and lookup files from one to the next. */
    Map<String, Object> stream(JsonNode request) throws Exception {
        return timed(() -> {
            int size = request.get("commit_rows").asInt();
            StreamWriteBuilder builder = Tables.open(request).newStreamWriteBuilder();
            try (IOManager scratch = Tables.scratchSpace();
                    StreamTableWrite write = builder.newWrite();
                    StreamTableCommit commit = builder.newCommit()) {
                write.withIOManager(scratch);
                for (int start = 0; start < input.size(); start += size) {
                    for (InternalRow row : input.subList(start, Math.min(start + size, input.size()))) {
                        write.write(row);
                    }
                    commit.commit(start / size, write.prepareCommit(true, start / size));
                }
            }
            return (long) input.size();
        });
    }

    /** The number of changelog "rows" after the snapshot "since", and their "checksum", in which retractions count less. */
    static Map<String, Object> changes(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        String range = request.get("since").asLong() + "," + table.snapshotManager().latestSnapshotId();
        ReadBuilder builder = table.copy(Map.of("incremental-between", range, "incremental-between-scan-mode", "changelog"))
                .newReadBuilder();
        RowType type = builder.readType();
        List<Split> splits = builder.newScan().plan().splits();
        return Map.of(
                "rows", splits.stream().mapToLong(Split::rowCount).sum(),
                "checksum", sum(builder, splits, row -> row.getRowKind().isAdd() ? hash(row, type) : -hash(row, type)));
    }

    /** Adds up `term` over all rows, reading the splits in parallel. */
    private static long sum(ReadBuilder builder, List<Split> splits, ToLongFunction<InternalRow> term)
            throws Exception {
        try (ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors())) {
            var sums = new ArrayList<Future<Long>>();
            for (Split split : splits) {
                sums.add(pool.submit(() -> sum(builder.newRead().createReader(split), term)));
            }
            long total = 0;
            for (Future<Long> sum : sums) {
                total += sum.get();
            }
            return total;
        }
    }

    private static long sum(RecordReader<InternalRow> reader, ToLongFunction<InternalRow> term) throws Exception {
        long[] total = {0};
        reader.forEachRemaining(row -> total[0] += term.applyAsLong(row));
        return total[0];
    }

    /** The row hash of bench/checksum.py. */
    private static long hash(InternalRow row, RowType type) {
        long hash = 0;
        for (int i = 0; i < type.getFieldCount(); i++) {
            long cell = row.isNullAt(i) ? MULTIPLIER : switch (type.getTypeAt(i).getTypeRoot()) {
                case INTEGER, DATE -> row.getInt(i);
                case BIGINT -> row.getLong(i);
                case DOUBLE -> Double.doubleToRawLongBits(row.getDouble(i));
                case VARCHAR -> polynomial(row.getString(i).toBytes());
                default -> throw new IllegalArgumentException("no checksum for " + type.getTypeAt(i));
            };
            hash = mix(hash, cell);
        }
        return hash;
    }
}
