import java.io.*;
import java.nio.file.*;
import java.time.LocalDate;
import java.util.*;
import org.apache.tsfile.enums.*;
import org.apache.tsfile.file.metadata.TableSchema;
import org.apache.tsfile.read.v4.TsFileReaderBuilder;
import org.apache.tsfile.write.TsFileWriter;
import org.apache.tsfile.write.record.Tablet;
import org.apache.tsfile.write.schema.*;

/**
 * Each argument is MODE=FILE. The rows are in FILE.rows, a line each after one that names the columns. Cells are parted
 * by commas, and are in Base64, or a dash for NULL.
 */
public class JavaTsFile {
  static final int ROWS_PER_CHUNK = 10_700;

  public static void main(String[] args) throws Exception {
    for (var arg : args) {
      var parts = arg.split("=", 2);
      if (parts[0].equals("read")) read(parts[1]);
      else write(parts[0], parts[1]);
    }
  }

  static String encoded(Object value) {
    return value == null ? "-" : Base64.getEncoder().encodeToString(value.toString().getBytes());
  }

  static String[] decoded(String line) {
    return Arrays.stream(line.split(",", -1))
        .map(cell -> cell.equals("-") ? null : new String(Base64.getDecoder().decode(cell)))
        .toArray(String[]::new);
  }

  static void read(String file) throws Exception {
    try (var reader = new TsFileReaderBuilder().file(new File(file)).build();
        var out = new PrintWriter(file + ".rows")) {
      var table = reader.getAllTableSchema().get(0);
      var columns = table.getColumnSchemas();
      var names = columns.stream().map(IMeasurementSchema::getMeasurementName).toList();
      var rows = reader.query(table.getTableName(), names, Long.MIN_VALUE, Long.MAX_VALUE);
      while (rows.next()) {
        out.print(encoded(rows.getLong(1)));
        for (int i = 2; i < columns.size() + 2; i++) {
          Object value = rows.isNull(i) ? null : switch (columns.get(i - 2).getType()) {
            case BOOLEAN -> rows.getBoolean(i);
            case INT32 -> rows.getInt(i);
            case INT64, TIMESTAMP -> rows.getLong(i);
            case FLOAT -> (Object) Double.toString(rows.getFloat(i));
            case DOUBLE -> rows.getDouble(i);
            case DATE -> rows.getDate(i);
            case BLOB -> "\\x" + HexFormat.of().formatHex(rows.getBinary(i));
            default -> rows.getString(i);
          };
          out.print("," + encoded(value));
        }
        out.println();
      }
    }
  }

  static void add(Tablet tablet, int row, int column, TSDataType type, String text) {
    switch (type) {
      case BOOLEAN -> tablet.addValue(row, column, Boolean.parseBoolean(text));
      case INT32 -> tablet.addValue(row, column, Integer.parseInt(text));
      case INT64, TIMESTAMP -> tablet.addValue(row, column, Long.parseLong(text));
      case FLOAT -> tablet.addValue(row, column, Float.parseFloat(text));
      case DOUBLE -> tablet.addValue(row, column, Double.parseDouble(text));
      case DATE -> tablet.addValue(row, column, LocalDate.parse(text));
      case BLOB -> tablet.addValue(row, column, HexFormat.of().parseHex(text.substring(2)));
      default -> tablet.addValue(row, column, text);
    }
  }

  /** The modes are table, and tree or aligned, where the one tag is the device's path. Every setting is the default. */
  static void write(String mode, String file) throws Exception {
    var lines = Files.readAllLines(Path.of(file + ".rows")).stream().map(JavaTsFile::decoded).toList();
    boolean isTable = mode.equals("table");
    int skipped = isTable ? 0 : 1;
    var columns = Arrays.stream(lines.get(0)).skip(skipped).map(column -> column.split(" ")).toList();
    var names = columns.stream().map(column -> column[0]).toList();
    var types = columns.stream().map(column -> TSDataType.valueOf(column[1])).toList();
    var categories = columns.stream().map(column -> ColumnCategory.valueOf(column[2])).toList();
    var schemas = new ArrayList<IMeasurementSchema>();
    for (int i = 0; i < names.size(); i++) schemas.add(new MeasurementSchema(names.get(i), types.get(i)));
    try (var writer = new TsFileWriter(new File(file))) {
      if (isTable) writer.registerTableSchema(new TableSchema("theirs", schemas, categories));
      var devices = new HashSet<String>();
      for (int at = 1; at < lines.size(); at++) {
        var cells = lines.get(at);
        if (!isTable && devices.add(cells[1])) {
          if (mode.equals("aligned")) writer.registerAlignedTimeseries(cells[1], schemas);
          else for (var schema : schemas) writer.registerTimeseries(cells[1], schema);
        }
        var tablet = isTable ? new Tablet("theirs", names, types, categories, 1) : new Tablet(cells[1], schemas, 1);
        tablet.addTimestamp(0, Long.parseLong(cells[0]));
        for (int i = 0; i < names.size(); i++)
          if (cells[1 + skipped + i] != null) add(tablet, 0, i, types.get(i), cells[1 + skipped + i]);
        if (isTable) writer.writeTable(tablet);
        else if (mode.equals("aligned")) writer.writeAligned(tablet);
        else writer.writeTree(tablet);
        if (at % ROWS_PER_CHUNK == 0) writer.flush();
      }
    }
  }
}
