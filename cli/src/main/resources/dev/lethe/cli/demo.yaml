contracts: contracts
lake: lake
keys: keys
kafka:
  bootstrap.servers: 127.0.0.1:9092
schema_registry:
  url: http://127.0.0.1:8081
streams:
  riders: {topic: rider-events, clear: [home_address]}
  drivers: driver-events
  trips: trip-events
  payments: payment-events
  email_events: mailer-events
subjects:
  rider:
    id: [rider_id]
    links:
      email: {from: riders.email, columns: [recipient_email], match: email}
    owns: [trips.pickup_address]
  driver:
    id: [driver_id]
    owns: [trips.driver_note]
