version: 1.0.0
info: {title: Profiles, table_name: profiles}
model:
  fields:
    - {name: rider_id, type: string, masking: hash}
    - {name: city, type: string, pii: true}
primary_key: [rider_id]
materialization: {strategy: merge}
