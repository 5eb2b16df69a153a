# The settings of the containers in docker-compose.yml: the demo's contracts, on its servers.
contracts: /opt/lethe/contracts
lake: /var/lib/lethe/lake
keys: /var/lib/lethe/keys
state: /var/lib/lethe/state
kafka:
  bootstrap.servers: kafka:19092
schema_registry:
  url: http://schema-registry:8081
monitoring:
  host: 0.0.0.0   # of the container; Compose publishes the port on loopback only
  port: 9464
desk:
  host: 0.0.0.0   # likewise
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
