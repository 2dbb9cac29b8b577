package limno;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.GenericVariantBuilder;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.data.variant.VariantMetadataUtils;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeJsonParser;
import org.apache.paimon.types.RowType;

/** Writes and reads tables with VARIANT columns. Values are as in {@link Values}, and a variant is JSON text. */
final class Variants {
    private Variants() {}

    /** Takes "rows". */
    static long insert(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        var rows = new ArrayList<InternalRow>();
        request.get("rows").forEach(json -> rows.add((InternalRow) parse(json, table.rowType())));
        return Writes.write(table, rows, false);
    }

    /** Writes the row (1, an object with a value of each kind that JSON lacks). */
    static long insertOtherKinds(JsonNode request) throws Exception {
        var builder = new GenericVariantBuilder(false);
        var members = new ArrayList<GenericVariantBuilder.FieldEntry>();
        for (String key : List.of("bytes", "day", "exact", "float", "instant", "moment", "uuid")) {
            members.add(new GenericVariantBuilder.FieldEntry(key, builder.addKey(key), builder.getWritePos()));
            switch (key) {
                case "bytes" -> builder.appendBinary(new byte[] {0, -1});
                case "day" -> builder.appendDate(-1);
                case "exact" -> builder.appendDecimal(new BigDecimal("-12345678901234567890.5"));
                case "float" -> builder.appendFloat(0.1f);
                case "instant" -> builder.appendTimestamp(1_000_001);
                case "moment" -> builder.appendTimestampNtz(-1);
                default -> builder.appendUuid(new UUID(1, 2));
            }
        }
        builder.finishWritingObject(0, members);
        return Writes.write(Tables.open(request), List.of(GenericRow.of(1, builder.result())), false);
    }

    /** With "paths", each [path, type], the column "v" is read as a row of what they lead to. */
    static List<Object> read(JsonNode request) throws Exception {
        FileStoreTable table = Tables.open(request);
        RowType type = request.has("paths") ? withPaths(table.rowType(), request.get("paths")) : table.rowType();
        ReadBuilder builder = table.newReadBuilder().withReadType(type);
        var rows = new ArrayList<Object>();
        builder.newRead().createReader(builder.newScan().plan()).forEachRemaining(row -> rows.add(format(row, type)));
        return rows;
    }

    private static RowType withPaths(RowType type, JsonNode paths) {
        var parts = VariantMetadataUtils.VariantRowTypeBuilder.builder();
        paths.forEach(path -> parts.field(DataTypeJsonParser.parseDataType(path.get(1)), path.get(0).asText(), false, "UTC"));
        return new RowType(List.of(type.getField("id"), type.getField("v").newType(parts.build())));
    }

    private static Object parse(JsonNode json, DataType type) {
        if (json.isNull()) {
            return null;
        }
        var parts = new Object[json.size()];
        switch (type.getTypeRoot()) {
            case VARIANT:
                return GenericVariant.fromJson(json.asText());
            case ROW:
                Arrays.setAll(parts, i -> parse(json.get(i), ((RowType) type).getTypeAt(i)));
                return GenericRow.of(parts);
            case ARRAY:
                Arrays.setAll(parts, i -> parse(json.get(i), ((ArrayType) type).getElementType()));
                return new GenericArray(parts);
            default:
                return Values.parse(json, type);
        }
    }

    private static Object format(Object value, DataType type) {
        var parts = new ArrayList<Object>();
        if (value instanceof Variant variant) {
            return variant.toJson(ZoneOffset.UTC);
        } else if (value instanceof InternalRow row) {
            for (DataType field : ((RowType) type).getFieldTypes()) {
                parts.add(format(InternalRow.createFieldGetter(field, parts.size()).getFieldOrNull(row), field));
            }
        } else if (value instanceof InternalArray array) {
            DataType element = ((ArrayType) type).getElementType();
            while (parts.size() < array.size()) {
                parts.add(format(InternalArray.createElementGetter(element).getElementOrNull(array, parts.size()), element));
            }
        } else {
            return Values.format(value, type);
        }
        return parts;
    }
}
