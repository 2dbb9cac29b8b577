package limno;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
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
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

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

    private static Map<String, Object> timed(Callable<Long> work) throws Exception {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        long cpu = system.getProcessCpuTime();
        long wall = System.nanoTime();
        long value = work.call();
        return Map.of(
                "value", value,
                "wall", (System.nanoTime() - wall) / 1e9,
                "cpu", (system.getProcessCpuTime() - cpu) / 1e9);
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
            hash = (hash + cell) * MULTIPLIER;
            hash ^= hash >>> 32;
        }
        return hash;
    }

    private static long polynomial(byte[] bytes) {
        long value = 0;
        for (int i = bytes.length - 1; i >= 0; i--) {
            value = value * MULTIPLIER + Byte.toUnsignedLong(bytes[i]);
        }
        return value;
    }
}
