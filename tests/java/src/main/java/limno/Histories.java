package limno;

import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.Snapshot;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.table.source.Split;

/** The steps of random histories that are neither writes nor scans. */
final class Histories {
    private Histories() {}

    /** What a stream would read from the snapshots after "since", as [kind, row] pairs. */
    static List<Object> changes(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        boolean logged = table.coreOptions().changelogProducer() != ChangelogProducer.NONE;
        var changes = new ArrayList<Object>();
        Long latest = table.snapshotManager().latestSnapshotId();
        for (long id = request.get("since").asLong() + 1; latest != null && id <= latest; id++) {
            Snapshot snapshot = table.snapshot(id);
            if (logged ? snapshot.changelogManifestList() == null : snapshot.commitKind() != Snapshot.CommitKind.APPEND) {
                continue;
            }
            List<Split> splits = table.newSnapshotReader()
                    .withMode(logged ? ScanMode.CHANGELOG : ScanMode.DELTA).withSnapshot(id).read().splits();
            table.newRead().createReader(splits).forEachRemaining(
                    row -> changes.add(List.of(row.getRowKind().shortString(), Values.format(row, table.rowType()))));
        }
        return changes;
    }

    static boolean tag(JsonNode request) throws Exception {
        Tables.open(request).createTag(request.get("name").asText());
        return true;
    }

    static boolean dropTag(JsonNode request) throws Exception {
        Tables.open(request).deleteTag(request.get("name").asText());
        return true;
    }

    static int expire(JsonNode request) throws Exception {
        int keep = request.get("keep").asInt();
        return Tables.open(request).newExpireSnapshots()
                .config(ExpireConfig.builder().snapshotRetainMin(keep).snapshotRetainMax(keep).build())
                .expire();
    }

    static boolean truncate(JsonNode request) throws Exception {
        try (BatchTableCommit commit = Tables.open(request).newBatchWriteBuilder().newCommit()) {
            commit.truncateTable();
        }
        return true;
    }
}
