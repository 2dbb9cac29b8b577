package limno;

import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.paimon.operation.LocalOrphanFilesClean;
import org.apache.paimon.partition.PartitionTimeExtractor;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableCommitImpl;

/** Tags, branches, rollback, expiry and cleaning. */
final class Life {
    private Life() {}

    /** Does one "action" to the tag, branch or column "name". */
    static Object change(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        String name = request.path("name").asText();
        switch (request.get("action").asText()) {
            case "tag" -> table.createTag(
                    name,
                    request.get("snapshot").asLong(),
                    request.has("millis") ? Duration.ofMillis(request.get("millis").asLong()) : null);
            case "drop tag" -> table.deleteTag(name);
            case "branch" -> table.createBranch(name, request.get("tag").asText());
            case "forward" -> table.fastForward(name);
            case "rollback" -> table.rollbackTo(request.get("snapshot").asLong());
            case "default" -> table.schemaManager().commitChanges(
                    SchemaChange.updateColumnDefaultValue(new String[] {name}, request.get("value").asText()),
                    SchemaChange.updateColumnComment(name, "a column"),
                    SchemaChange.updateComment("a table"));
            case "expire" -> {
                try (TableCommitImpl commit = table.newCommit("upkeep")) {
                    commit.expireSnapshots();
                }
            }
            case "make tags" -> table.newTagAutoManager().run();
            default -> throw new IllegalArgumentException("unknown action in " + request);
        }
        return true;
    }

    /** Maps each tag to its snapshot and the milliseconds that it lives, or 0. */
    static Object tags(JsonNode request) throws Exception {
        var tags = new TreeMap<String, List<Long>>();
        for (var pair : Tables.open(request).tagManager().tagObjects()) {
            Duration retained = pair.getLeft().getTagTimeRetained();
            tags.put(pair.getRight(), List.of(pair.getLeft().id(), retained == null ? 0 : retained.toMillis()));
        }
        return tags;
    }

    /** The rows that a stream reads until it has caught up. */
    static Object stream(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request).copy(Map.of("scan.mode", "from-snapshot"));
        var scan = table.newStreamScan();
        var rows = new ArrayList<Object>();
        for (long plans = 0; plans < table.snapshotManager().latestSnapshotId(); plans++) {
            table.newRead().createReader(scan.plan())
                    .forEachRemaining(row -> rows.add(Values.format(row, table.rowType())));
        }
        return rows;
    }

    /** The files that Java takes for orphans, of any age. */
    static Object orphans(JsonNode request) throws Exception {
        var clean = new LocalOrphanFilesClean(Tables.open(request), System.currentTimeMillis() + 1000, true);
        return clean.clean().getDeletedFilesPath().stream().map(path -> path.toUri().getPath()).sorted().toList();
    }

    /** The seconds since 1970 that each of "texts" stands for as a partition value, or null. */
    static Object partitionTimes(JsonNode request) {
        var extractor = new PartitionTimeExtractor(null, request.get("formatter").textValue());
        var times = new ArrayList<Long>();
        for (JsonNode text : request.get("texts")) {
            try {
                times.add(extractor.extract(List.of("p"), List.of(text.asText())).toEpochSecond(ZoneOffset.UTC));
            } catch (DateTimeParseException e) {
                times.add(null);
            }
        }
        return times;
    }
}
