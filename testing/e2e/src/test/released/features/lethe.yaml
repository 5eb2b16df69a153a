# The long times keep the installation the same, whenever it is opened.
kafka: {bootstrap.servers: '127.0.0.1:19492'}
schema_registry: {url: 'http://127.0.0.1:19481'}
streams:
  riders: rider-events
  accounts: {topic: shop.public.accounts, envelope: debezium}
subjects:
  rider: {id: [rider_id], person_keys: true}
copies:
  - {of: riders, files: ../landing}
backup: saved
desk: {port: 19480, keep_exports: P30000D}
topics: {retention: P30000D}
erasure: {due: P30000D, approval: required, deep_search: true}
purge: {after: P30000D}
