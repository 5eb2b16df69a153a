# Lethe's settings. Relative paths start at this file; docs/settings.md lists every key.
contracts: contracts
lake: lake
keys: keys
kafka:
  bootstrap.servers: 127.0.0.1:9092
schema_registry:
  url: http://127.0.0.1:8081

# The raw topic of each table that Lethe streams into.
streams:
#  riders: rider-events
#  orders: {topic: order-events, clear: [note]}   # note is personal, and lands unmasked on purpose

# The kinds of people who can be erased, and the columns by which tables know them.
subjects:
#  rider:
#    id: [rider_id, user_id]
#    links:
#      email: {from: riders.email, columns: [recipient_email], match: email}

purge:
  after: P7D
