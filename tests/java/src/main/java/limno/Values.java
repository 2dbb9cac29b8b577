package limno;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.IntType;
import org.apache.paimon.types.MapType;
import org.apache.paimon.types.MultisetType;
import org.apache.paimon.types.RowType;

/**
 * Converts between Paimon's values and JSON.
 *
 * <p>Dates are days, times are milliseconds, timestamps are nanoseconds. Arrays and rows are lists, and a map is a
 * list of [key, value] pairs. Decimals are {"decimal": text} and binaries {"bytes": hex}.
 */
final class Values {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private Values() {}

    static Object parse(JsonNode json, DataType type) {
        if (json.isNull()) {
            return null;
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> json.asBoolean();
            case TINYINT -> (byte) json.asInt();
            case SMALLINT -> (short) json.asInt();
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE -> json.asInt();
            case BIGINT -> json.asLong();
            case FLOAT -> (float) json.asDouble();
            case DOUBLE -> json.asDouble();
            case CHAR, VARCHAR -> BinaryString.fromString(json.asText());
            case BINARY, VARBINARY -> HexFormat.of().parseHex(json.get("bytes").asText());
            case DECIMAL -> Decimal.fromBigDecimal(
                    new BigDecimal(json.get("decimal").asText()),
                    ((DecimalType) type).getPrecision(),
                    ((DecimalType) type).getScale());
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Timestamp.fromEpochMillis(
                    Math.floorDiv(json.asLong(), NANOS_PER_MILLI), (int) Math.floorMod(json.asLong(), NANOS_PER_MILLI));
            case ARRAY -> parseArray(json, ((ArrayType) type).getElementType());
            case MAP, MULTISET -> parseMap(json, asMap(type));
            case ROW -> parseRow(json, (RowType) type);
            default -> throw new IllegalArgumentException("no JSON form for " + type);
        };
    }

    static GenericRow parseRow(JsonNode json, RowType type) {
        var row = new GenericRow(type.getFieldCount());
        for (int i = 0; i < row.getFieldCount(); i++) {
            row.setField(i, parse(json.get(i), type.getTypeAt(i)));
        }
        return row;
    }

    static Object format(Object value, DataType type) {
        return switch (value) {
            case null -> null;
            case Float number -> number.doubleValue();
            case BinaryString text -> text.toString();
            case byte[] bytes -> Map.of("bytes", HexFormat.of().formatHex(bytes));
            case Decimal number -> Map.of("decimal", number.toBigDecimal().toPlainString());
            case Timestamp time -> time.getMillisecond() * NANOS_PER_MILLI + time.getNanoOfMillisecond();
            case InternalArray array -> formatArray(array, ((ArrayType) type).getElementType());
            case InternalMap map -> formatMap(map, asMap(type));
            case InternalRow row -> formatRow(row, (RowType) type);
            default -> value;
        };
    }

    private static GenericArray parseArray(JsonNode json, DataType element) {
        var values = new Object[json.size()];
        Arrays.setAll(values, i -> parse(json.get(i), element));
        return new GenericArray(values);
    }

    private static GenericMap parseMap(JsonNode json, MapType type) {
        var entries = new LinkedHashMap<Object, Object>();
        for (JsonNode entry : json) {
            entries.put(parse(entry.get(0), type.getKeyType()), parse(entry.get(1), type.getValueType()));
        }
        return new GenericMap(entries);
    }

    private static List<Object> formatArray(InternalArray array, DataType element) {
        var getter = InternalArray.createElementGetter(element);
        var values = new ArrayList<Object>();
        for (int i = 0; i < array.size(); i++) {
            values.add(format(getter.getElementOrNull(array, i), element));
        }
        return values;
    }

    private static List<Object> formatMap(InternalMap map, MapType type) {
        List<Object> keys = formatArray(map.keyArray(), type.getKeyType());
        List<Object> values = formatArray(map.valueArray(), type.getValueType());
        var entries = new ArrayList<Object>();
        for (int i = 0; i < keys.size(); i++) {
            entries.add(Arrays.asList(keys.get(i), values.get(i)));
        }
        return entries;
    }

    private static List<Object> formatRow(InternalRow row, RowType type) {
        var values = new ArrayList<Object>();
        for (int i = 0; i < type.getFieldCount(); i++) {
            DataType field = type.getTypeAt(i);
            values.add(format(InternalRow.createFieldGetter(field, i).getFieldOrNull(row), field));
        }
        return values;
    }

    private static MapType asMap(DataType type) {
        return type instanceof MultisetType set ? new MapType(set.getElementType(), new IntType()) : (MapType) type;
    }
}
