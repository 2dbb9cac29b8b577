package limno;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.io.DataInputDeserializer;
import org.apache.paimon.io.DataOutputSerializer;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.manifest.ManifestCommittableSerializer;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FallbackReadFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.SplitSerializer;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Splits and commit messages in files, as they would pass between the processes of a job. */
final class Wire {
    private static final ManifestCommittableSerializer COMMITTABLES = new ManifestCommittableSerializer();

    private Wire() {}

    /** Writes each split into "directory", with "envelope" as SplitSerializer does, and returns their paths. */
    static List<String> plan(JsonNode request) throws Exception {
        var paths = new ArrayList<String>();
        for (Split split : Tables.open(request).newReadBuilder().newScan().plan().splits()) {
            Path path = Path.of(request.get("directory").asText(), "split-" + paths.size());
            if (request.path("envelope").asBoolean()) {
                Files.write(path, SplitSerializer.serialize(split));
            } else {
                var bytes = new DataOutputSerializer(1024);
                ((DataSplit) split).serialize(bytes);
                Files.write(path, bytes.getCopyOfBuffer());
            }
            paths.add(path.toString());
        }
        return paths;
    }

    /** Returns the rows of the "splits". */
    static List<Object> read(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var splits = new ArrayList<Split>();
        for (JsonNode path : request.get("splits")) {
            var bytes = new DataInputDeserializer(Files.readAllBytes(Path.of(path.asText())));
            splits.add(table instanceof FallbackReadFileStoreTable
                    ? FallbackReadFileStoreTable.FallbackDataSplit.deserialize(bytes)
                    : DataSplit.deserialize(bytes));
        }
        var rows = new ArrayList<Object>();
        table.newReadBuilder().newRead().createReader(splits)
                .forEachRemaining(row -> rows.add(Values.format(row, table.rowType())));
        return rows;
    }

    /** Reads "splits" that SplitSerializer could have made. */
    static List<Object> readChanges(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var rows = new ArrayList<Object>();
        try (IOManager scratch = Tables.scratchSpace()) {
            for (JsonNode path : request.get("splits")) {
                Split split = SplitSerializer.deserialize(Files.readAllBytes(Path.of(path.asText())));
                table.newRead().withIOManager(scratch).createReader(split)
                        .forEachRemaining(row -> rows.add(Values.format(row, table.rowType())));
            }
        }
        return rows;
    }

    /** Writes the files of "rows" and their "kinds", and their committable into "file". Dynamic buckets go by the id. */
    static String write(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var committable = new ManifestCommittable(7, 1000L);
        committable.addProperty("origin", "test");
        try (IOManager scratch = Tables.scratchSpace(); BatchTableWrite write = table.newBatchWriteBuilder().newWrite()) {
            write.withIOManager(scratch);
            for (int at = 0; at < request.get("rows").size(); at++) {
                InternalRow row = Values.parseRow(request.get("rows").get(at), table.rowType());
                row.setRowKind(RowKind.fromShortString(request.get("kinds").get(at).asText()));
                if (table.bucketMode() == BucketMode.HASH_DYNAMIC) {
                    write.write(row, row.getInt(0) % 2);
                } else {
                    write.write(row);
                }
            }
            write.prepareCommit().forEach(committable::addFileCommittable);
        }
        return Files.write(Path.of(request.get("file").asText()), COMMITTABLES.serialize(committable)).toString();
    }

    /** Commits the committables in "files" at once. */
    static boolean commit(JsonNode request) throws Exception {
        var messages = new ArrayList<CommitMessage>();
        for (JsonNode path : request.get("files")) {
            byte[] bytes = Files.readAllBytes(Path.of(path.asText()));
            messages.addAll(COMMITTABLES.deserialize(COMMITTABLES.getVersion(), bytes).fileCommittables());
        }
        try (BatchTableCommit commit = Tables.open(request).newBatchWriteBuilder().newCommit()) {
            commit.commit(messages);
        }
        return true;
    }
}
