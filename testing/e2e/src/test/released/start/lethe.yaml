# The long times keep the installation the same, whenever it is opened.
kafka: {bootstrap.servers: '127.0.0.1:19492'}
schema_registry: {url: 'http://127.0.0.1:19481'}
streams: {riders: rider-events, mail: mail-events}
subjects:
  rider:
    id: [rider_id]
    links:
      email: {from: riders.email, columns: [recipient], match: email}
topics: {retention: P30000D}
erasure: {due: P30000D}
purge: {after: P30000D}
