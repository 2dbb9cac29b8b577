package limno;

import static limno.Measures.MULTIPLIER;
import static limno.Measures.mix;
import static limno.Measures.polynomial;
import static limno.Measures.timed;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.ToLongFunction;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.fs.Path;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;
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
