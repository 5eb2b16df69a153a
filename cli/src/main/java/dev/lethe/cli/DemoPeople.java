package dev.lethe.cli;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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

  record Rider(
      String riderId,
      String fullName,
      String email,
      String phone,
      LocalDate dateOfBirth,
      String homeAddress,
      String city) {}

  record EmailEvent(
      String eventId,
      String recipientEmail,
      String ipAddress,
      String campaign,
      String action,
      LocalDate sentAt) {}

  record Driver(
      String driverId, String fullName, String licenceNumber, String phone, String city) {}

  record Trip(
      String tripId,
      String riderId,
      String driverId,
      String pickupAddress,
      String driverNote,
      BigDecimal fare,
      Instant startedAt) {}

  record Payment(
      String paymentId, String riderId, String cardNumber, String billingName, BigDecimal amount) {}

  private final Random random = new Random(7);
  private final ListMultimap<String, Record> tables = LinkedListMultimap.create();

  DemoPeople() {
    addRiders();
    for (int i = 1; i <= DRIVERS; i++) {
      tables.put("drivers", driver(i, CITIES.get(i % 3)));
    }
    addTrips(Instant.now().truncatedTo(ChronoUnit.DAYS).minus(Duration.ofDays(20)));
  }

  private void addRiders() {
    for (int i = 1; i <= RIDERS; i++) {
      LocalDate born = LocalDate.of(1960, 1, 1).plusDays(random.nextInt(15_000));
      String city = CITIES.get(i % 3);
      tables.put(
          "riders", new Rider(riderId(i), name(i), email(i), phone(i), born, address(i), city));
      for (int sent = 0; sent < 3; sent++) {
        String to = sent == 0 ? email(i).toUpperCase(Locale.ROOT) : email(i);
        String action = List.of("sent", "opened", "clicked").get(sent);
        LocalDate day = LocalDate.now(ZoneOffset.UTC).minusDays(random.nextInt(100));
        tables.put(
            "email_events",
            new EmailEvent("E" + (3 * i + sent), to, "192.0.2." + i, "spring", action, day));
      }
    }
  }

  static Driver driver(int number, String city) {
    String licence = "DEMO" + (700_000 + number);
    return new Driver(
        "DRV" + (5000 + number), name(number + 300), licence, phone(number + 300), city);
  }

  private void addTrips(Instant start) {
    for (int i = 1; i <= TRIPS; i++) {
      int rider = 1 + i % RIDERS;
      BigDecimal fare = BigDecimal.valueOf(500 + random.nextInt(4000), 2);
      String driver = "DRV" + (5001 + random.nextInt(DRIVERS));
      String note = "Waited " + random.nextInt(9) + " minutes";
      Instant at = start.plus(Duration.ofMinutes(17L * i));
      tables.put(
          "trips", new Trip("T" + i, riderId(rider), driver, address(rider), note, fare, at));
      String card = "4111 1111 1111 " + (1000 + rider);
      tables.put("payments", new Payment("P" + i, riderId(rider), card, name(rider), fare));
    }
  }

  /** The lines of a CSV file: a header, and then each rider in turn. */
  static List<String> winbackList() {
    List<String> lines = new ArrayList<>(List.of("email,full_name,discount"));
    for (int i = 1; i <= RIDERS; i++) {
      lines.add(email(i) + "," + name(i) + "," + 5 * (1 + i % 4));
    }
    return lines;
  }

  static String riderId(int number) {
    return "RDR" + (1000 + number);
  }

  ListMultimap<String, Record> tables() {
    return tables;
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
