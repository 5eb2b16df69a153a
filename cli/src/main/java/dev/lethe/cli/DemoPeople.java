package dev.lethe.cli;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

/**
 * Generates the demo's records. The addresses and numbers are from ranges that belong to no one.
 */
final class DemoPeople {
  static final int RIDERS = 200;
  static final int DRIVERS = 40;
  private static final int TRIPS = 1500;
  private static final List<String> GIVEN =
      List.of("Ada", "Bram", "Cleo", "Dario", "Elif", "Farid", "Greta", "Hugo", "Ines", "Jonas");
  private static final List<String> FAMILY =
      List.of(
          "Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan", "Spruce", "Willow",
          "Yew");
  private static final List<String> CITIES = List.of("Leeds", "Cardiff", "Bristol");

  private final Random random = new Random(7);
  private final Map<String, List<Map<String, Object>>> tables = new LinkedHashMap<>();

  DemoPeople() {
    addRiders();
    addDrivers();
    addTrips(Instant.now().truncatedTo(ChronoUnit.DAYS).minus(Duration.ofDays(20)));
  }

  private void addRiders() {
    for (int i = 1; i <= RIDERS; i++) {
      add(
          "riders",
          "rider_id",
          riderId(i),
          "full_name",
          name(i),
          "email",
          email(i),
          "phone",
          phone(i),
          "date_of_birth",
          LocalDate.of(1960, 1, 1).plusDays(random.nextInt(15_000)),
          "home_address",
          address(i),
          "city",
          CITIES.get(i % 3));
      for (int sent = 0; sent < 3; sent++) {
        add(
            "email_events",
            "event_id",
            "E" + (3 * i + sent),
            "recipient_email",
            sent == 0 ? email(i).toUpperCase(Locale.ROOT) : email(i),
            "ip_address",
            "192.0.2." + i,
            "campaign",
            "spring",
            "action",
            List.of("sent", "opened", "clicked").get(sent),
            "sent_at",
            LocalDate.now(ZoneOffset.UTC).minusDays(random.nextInt(100)));
      }
    }
  }

  private void addDrivers() {
    for (int i = 1; i <= DRIVERS; i++) {
      add(
          "drivers",
          "driver_id",
          "DRV" + (5000 + i),
          "full_name",
          name(i + 300),
          "licence_number",
          "DEMO" + (700_000 + i),
          "phone",
          phone(i + 300),
          "city",
          CITIES.get(i % 3));
    }
  }

  private void addTrips(Instant start) {
    for (int i = 1; i <= TRIPS; i++) {
      int rider = 1 + i % RIDERS;
      BigDecimal fare = BigDecimal.valueOf(500 + random.nextInt(4000), 2);
      add(
          "trips",
          "trip_id",
          "T" + i,
          "rider_id",
          riderId(rider),
          "driver_id",
          "DRV" + (5001 + random.nextInt(DRIVERS)),
          "pickup_address",
          address(rider),
          "driver_note",
          "Waited " + random.nextInt(9) + " minutes",
          "fare",
          fare,
          "started_at",
          start.plus(Duration.ofMinutes(17L * i)));
      add(
          "payments",
          "payment_id",
          "P" + i,
          "rider_id",
          riderId(rider),
          "card_number",
          "4111 1111 1111 " + (1000 + rider),
          "billing_name",
          name(rider),
          "amount",
          fare);
    }
  }

  static String riderId(int number) {
    return "RDR" + (1000 + number);
  }

  Map<String, List<Map<String, Object>>> tables() {
    return tables;
  }

  private void add(String table, Object... namesAndValues) {
    Map<String, Object> row = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      row.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    tables.computeIfAbsent(table, name -> new ArrayList<>()).add(row);
  }

  private static String name(int number) {
    return GIVEN.get(number % GIVEN.size()) + " " + FAMILY.get(number % FAMILY.size());
  }

  private static String email(int number) {
    return name(number).toLowerCase(Locale.ROOT).replace(' ', '.') + number + "@example.com";
  }

  private static String phone(int number) {
    return String.format(Locale.ROOT, "+44 7700 900%03d", number);
  }

  private static String address(int number) {
    return "Flat " + (100 + number) + ", " + FAMILY.get(number * 7 % FAMILY.size()) + " Row";
  }
}
