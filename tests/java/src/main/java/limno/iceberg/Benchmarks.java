package limno.iceberg;

import static limno.Measures.MULTIPLIER;
import static limno.Measures.mix;
import static limno.Measures.polynomial;
import static limno.Measures.timed;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** The operations of bench/contestants.py. */
final class Benchmarks {
    private final List<Record> input = new ArrayList<>();

    int load(JsonNode request) throws IOException {
        Table table = Tables.open(request);
        input.clear();
        try (var rows = Parquet.read(table.io().newInputFile(request.get("file").asText()))
                .project(table.schema())
                .createReaderFunc(stored -> GenericParquetReaders.buildReader(table.schema(), stored))
                .<Record>build()) {
            rows.forEach(input::add);
        }
        return input.size();
    }

    /** Upserts if the table has a key and rows. */
    Map<String, Object> write(JsonNode request) throws Exception {
        return timed(() -> {
            Table table = Tables.open(request);
            List<String> key = List.copyOf(table.schema().identifierFieldNames());
            return Writes.write(table, input, key.isEmpty() || table.currentSnapshot() == null ? List.of() : input, key);
        });
    }

    Map<String, Object> scan(JsonNode request) throws Exception {
        return timed(() -> {
            Table table = Tables.open(request);
            boolean checksum = request.path("checksum").asBoolean();
            long total = 0;
            try (var rows = IcebergGenerics.read(table).select(checksum ? "*" : "id").reuseContainers().build()) {
                for (Record row : rows) {
                    total += checksum ? hash(row, table.schema().columns().size()) : 1;
                }
            }
            return total;
        });
    }

    Map<String, Object> plan(JsonNode request) throws Exception {
        return timed(() -> {
            var scan = Tables.open(request).newScan();
            if (request.hasNonNull("ids_below")) {
                scan = scan.filter(Expressions.lessThan("id", request.get("ids_below").asLong()));
            }
            long files = 0;
            try (var tasks = scan.planFiles()) {
                for (var unused : tasks) {
                    files++;
                }
            }
            return files;
        });
    }

    /**
     * Lists "files" data files that do not exist, with statistics for every column, in one commit for each of "days"
     * partitions. File n claims one row, whose id is n, and lies in partition n modulo "days".
     */
    static int listFiles(JsonNode request) {
        Table table = Tables.open(request);
        int files = request.get("files").asInt();
        int days = request.get("days").asInt();
        for (int day = 0; day < days; day++) {
            AppendFiles append = table.newFastAppend();
            for (int file = day; file < files; file += days) {
                append.appendFile(DataFiles.builder(table.spec())
                        .withPath(table.location() + "/data/" + day + "/" + file + ".parquet")
                        .withPartitionValues(List.of(LocalDate.ofEpochDay(day).toString()))
                        .withFileSizeInBytes(1 << 20)
                        .withMetrics(metrics(table.schema(), file, day))
                        .build());
            }
            append.commit();
        }
        return files;
    }

    private static Metrics metrics(Schema schema, int file, int day) {
        var ones = new HashMap<Integer, Long>();
        var zeros = new HashMap<Integer, Long>();
        var bounds = new HashMap<Integer, ByteBuffer>();
        for (Types.NestedField column : schema.columns()) {
            Object value = switch (column.type().typeId()) {
                case DATE -> day;
                case INTEGER -> file;
                case LONG -> (long) file;
                case DOUBLE -> file / 7.0;
                default -> "text-" + file;
            };
            ones.put(column.fieldId(), 1L);
            zeros.put(column.fieldId(), 0L);
            bounds.put(column.fieldId(), Conversions.toByteBuffer(column.type(), value));
        }
        return new Metrics(1L, ones, ones, zeros, null, bounds, bounds);
    }

    private static long hash(Record row, int columns) {
        long hash = 0;
        for (int i = 0; i < columns; i++) {
            hash = mix(hash, switch (row.get(i)) {
                case null -> MULTIPLIER;
                case Double number -> Double.doubleToRawLongBits(number);
                case Number number -> number.longValue();
                case LocalDate date -> date.toEpochDay();
                case Object text -> polynomial(text.toString().getBytes(StandardCharsets.UTF_8));
            });
        }
        return hash;
    }
}
