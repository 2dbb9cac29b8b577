package limno.iceberg;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Reads rows and plans scans. A filter, "where", is a list of [column, operator, value]. */
final class Reads {
    private static final Map<String, Operation> OPERATORS = Map.of(
            "=", Operation.EQ,
            "<", Operation.LT,
            "<=", Operation.LT_EQ,
            ">", Operation.GT,
            ">=", Operation.GT_EQ,
            "IS", Operation.IS_NULL,
            "IS NOT", Operation.NOT_NULL);

    private Reads() {}

    static List<Object> read(JsonNode request) throws IOException {
        Table table = Tables.open(request);
        var scan = IcebergGenerics.read(table).where(filter(table, request));
        if (request.hasNonNull("snapshot")) {
            scan = scan.useSnapshot(request.get("snapshot").asLong());
        }
        int columns = table.schema().columns().size(); // Applying deletes may add more.
        var rows = new ArrayList<Object>();
        try (var records = scan.build()) {
            records.forEach(record -> rows.add(((List<?>) Values.format(record)).subList(0, columns)));
        }
        return rows;
    }

    /** The data files that a scan would open, with what the manifests say of them. */
    static List<Object> files(JsonNode request) throws IOException {
        Table table = Tables.open(request);
        var files = new ArrayList<Object>();
        try (var tasks = table.newScan().includeColumnStats().filter(filter(table, request)).planFiles()) {
            tasks.forEach(task -> files.add(describe(task)));
        }
        return files;
    }

    private static Expression filter(Table table, JsonNode request) {
        Expression filter = Expressions.alwaysTrue();
        for (JsonNode term : request.path("where")) {
            String column = term.get(0).asText();
            Operation operation = OPERATORS.get(term.get(1).asText());
            if (term.get(2).isNull()) {
                filter = Expressions.and(filter, Expressions.predicate(operation, column));
            } else {
                // Unlike SQL, the generic reader counts null as less than every value.
                var value = Values.literal(term.get(2), table.schema().findType(column));
                filter = Expressions.and(
                        filter, Expressions.notNull(column), Expressions.predicate(operation, column, value));
            }
        }
        return filter;
    }

    private static Map<String, Object> describe(FileScanTask task) {
        DataFile file = task.file();
        var facts = new HashMap<String, Object>();
        facts.put("path", file.location());
        facts.put("rows", file.recordCount());
        facts.put("spec", file.specId());
        facts.put("partition", Values.format(file.partition()));
        facts.put("sort_order", file.sortOrderId());
        facts.put("value_counts", Values.format(file.valueCounts()));
        facts.put("null_counts", Values.format(file.nullValueCounts()));
        facts.put("nan_counts", Values.format(file.nanValueCounts()));
        facts.put("lower_bounds", Values.format(file.lowerBounds()));
        facts.put("upper_bounds", Values.format(file.upperBounds()));
        facts.put("deletes", task.deletes().stream()
                .map(delete -> Map.of("path", delete.location(), "content", delete.content(), "format", delete.format()))
                .toList());
        return facts;
    }
}
