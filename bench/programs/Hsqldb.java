// Checks: the HSQLDB database loads readings of sensors, corrects some, and reports on them with fresh SQL.
// Packages: libhsqldb-java
// Jars: hsqldb.jar
import java.sql.*;
import java.util.Random;
import java.util.concurrent.Callable;

public class Hsqldb implements Callable<Long> {
    private static final int SENSORS = 200, READINGS = 8000;

    private static final String[] SCHEMA = {
        "CREATE TABLE sensor(id INT PRIMARY KEY, site VARCHAR(20), drift DECIMAL(6,3))",
        "CREATE TABLE reading(id INT PRIMARY KEY, sensor INT REFERENCES sensor, minutes INT, level DECIMAL(9,3))",
        "CREATE INDEX by_time ON reading(minutes)",
    };

    private static final String[] REPORTS = {
        "SELECT s.site, COUNT(*), MAX(r.level - s.drift) FROM reading r JOIN sensor s ON s.id = r.sensor"
            + " WHERE r.minutes BETWEEN # * 100 AND # * 100 + 400 GROUP BY s.site ORDER BY 1",
        "SELECT id, level FROM reading r WHERE sensor = # AND level > (SELECT AVG(level) FROM reading WHERE sensor = r.sensor)"
            + " ORDER BY id",
        "SELECT DISTINCT UPPER(site) FROM sensor WHERE site LIKE '%#%' ORDER BY 1",
    };

    @Override public Long call() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:hsqldb:mem:sensors;shutdown=true");
             Statement statement = connection.createStatement()) {
            for (String step : SCHEMA) statement.execute(step);
            load(connection);
            long checksum = statement.executeUpdate("UPDATE reading SET level = level / 2 WHERE MOD(sensor, 7) = 0");
            checksum += statement.executeUpdate("DELETE FROM reading WHERE level < 20");
            for (int round = 0; round < 20; round++) {
                for (String report : REPORTS) checksum = 31 * checksum + hashOf(statement, report.replace("#", "" + round));
            }
            return checksum;
        }
    }

    private static void load(Connection connection) throws SQLException {
        Random random = new Random(1);
        try (PreparedStatement sensor = connection.prepareStatement("INSERT INTO sensor VALUES(?, ?, ? * 0.001)");
             PreparedStatement reading = connection.prepareStatement("INSERT INTO reading VALUES(?, ?, ?, ?)")) {
            for (int id = 0; id < SENSORS; id++) insert(sensor, id, "site-" + id % 37, random.nextInt(500));
            for (int id = 0; id < READINGS; id++) {
                insert(reading, id, random.nextInt(SENSORS), random.nextInt(2400), random.nextInt(1000));
            }
        }
    }

    private static void insert(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
        statement.executeUpdate();
    }

    private static long hashOf(Statement statement, String query) throws SQLException {
        long hash = 0;
        try (ResultSet rows = statement.executeQuery(query)) {
            int columns = rows.getMetaData().getColumnCount();
            while (rows.next()) {
                for (int column = 1; column <= columns; column++) hash = 31 * hash + rows.getString(column).hashCode();
            }
        }
        return hash;
    }
}
