package limno.iceberg;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.FanoutDataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Commits rows and equality deletes, which Spark cannot write. */
final class Writes {
    private static final long FILE_BYTES = 512 << 20;

    private Writes() {}

    /** One commit that adds "rows", and deletes the older rows that equal one of "deleted" in the columns "by". */
    static long write(JsonNode request) throws IOException {
        Table table = Tables.open(request);
        Types.StructType type = table.schema().asStruct();
        return write(
                table,
                Values.parseRows(request.path("rows"), type),
                Values.parseRows(request.path("deleted"), type),
                Tables.texts(request.path("by")));
    }

    static long write(Table table, List<Record> rows, List<Record> deleted, List<String> by) throws IOException {
        if (deleted.isEmpty()) {
            AppendFiles append = table.newAppend();
            dataFiles(table, rows).forEach(append::appendFile);
            append.commit();
        } else {
            RowDelta delta = table.newRowDelta();
            dataFiles(table, rows).forEach(delta::addRows);
            deleteFiles(table, deleted, table.schema().select(by)).forEach(delta::addDeletes);
            delta.commit();
        }
        return table.currentSnapshot().snapshotId();
    }

    private static List<DataFile> dataFiles(Table table, List<Record> rows) throws IOException {
        var writers = new GenericFileWriterFactory.Builder(table).build();
        var writer = new FanoutDataWriter<>(writers, names(table), table.io(), FILE_BYTES);
        var partitions = new Partitions(table);
        try (writer) {
            rows.forEach(row -> writer.write(row, table.spec(), partitions.of(row)));
        }
        return writer.result().dataFiles();
    }

    private static List<DeleteFile> deleteFiles(Table table, List<Record> rows, Schema key) throws IOException {
        var writers = new GenericFileWriterFactory.Builder(table)
                .equalityFieldIds(key.columns().stream().mapToInt(Types.NestedField::fieldId).toArray())
                .equalityDeleteRowSchema(key)
                .build();
        var partitions = new Partitions(table);
        Map<StructLike, EqualityDeleteWriter<Record>> open = new HashMap<>();
        Record cells = GenericRecord.create(key);
        for (Record row : rows) {
            key.columns().forEach(column -> cells.setField(column.name(), row.getField(column.name())));
            open.computeIfAbsent(partitions.of(row), partition ->
                            writers.newEqualityDeleteWriter(names(table).newOutputFile(), table.spec(), partition))
                    .write(cells);
        }
        for (var writer : open.values()) {
            writer.close();
        }
        return open.values().stream().map(EqualityDeleteWriter::toDeleteFile).toList();
    }

    private static OutputFileFactory names(Table table) {
        return OutputFileFactory.builderFor(table, 0, 0).build();
    }

    private record Partitions(PartitionKey key, InternalRecordWrapper wrapper) {
        Partitions(Table table) {
            this(new PartitionKey(table.spec(), table.schema()), new InternalRecordWrapper(table.schema().asStruct()));
        }

        StructLike of(Record row) {
            if (key.size() == 0) {
                return null;
            }
            key.partition(wrapper.wrap(row));
            return key.copy();
        }
    }
}
